"""The fields of an XML record, from its tree or, many times as fast, straight from its bytes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from itertools import count
from typing import Any, NamedTuple

from lxml import etree

from genepipe.core import Document
from genepipe.formats import _fields
from genepipe.formats.markup import Element, parse_content
from genepipe.formats.prose import plain_text

Fields = dict[str, list[list[Any]]]  # for each key, the text and then the attributes of each element
_STAND_IN = "genepipe-read"
_MAX_HELD = 1 << 20


class Field(NamedTuple):
    path: str  # below the record. Fields do not nest.
    attributes: tuple[str, ...] = ()
    has_text: bool = True


def of_element(record: Element, wanted: Mapping[str, Field]) -> Fields:
    return {
        key: [[plain_text(own) if has_text else "", *map(own.get, attributes)] for own in found]
        for key, (path, attributes, has_text) in wanted.items()
        if (found := record.findall(path))
    }


class Scanner:
    """Reads the usual records before the parser sees them, and gives it an empty stand-in for each run of them.

    So the parser still reads all that is unusual, and reports all that is wrong, with the right line. `build` gives
    None for a record that needs its tree.
    """

    def __init__(self, name: str, wanted: Mapping[str, Field], build: Callable[[Fields], Document | None]) -> None:
        self._name, self._build, self._top = name.encode(), build, _fields.Node(b"")
        for key, (path, attributes, has_text) in wanted.items():
            node = reduce(_fields.Node.child, f"{name}/{path}".encode().split(b"/"), self._top)
            node.key, node.attributes, node.has_text = key, tuple(map(str.encode, attributes)), has_text
        self._runs: dict[str | None, list[Document]] = {}
        self._numbers = count()

    def documents(self, stand_in: Element) -> list[Document] | None:
        """None for a real record."""
        return self._runs.pop(stand_in.get(_STAND_IN), None)

    def sift(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        held = b""
        for chunk in chunks:
            passed, held = self._sifted(held + chunk)
            yield passed
        yield held

    def _sifted(self, data: bytes) -> tuple[bytes, bytes]:
        """What goes on to the parser, and the start of a record that is not all here yet."""
        pieces: list[bytes] = []
        number = None
        done, end, opening = 0, len(data), b"<%s>" % self._name
        start = data.find(opening)
        while start >= 0:
            after = start + 1
            with suppress(ValueError, etree.XMLSyntaxError):
                if not (scanned := _fields.scan(data, start, self._top, _text)):
                    end = start if len(data) - start < _MAX_HELD else end
                    break
                if (built := self._build(scanned[1])) is not None:
                    if number is None or data[done:start].strip():
                        number = next(self._numbers)
                        pieces += [data[done:start], b'<%s %s="%d"/>' % (self._name, _STAND_IN.encode(), number)]
                        done = start
                    self._runs.setdefault(str(number), []).append(built)
                    pieces.append(b"\n" * _fields.lines(data, done, after := scanned[0]))
                    done = after
            start = data.find(opening, after)
        return b"".join([*pieces, data[done:end]]), data[end:]


def _text(content: bytes) -> str:
    return plain_text(parse_content(content))
