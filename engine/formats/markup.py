"""Streaming XML with lxml. No DTD or external entity is ever loaded."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from html.entities import html5
from itertools import chain
from typing import Any, TypeAlias, cast

from lxml import etree

from genepipe.core import MAX_DOCUMENT_CHARS, Document
from genepipe.formats.detection import XML_ROOTS, failed_request
from genepipe.formats.limits import MAX_DEPTH, PART_CHARS, Tally
from genepipe.formats.source import UTF8, Source

Element: TypeAlias = etree._Element

_CHUNK_BYTES = 1 << 16
_ERRORS = etree.XPath("*[local-name() = 'error' or local-name() = 'ERROR'] | */@error")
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
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def documents(
    source: Source, format: str, names: Sequence[str], build: Callable[[Element], Iterable[Document]]
) -> Iterator[Document]:
    """What `build` makes of each whole element with one of `names`, in any namespace. The element is then released."""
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
        parser = etree.XMLPullParser(("start", "end"), tag=[f"{{*}}{name}" for name in names], **settings)
        head, root = _up_to_root(source, chunks, etree.XMLPullParser(("start",), **settings))
    except LookupError:
        raise source.error("the XML parser lacks this --encoding; leave it out, as XML names its own") from None
    except etree.XMLSyntaxError as error:
        raise source.error(f"not XML ({_cause(error)}); check --from {format}", error.lineno or 1) from None
    if not head.removeprefix(b"\xef\xbb\xbf").strip():
        return
    if XML_ROOTS.get(root) != format:
        seen = f"the root element is <{root}>" if root else "no XML element"
        usual = next(name for name, own in XML_ROOTS.items() if own == format)
        raise source.error(f"{seen}, where --from {format} reads <{usual}>; check --from")
    tally, measured = Tally(source.error), 0
    record: Any = None
    try:
        for chunk in chain([head], chunks, [b""]):
            top = _feed(parser, chunk)
            for event, record in parser.read_events():
                if event == "end":
                    yield from build(record)
                    _release(record)
                    tally, measured = Tally(source.error), 0
            size = len(chunk) + PART_CHARS * chunk.count(b"<")
            if record is not None and tally.size + size > min(tally.room - PART_CHARS, measured + MAX_DOCUMENT_CHARS):
                texts = record.xpath(".//passage/text | .//sentence/text") if format == "bioc-xml" else [record]
                tally.allow(sum(int(text.xpath("string-length()")) for text in texts), record.sourceline)
                measured = tally.size
            tally.add(size)
        if record is None and (errors := _ERRORS(top)):
            raise failed_request(source, " ".join(map(_said, cast(list[Any], errors))))
        if record is None and len(top) and format != "bioc-xml":
            raise source.error(f"this <{root}> holds no <{names[0]}>; fetch it again in that format")
    except MarkupError as error:
        raise source.error(str(error), error.line) from None
    except etree.XMLSyntaxError as error:
        cause = f"the XML is cut or malformed at column {error.position[1]} ({_cause(error)})"
        raise source.error(f"{cause}; fetch the file again, or mend it", error.lineno) from None


def _said(error: Any) -> str:
    return error if isinstance(error, str) else f"{error.get('code', '')} {error.xpath('string()')}"


def _feed(parser: Any, chunk: bytes) -> Any:
    """An empty chunk ends the input, and gives the root."""
    if not chunk:
        return parser.close()
    parser.feed(chunk)
    # With entities left unresolved, lxml raises nothing for an undeclared one, and yet the parser has stopped.
    for fault in parser.feed_error_log.filter_from_fatals():
        raise etree.XMLSyntaxError(fault.message, fault.type, fault.line, fault.column)  # type: ignore[call-arg]


def _up_to_root(source: Source, chunks: Iterator[bytes], probe: Any) -> tuple[bytes, str]:
    """The first bytes and the root's name. Knowing it early keeps a large file of another kind out of memory."""
    head, tally = bytearray(), Tally(source.error)
    for chunk in chunks:
        tally.add(len(chunk))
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


def _release(record: Any) -> None:
    record.clear(keep_tail=True)
    for element in (record, *record.iterancestors()):  # OAI-PMH and books wrap each record
        while (parent := element.getparent()) is not None and element.getprevious() is not None:
            del parent[0]


def _cause(error: etree.XMLSyntaxError) -> str:
    return re.sub(r",? line \d+, column \d+$", "", " ".join(error.msg.split()))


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
