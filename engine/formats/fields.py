"""The fields of an XML record, from its tree or, many times as fast, straight from its bytes."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from itertools import count
from pickle import PickleBuffer
from typing import Any, NamedTuple

from lxml import etree

from genepipe.core import Document
from genepipe.errors import DataError
from genepipe.formats import _fields
from genepipe.formats.markup import Element, parse_content
from genepipe.formats.prose import plain_text
from genepipe.formats.source import Deferred, Source

Fields = dict[str, list[list[Any]]]  # for each key, the text and then the attributes of each element
_STAND_IN = "genepipe-read"
_DEFERRED_BYTES = 4 << 20  # hold nearly a batch of text
# A file's start, as far as the root's tag, if the records follow at once.
_HEAD = rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!DOCTYPE[^>\[]*>\s*)?<(\w+)[^>]*>(?=\s*<%s>)"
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
    None for a record that needs its tree. If the source lets it, long runs are not read at all, but deferred.
    """

    def __init__(
        self,
        name: str,
        wanted: Mapping[str, Field],
        build: Callable[[Fields], Document | None],
        source: Source,
        format: str,
    ) -> None:
        self._name, self._build, self._top = name.encode(), build, _fields.Node(b"")
        self._source, self._format = source, format
        for key, (path, attributes, has_text) in wanted.items():
            node = reduce(_fields.Node.child, f"{name}/{path}".encode().split(b"/"), self._top)
            node.key, node.attributes, node.has_text = key, tuple(map(str.encode, attributes)), has_text
        self._runs: dict[str | None, list[Document] | Deferred] = {}
        self._numbers = count()

    def documents(self, stand_in: Element) -> list[Document] | None:
        """None for a real record."""
        run = self._runs.pop(stand_in.get(_STAND_IN), None)
        if not isinstance(run, Deferred):
            return run
        assert self._source.defer
        self._source.defer(run)
        return []

    def sift(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        held, size, lines = list[bytes](), 0, 0
        head, fault = None, None
        try:
            for number, chunk in enumerate(chunks):
                head = head if number else re.match(_HEAD % self._name, chunk)
                held.append(chunk)
                if not self._source.defer or (size := size + len(chunk)) >= _DEFERRED_BYTES:
                    data = b"".join(held)
                    passed, rest = (head and self._source.defer and self._deferred(data, head, lines)) or self._sifted(
                        data
                    )
                    held, size, lines = [rest], 0, lines + _fields.lines(passed, 0, len(passed))
                    yield passed
        except DataError as error:  # the records before it are still good
            fault = error
        yield b"".join(self._sifted(b"".join(held)))
        if fault:
            raise fault

    def _stand_in(self) -> tuple[str, bytes]:
        number = next(self._numbers)
        return str(number), b'<%s %s="%d"/>' % (self._name, _STAND_IN.encode(), number)

    def _deferred(self, data: bytes, head: re.Match[bytes], lines: int) -> tuple[bytes, bytes] | None:
        """As `_sifted`, with all the whole records as one file that starts as this one does."""
        closing = b"</%s>" % self._name
        start, end = data.find(b"<%s>" % self._name), data.rfind(closing) + len(closing)
        if start < 0 or end <= start + len(closing) or not _fields.has_only_tags(data, start, end):
            return None
        key, stand_in = self._stand_in()
        content = [head[0], PickleBuffer(memoryview(data)[start:end]), b"</%s>" % head[1]]
        before = lines + _fields.lines(data, 0, start) - head[0].count(b"\n")
        self._runs[key] = Deferred(self._format, self._source.name, content, before)
        return data[:start] + stand_in + b"\n" * _fields.lines(data, start, end), data[end:]

    def _sifted(self, data: bytes) -> tuple[bytes, bytes]:
        """What goes on to the parser, and the start of a record that is not all here yet."""
        pieces: list[bytes] = []
        run: list[Document] = []
        done, end, opening = 0, len(data), b"<%s>" % self._name
        start = data.find(opening)
        while start >= 0:
            after = start + 1
            with suppress(ValueError, etree.XMLSyntaxError):
                if not (scanned := _fields.scan(data, start, self._top, _text)):
                    end = start if len(data) - start < _MAX_HELD else end
                    break
                if (built := self._build(scanned[1])) is not None:
                    if not run or data[done:start].strip():
                        key, stand_in = self._stand_in()
                        pieces += [data[done:start], stand_in]
                        run = self._runs[key] = []
                        done = start
                    run.append(built)
                    pieces.append(b"\n" * _fields.lines(data, done, after := scanned[0]))
                    done = after
            start = data.find(opening, after)
        return b"".join([*pieces, data[done:end]]), data[end:]


def _text(content: bytes) -> str:
    return plain_text(parse_content(content))
