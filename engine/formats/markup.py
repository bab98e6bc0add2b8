"""Streaming XML with lxml, and the plain text of mixed content. No DTD or external entity is ever loaded."""

import re
from collections.abc import Iterator, Sequence
from html.entities import html5
from itertools import chain
from typing import Any, TypeAlias

from lxml import etree

from genepipe.formats.source import UTF8, Source

Element: TypeAlias = etree._Element

MAX_DEPTH = 200
_MAX_RECORD_BYTES = 500_000_000
_CHUNK_BYTES = 1 << 16
_SPACES = re.compile(r"[ \t\r\n]+")
_NUMBERS = re.compile(r"\d+(?:\s*[,–-]\s*\d+)*")
_NAME_END = re.compile(r"(?:[^\W\d_][\w-]{2,}|\w-\d+)$")
_NOT_TEXT = {"tex-math", "annotation", "annotation-xml", "object-id", "alt-text", "long-desc"}
_BREAKS = {"break", "br", "hr", "p", "DispFormula", "disp-formula"}


class MarkupError(ValueError):
    def __init__(self, message: str, element: Element) -> None:
        super().__init__(message)
        self.line: Any = element.sourceline


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def elements(source: Source, format: str, roots: Sequence[str], names: Sequence[str]) -> Iterator[Element]:
    """Each whole element with one of `names`, in any namespace. It is released when the next is asked for."""
    settings: dict[str, Any] = {
        "load_dtd": False,
        "resolve_entities": False,
        "no_network": True,
        "huge_tree": True,  # a book may be one text node
        "remove_comments": True,
        "remove_pis": True,
        "encoding": None if source.options.encoding == UTF8 else source.options.encoding,
    }
    chunks = iter(lambda: source.stream.read1(_CHUNK_BYTES), b"")
    try:
        parser = etree.XMLPullParser(("end",), tag=[f"{{*}}{name}" for name in names], **settings)
        head, root = _up_to_root(chunks, etree.XMLPullParser(("start",), **settings))
    except LookupError:
        raise source.error("the XML parser lacks this --encoding; leave it out, as XML names its own") from None
    except etree.XMLSyntaxError as error:
        raise source.error(f"not XML ({_cause(error)}); check --from {format}", error.lineno or 1) from None
    if not head.removeprefix(b"\xef\xbb\xbf").strip():
        return
    if root not in roots:
        seen = f"the root element is <{root}>" if root else "no XML element"
        raise source.error(f"{seen}, where --from {format} reads <{roots[0]}>; check --from")
    held = 0
    try:
        for chunk in chain([head], chunks, [b""]):
            if (held := held + len(chunk)) > _MAX_RECORD_BYTES:
                raise source.error(f"an XML record is past the limit of {_MAX_RECORD_BYTES:,} bytes; split it")
            if chunk:
                _feed(parser, chunk)
            else:
                parser.close()
            for element in _finished(parser):
                held = 0
                yield element
    except etree.XMLSyntaxError as error:
        cause = f"the XML is cut or malformed at column {error.position[1]} ({_cause(error)})"
        raise source.error(f"{cause}; fetch the file again, or mend it", error.lineno) from None


def _feed(parser: Any, chunk: bytes) -> None:
    parser.feed(chunk)
    # With entities left unresolved, lxml raises nothing for an undeclared one, and yet the parser has stopped.
    for fault in parser.feed_error_log.filter_from_fatals():
        raise etree.XMLSyntaxError(fault.message, fault.type, fault.line, fault.column)  # type: ignore[call-arg]


def _up_to_root(chunks: Iterator[bytes], probe: Any) -> tuple[bytes, str]:
    """The first bytes and the root's name. Knowing it early keeps a large file of another kind out of memory."""
    head = bytearray()
    for chunk in chunks:
        if not head:  # blank lines are illegal before the declaration, and count the same after it
            chunk = re.sub(rb"\A(?:\xef\xbb\xbf)?(\s+)(<\?xml[^>]*>)", rb"\2\1", chunk)
        head += chunk
        fault = None
        try:
            probe.feed(chunk)
        except etree.XMLSyntaxError as error:
            fault = error  # if it lies past the root's tag, the real parser will meet it too
        for _, root in probe.read_events():
            return bytes(head), local_name(root)
        if fault and head.strip():
            raise fault
    return bytes(head), ""


