"""The GENIA Treebank's XML as Penn Treebank brackets, without function tags or empty elements."""

from collections.abc import Iterator

from lxml import etree

from genepipe.core.trees.tree import escape
from genepipe.errors import DataError

_PENN_TAGS = {
    **{"PERIOD": ".", "COMMA": ",", "COLON": ":", "LRB": "-LRB-", "RRB": "-RRB-"},
    **{"LQT": "``", "RQT": "''", "PRPP": "PRP$", "WPP": "WP$"},
}


def sentences(name: str, xml: bytes) -> Iterator[tuple[str, str]]:
    """Each sentence of one abstract: its text and its tree."""
    try:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise DataError(f"{name}: {error}; download the treebank again") from None
    for sentence in root.iter("sentence"):
        if children := _children(sentence):
            yield _text(sentence), f"(TOP {children})"


def _text(element: etree._Element) -> str:
    return " ".join(etree.tostring(element, method="text", encoding=str, with_tail=False).split())


def _children(element: etree._Element) -> str:
    return " ".join(filter(None, map(_tree, element.iterchildren("cons", "tok"))))


def _tree(element: etree._Element) -> str:
    label = element.get("cat", "X")
    inside = "".join(map(escape, _text(element).split())) if element.tag == "tok" else _children(element)
    return inside and f"({_PENN_TAGS.get(label, label)} {inside})"
