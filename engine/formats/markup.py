"""Streaming XML with lxml. No DTD or external entity is ever loaded."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from html.entities import html5
from itertools import chain
from typing import Any, TypeAlias

from lxml import etree

from genepipe.core import MAX_DOCUMENT_CHARS, Document
from genepipe.formats import _fields
from genepipe.formats.detection import XML_ROOTS, failed_request
from genepipe.formats.limits import MAX_DEPTH, PART_CHARS, Tally
from genepipe.formats.source import UTF8, Source

Element: TypeAlias = etree._Element
Sift = Callable[[Iterable[bytes]], Iterable[bytes]]

CHUNK_BYTES = 1 << 16
_MAX_PROLOG = 1 << 20  # a large file of another kind is refused before it is in memory
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("load_dtd", "resolve_entities"), False),
    **dict.fromkeys(("no_network", "remove_comments", "remove_pis"), True),
    "huge_tree": True,  # a book may be one text node
}
_OTHER_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf-8)|.?.?.?\0""", re.IGNORECASE)
_CONTENT_PARSER = etree.XMLParser(**_SETTINGS)
# ISO 8879 names a Greek letter by these, its accents, and `gr`.
_ISO_LETTERS = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"
_ISO_GREEK = {
    f"{case(name)}{accent}gr;": unicodedata.normalize("NFC", case(chr(code)) + marks)
    for code, name in enumerate(_ISO_LETTERS.split(), ord("α"))
    for case in (str.lower, str.upper)
    for accent, marks in (("", ""), ("ac", "\u0301"), ("di", "\u0308"), ("dia", "\u0308\u0301"))
}


class MarkupError(ValueError):
    def __init__(self, message: str, element: Element) -> None:
        super().__init__(message)
        self.line: Any = element.sourceline


def local_name(element: Element) -> str:
    tag = element.tag
    return "" if not isinstance(tag, str) else tag.rpartition("}")[2] if "}" in tag else tag


def parse_content(content: bytes) -> Element:
    """An element with this content, which is UTF-8. It can use no prefix or entity that is declared outside it."""
    return etree.fromstring(b"<a>%s</a>" % content, _CONTENT_PARSER)


def documents(
    source: Source, format: str, names: Sequence[str], build: Callable[[Element], Iterable[Document]], sift: Sift = iter
) -> Iterator[Document]:
    """What `build` makes of each whole element with one of `names`, in any namespace. The element is then released.

    `sift` may take out of UTF-8 what needs no tree.
    """
    roots = [name for name, own in XML_ROOTS.items() if own == format]
    wrong_root = source.error(f"the root element is not <{roots[0]}> or its like; check --from {format}")
    tally, measured, found = Tally(source.error), 0, False
    top: Any = None
    try:
        for size, events in _parsed(source, [*roots, *names], sift):
            for event, element in events:
                if top is None and (local_name(top := element) not in roots or top.getparent() is not None):
                    raise wrong_root
                if event == "end" and local_name(element) in names:
                    yield from build(element)
                    _release(element)
                    tally, measured, found = Tally(source.error), 0, True
            if top is None and (not size or tally.size > _MAX_PROLOG):
                raise wrong_root
            if tally.size + size > min(tally.room - PART_CHARS, measured + MAX_DOCUMENT_CHARS) and top is not None:
                texts = top.xpath(".//passage/text | .//sentence/text") if format == "bioc-xml" else [top]
                tally.allow(sum(int(text.xpath("string-length()")) for text in texts))
                measured = tally.size
            tally.add(size)
    except MarkupError as error:
        raise source.error(str(error), error.line) from None
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+$", "", " ".join(error.msg.split()))
        cause = re.sub(r"(?<= line )\d+", lambda line: str(int(line[0]) + source.lines_before), cause)
        cause = f"the XML is cut or malformed at column {error.position[1]} ({cause})"
        raise source.error(f"{cause}; fetch the file again, mend it, or check --from", error.lineno or 1) from None
    if top is not None and not found:
        if errors := top.xpath("*[local-name() = 'error' or local-name() = 'ERROR'] | */@error"):
            raise failed_request(source, " ".join(map(_said, errors)))
        if len(top) and format != "bioc-xml":
            raise source.error(f"this <{local_name(top)}> holds no <{names[0]}>; fetch it again in that format")


def _said(error: Any) -> str:
    return error if isinstance(error, str) else f"{error.get('code', '')} {error.xpath('string()')}"


def _parsed(source: Source, names: list[str], sift: Sift) -> Iterator[tuple[int, Iterable[tuple[str, Any]]]]:
    """For each chunk, what it counts towards a record and the events in it. The end of the input counts 0."""
    try:
        parser: Any = etree.XMLPullParser(
            ("start", "end"),
            tag=[f"{{*}}{name}" for name in names],
            encoding=None if source.options.encoding == UTF8 else source.options.encoding,
            **_SETTINGS,
        )
    except LookupError:
        raise source.error("the XML parser lacks this --encoding; leave it out, as XML names its own") from None
    # Blank lines are illegal before the declaration, and count the same after it.
    first = re.sub(rb"\A(?:\xef\xbb\xbf)?(\s+)(<\?xml[^>]*>)", rb"\2\1", source.stream.read1(CHUNK_BYTES))
    if not first.removeprefix(b"\xef\xbb\xbf").strip() and not source.peek():
        return
    chunks = chain([first], iter(partial(source.stream.read1, CHUNK_BYTES), b""))
    is_utf8 = source.options.encoding == UTF8 and not _OTHER_ENCODING.match(first)
    for chunk in filter(None, sift(chunks) if is_utf8 else chunks):
        parser.feed(chunk)
        # With entities left unresolved, lxml raises nothing for an undeclared one, and yet the parser has stopped.
        for fault in parser.feed_error_log.filter_from_fatals():
            raise etree.XMLSyntaxError(fault.message, fault.type, fault.line, fault.column)  # type: ignore[call-arg]
        yield len(chunk) + PART_CHARS * _fields.tags(chunk), parser.read_events()
    parser.close()
    yield 0, parser.read_events()


def _release(record: Any) -> None:
    record.clear(keep_tail=True)
    for element in (record, *record.iterancestors()):  # OAI-PMH and books wrap each record
        while (parent := element.getparent()) is not None and element.getprevious() is not None:
            del parent[0]


def entity_text(entity: Any) -> str:
    """The DTDs of PubMed and JATS name characters as HTML does, and have ISO's plain and bold Greek besides."""
    name = f"{entity.name.removeprefix('b.')};"
    if not (text := html5.get(name) or _ISO_GREEK.get(name)):
        remedy = "write its text in its place"
        raise MarkupError(f"the entity {entity.text} needs a DTD, which is never loaded; {remedy}", entity.getparent())
    return text


def exact_text(element: Element) -> str:
    """The content of an element that holds text only, with its white space."""
    pieces = [element.text or ""]
    for child in element:
        if local_name(child):
            raise MarkupError(f"<{local_name(element)}> holds the element <{local_name(child)}>; escape it", child)
        pieces += [entity_text(child), child.tail or ""]
    return "".join(pieces)


def check_depth(element: Element, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise MarkupError(f"elements are nested past the limit of {MAX_DEPTH}; flatten them", element)