def _finished(parser: Any) -> Iterator[Element]:
    for _, element in parser.read_events():
        yield element
        element.clear(keep_tail=True)
        if (parent := element.getparent()) is not None:
            while element.getprevious() is not None:
                del parent[0]


def _cause(error: etree.XMLSyntaxError) -> str:
    return re.sub(r",? line \d+, column \d+$", "", " ".join(error.msg.split()))


def entity_text(entity: Any) -> str:
    """The DTDs of PubMed and JATS name characters as HTML does."""
    if f"{entity.name};" not in html5:
        remedy = "write its text in its place"
        raise MarkupError(f"the entity {entity.text} needs a DTD, which is never loaded; {remedy}", entity.getparent())
    return html5[f"{entity.name};"]


def exact_text(element: Element) -> str:
    """The content of an element that holds text only, with its white space."""
    pieces = [element.text or ""]
    for child in element:
        if local_name(child):
            raise MarkupError(f"<{local_name(element)}> holds the element <{local_name(child)}>; escape it", child)
        pieces += [entity_text(child), child.tail or ""]
    return "".join(pieces)


class Prose:
    """Collects running text. Inline markup vanishes, except that a citation stays apart from the word before it."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._apart = False

    def add(self, text: str | None) -> None:
        if text:
            if self._apart and text[0].isalnum() and self._pieces and self._pieces[-1][-1].isalnum():
                self._pieces.append(" ")
            self._apart = False
            self._pieces.append(text)

    def keep_apart(self) -> None:
        """The next text does not go on with the last word."""
        self._apart = True

    def add_content(self, element: Element, depth: int = 0) -> None:
        check_depth(element, depth)
        self.add(element.text)
        for child in element:
            self.add_inline(child, depth + 1)
            self.add(child.tail)

    def add_inline(self, element: Element, depth: int) -> None:
        name = local_name(element)
        if not name:
            self.add(entity_text(element))
        elif name == "math":
            formula = Prose()
            formula.add_content(element, depth)
            self.add(formula.take().replace(" ", ""))
        elif name == "alternatives":
            choices = (plain_text(child, depth) for child in element if local_name(child) not in _NOT_TEXT)
            self.add(next(filter(None, choices), ""))
        elif name in _BREAKS:
            self.add(" ")
            self.add_content(element, depth)
            self.add(" ")
        elif name not in _NOT_TEXT:
            citation = name == "xref" or (name == "sup" and self._is_citation(element))
            self._apart |= citation
            self.add_content(element, depth)
            self._apart |= citation

    def _is_citation(self, sup: Element) -> bool:
        """Numbers after a name, or an allele in italics; unlike the exponent in m², and the charge in Ca²⁺."""
        before = "".join(self._pieces[-3:])[-12:]
        return bool((_NUMBERS.fullmatch(sup.text or "") or sup.findtext("{*}italic")) and _NAME_END.search(before))

    def take(self) -> str:
        text, self._pieces = "".join(self._pieces), []
        return _tidy(text)


def check_depth(element: Element, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise MarkupError(f"elements are nested past the limit of {MAX_DEPTH}; flatten them", element)


def plain_text(element: Element | None, depth: int = 0) -> str:
    if element is None:
        return ""
    if not len(element):
        return _tidy(element.text or "")
    prose = Prose()
    prose.add_content(element, depth + 1)
    return prose.take()


def _tidy(text: str) -> str:
    if "\n" in text or "  " in text or "\t" in text or "\r" in text:
        text = _SPACES.sub(" ", text)
    return text.strip(" ")
