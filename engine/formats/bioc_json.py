"""`bioc-json`: a BioC collection, one document at a time.

NCBI's services also give a list of collections, `{"PubTator3": [documents]}`, and bare documents.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw

from genepipe.core import Document
from genepipe.errors import DataError
from genepipe.formats.bioc_reading import Node, to_document
from genepipe.formats.bioc_writing import CollectionWriter
from genepipe.formats.detection import failed_request
from genepipe.formats.jsonl import check_unicode, encoded, text_sizes
from genepipe.formats.limits import MAX_LINE_CHARS, TOO_DEEP, Tally, check_nesting
from genepipe.formats.source import Source

_TOKEN = re.compile(r"\S")
_LENGTH = re.compile(r'"length"\s*:\s*(\d{1,9})')
_LONGEST_ATOM = 32  # a fault this near the end of the buffer may only be a number or an escape that is not all read


class _Scanner:
    """Walks the outer lists and maps of a JSON text, and leaves each value inside them to `json`."""

    def __init__(self, source: Source) -> None:
        self._source, self._chunks = source, source.chunks()
        self._buffer, self._at, self.line = "", 0, 1
        self._decode = json.JSONDecoder().raw_decode

    def _refill(self) -> bool:
        """Double what is held, so that a long value is decoded only a few times."""
        pieces = [self._buffer[self._at :]]
        if (held := len(pieces[0])) > MAX_LINE_CHARS:
            tally = Tally(self._source.error)
            quoted = sum(int(length[1]) for length in _LENGTH.finditer(pieces[0]))  # annotations have a "text" too
            tally.allow(sum(text_sizes(pieces[0])) - quoted, self.line)
            tally.add(held, self.line)
        wanted = max(held if held > MAX_LINE_CHARS else min(held, MAX_LINE_CHARS - held), 1 << 16)
        while wanted > 0 and (chunk := next(self._chunks, "")):
            pieces.append(chunk)
            wanted -= len(chunk)
        self._buffer, self._at = "".join(pieces), 0
        return len(pieces) > 1

    def _advance(self, to: int) -> None:
        self.line += self._buffer.count("\n", self._at, to)
        self._at = to

    def error(self, cause: str) -> DataError:
        return self._source.error(f"{cause}; fetch the file again, or check --from", self.line)

    def peek(self) -> str:
        while not (token := _TOKEN.search(self._buffer, self._at)):
            self._advance(len(self._buffer))
            if not self._refill():
                return ""
        self._advance(token.start())
        return token[0]

    def expect(self, allowed: str) -> str:
        token = self.peek()
        if not token or token not in allowed:
            seen = repr(token) if token else "the end of the file"
            raise self.error(f"cut or malformed JSON: {seen} where {' or '.join(allowed)} belongs")
        self._at += 1
        return token

    def value(self, is_field: bool = False) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._buffer, self._at)
                check_unicode(value, self._buffer[self._at : end])
                if is_field:  # it may follow the documents that share it
                    check_nesting([value])
            except json.JSONDecodeError as error:
                short = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < _LONGEST_ATOM
                further = self._buffer.count("\n", self._at, error.pos)
                if short and self._refill():
                    continue
                self.line += further
                raise self.error(f"cut or malformed JSON ({error.msg.removesuffix(' at')})") from None
            except (ValueError, RecursionError) as error:
                raise self.error(TOO_DEEP if isinstance(error, RecursionError) else str(error)) from None
            size = end - self._at
            if end < len(self._buffer) or not self._refill():
                self._advance(self._at + size)
                return value

    def members(self, brackets: str) -> Iterator[None]:
        """Stops before each member of a list or map, for the caller to read it."""
        self.expect(brackets[0])
        if self.peek() == brackets[1]:
            self.expect(brackets[1])
            return
        yield
        while self.expect(f",{brackets[1]}") == ",":
            yield


def read(source: Source) -> Iterator[Document]:
    scanner = _Scanner(source)
    while token := scanner.peek():
        for _ in scanner.members("[]") if token == "[" else [None]:
            yield from _object(source, scanner)


def _object(source: Source, scanner: _Scanner) -> Iterator[Document]:
    fields: Node = {}
    line, is_collection = scanner.line, False
    for _ in scanner.members("{}"):
        key = str(scanner.value())
        scanner.expect(":")
        if key not in ("documents", "PubTator3"):
            fields[key] = scanner.value(is_field=True)
            continue
        is_collection = True
        for _ in scanner.members("[]"):
            scanner.peek()
            line, node = scanner.line, scanner.value()
            if not isinstance(node, dict):
                raise source.error("a BioC document must be a JSON object; check --from", line)
            yield to_document(source, node, fields, line)
    if "passages" in fields:
        yield to_document(source, fields, {}, line)
    elif not is_collection:
        if said := fields.get("error") or fields.get("detail"):
            raise failed_request(source, str(said))
        raise source.error('this JSON has neither "documents" nor "passages", so it is not BioC; check --from', line)


class Writer(CollectionWriter):
    between, between_documents = ", ", b",\n"

    def serialized(self, name: str, node: Node) -> str:
        return encoded(node).decode()

    def escaped(self, text: str) -> str:
        return encoded(text, compact=True, metas=None)[1:-1].decode()

    def raw(self, written: str) -> Raw:
        return Raw(written)

    def opening(self, collection: Node) -> str:
        return encoded(collection).decode()[:-1] + ', "documents": [\n'

    def footer(self) -> bytes:
        return super().footer() + b"\n]}\n"
