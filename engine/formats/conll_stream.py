"""genepipe's own CoNLL: a row for each token, and all else in comments, which start with `#` and a space.

A row is the word, its offsets, the columns, and an IOB2 label for each layer. The comment holds a layer's exact
mentions; if its labels were edited on the way, the labels win.
"""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby, pairwise, repeat
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Raw

from genepipe.core import Document, Indices, _columns, _spans
from genepipe.core.batching import BATCH_CHARS, RECORD_CHARS
from genepipe.core.columns import SEPARATOR, Block, StoredColumn, Values, packed
from genepipe.core.fields import MALFORMED
from genepipe.core.labels import inner_labels, spans_from_labels
from genepipe.core.memory import keep_freed_memory
from genepipe.core.text.tokenizer import cut_tokens, sentence_spans
from genepipe.errors import DataError
from genepipe.formats import _conll
from genepipe.formats.jsonl import check_length, encoded, loads, metas_of
from genepipe.formats.limits import MAX_LINE_CHARS
from genepipe.formats.source import UTF8, Source
from genepipe.formats.stream_layers import Row, StoredLayer
from genepipe.formats.stream_record import Received, Record, check, from_record, runs, spans_in
from genepipe.formats.writer import Send, StreamWriter, writing

VERSION = 1
_START, _DOCUMENT, _COLUMNS, _END = "# genepipe = ", "# document = ", "# columns = ", "# end"
_FIXED = ("word", "start", "end")
_NEEDS_ESCAPE = re.compile(r"[\s\\\0-\x1f\x7f-\x9f]")
_ESCAPED = re.compile(r"\\(\\|e|u(?!d[89a-f])[0-9a-f]{4})")
_READ_BYTES = 1 << 18  # they stay in the cache
_NOT_TEXT = "a byte does not decode; a stream is UTF-8, unless --encoding says otherwise"

Labels = list[tuple[int, str]]  # the tokens of a layer whose label is not O


class _Record(Record, omit_defaults=True, gc=False):
    layers: dict[str, Raw] = {}  # noqa: RUF012
    untokenized: bool = False


def _escape(cell: str) -> str:
    """A cell with no white space in it, as awk and CRF++ need, and nothing that drives a terminal."""
    return _NEEDS_ESCAPE.sub(lambda m: "\\\\" if m[0] == "\\" else f"\\u{ord(m[0]):04x}", cell) or "\\e"


def _unescape(cell: str) -> str:
    return _ESCAPED.sub(lambda m: {"\\": "\\", "e": ""}[m[1]] if len(m[1]) == 1 else chr(int(m[1][1:], 16)), cell)


def _escaped(values: Values) -> bytes:
    """A column, packed."""
    if isinstance(values := packed(values), bytes):
        if not _conll.needs_escapes(cells := values.decode()):
            return values
        values = cells.split(SEPARATOR)
    return SEPARATOR.join(map(_escape, values)).encode()


def _unescaped(cells: bytes) -> Values:
    return packed([*map(_unescape, cells.decode().split(SEPARATOR))]) if b"\\" in cells else cells


def _respelled(row: bytes) -> list[bytes]:
    if "\0" in (text := row.decode()):
        raise ValueError("a cell holds a NUL character")
    is_usual = text.replace("\t", "").isprintable()  # as a word with a Greek letter is
    return row.split() if is_usual else [_escape(_unescape(cell.decode())).encode() for cell in row.split()]


def _labels(tokens: Indices, layer: StoredLayer) -> Labels:
    return inner_labels(_spans.on_tokens(tokens, [(row[0], -row[1], row[2]) for row in layer.mentions]))


class _Unread(NamedTuple):
    """A layer as it came: its part of the comment, and its labels on the tokens that it came with."""

    written: bytes
    labels: Labels
    tokens: bytes
    sentences: list[int] | None

    def parsed(self) -> StoredLayer:
        try:
            layer = msgspec.json.decode(self.written, type=StoredLayer)
        except msgspec.DecodeError:
            layer = msgspec.convert(loads(self.written.decode()), StoredLayer)
        tokens = spans_in(self.tokens)
        if self.labels == _labels(tokens, layer):
            return layer
        # An I- at the start of a sentence opens a mention of its own.
        cuts = sorted({0, len(tokens), *tokens[:, 0].searchsorted(self.sentences or []).tolist()})
        labels = [*map(dict(self.labels).get, range(len(tokens)), repeat("O"))]
        known, offsets = {row[:3]: row for row in layer.mentions}, tokens.tolist()
        chunks = [(a + i, a + j, kind) for a, b in pairwise(cuts) for i, j, kind in spans_from_labels(labels[a:b])]
        spans = [(offsets[first][0], offsets[after - 1][1], kind) for first, after, kind in chunks]
        return StoredLayer([known.get(span, Row(*span, None, (), None, None)) for span in spans])


def _parse_record(comment: str) -> _Record:
    try:
        return msgspec.json.decode(comment, type=_Record)
    except msgspec.DecodeError:
        fields = loads(comment)
        layers = {name: Raw(encoded(own, compact=True)) for name, own in fields.pop("layers", {}).items()}
        return msgspec.structs.replace(msgspec.convert(fields, _Record), layers=layers)


def _comment(record: Record, tokens: Indices) -> tuple[bytes, list[Labels]]:
    """And each layer's labels."""
    layers, labels = {}, []
    for name, own in record.layers.items():
        if type(own) is _Unread:
            layers[name] = Raw(own.written)
            labels.append(own.labels)
        else:
            layers[name] = Raw(encoded(own, compact=True, metas=[row[6] for row in own.mentions if row[6]]))
            labels.append(_labels(tokens, own))
    fields = record.id, record.text, record.sections, record.sentences, record.words, layers, record.trees, record.meta
    return encoded(_Record(*fields, None, record.tokens is None), compact=True, metas=metas_of(record)), labels


@lru_cache(16)
def _columns_line(*names: str) -> bytes:
    return f"\n{_COLUMNS}{' '.join(map(_escape, (*_FIXED, *names)))}\n".encode()


class _UnreadBlock(Block):
    """The distinct rows of cells, which are taken apart only if somebody asks for the columns."""

    def __init__(self, names: list[str], table: _conll.CellTable, codes: Indices, bounds: list[int]) -> None:
        super().__init__(names, bounds)
        cells, starts = bytes(table.cells), np.frombuffer(bytes(table.starts), np.int64)
        if names and len(starts) > len(codes):  # most rows are of documents that have gone on already
            used, codes = _columns.renumbered(codes, len(starts))
            cells, starts = _columns.end_to_end([cells[starts[row] : starts[row + 1]] for row in used])
        self.rows, self.codes = (cells, starts), codes

    @cached_property
    def stored(self) -> Mapping[str, StoredColumn]:  # type: ignore[override]
        columns = _columns.columns_of(*self.rows, len(self.names), ord("\t"))
        return {name: (_unescaped(own), self.codes) for name, own in zip(self.names, columns, strict=True)}


def _groups(block: Block) -> Iterator[tuple[bytes, Any, Indices]]:
    """The columns that share their codes, as rows of cells."""
    if type(block) is _UnreadBlock:
        if block.names:
            yield *block.rows, block.codes
        return
    for _, same in groupby(block.stored.values(), key=lambda column: id(column[1])):
        values, (codes, *_) = zip(*same, strict=True)
        yield *_columns.rows_of([*map(_escaped, values)], int(codes.max(initial=-1)) + 1), codes


def _units(records: list[Record]) -> Iterator[tuple[Indices, Indices]]:
    """Each document's tokens and sentences. If it has none, it gets some that are only for show."""
    cut = cut_tokens([from_record(record) for record in records if record.tokens is None])
    shown = zip(pairwise(cut.document_bounds.tolist()), pairwise(cut.document_sentences.tolist()), strict=True)
    for record in records:
        if record.tokens is None:
            tokens, sentences = next(shown)
            yield cut.spans[slice(*tokens)], cut.sentences[slice(*sentences)]
        elif record.sentences is None:
            yield spans_in(record.tokens), sentence_spans(from_record(record))
        else:
            yield spans_in(record.tokens), spans_in(record.sentences)


def _is_own(layer: object, record: Record) -> bool:
    return type(layer) is _Unread and layer.tokens == record.tokens


class Writer(StreamWriter):
    def header(self) -> bytes:
        return f"{_START}{VERSION}\n".encode()

    def write(self, documents: Sequence[Document], send: Send) -> None:
        for records, block in runs(documents, _is_own, binary=False):
            rows = _conll.RowWriter(list(_groups(block)), _escape, send)
            for record, (tokens, sentences) in zip(records, _units(records), strict=True):
                with writing(record):
                    comment, labels = _comment(record, tokens)
                comments = b"# document = %s%s" % (comment, _columns_line(*block.names, *record.layers))
                rows.write(comments, record.text, tokens, sentences, labels)
            rows.flush()

    def footer(self) -> bytes:
        return f"{_END}\n".encode()


def _whole_lines(source: Source) -> Iterator[tuple[bytes, int, int]]:
    """Whatever has come, in UTF-8, and where its whole lines lie. A line may be only as long as its text explains."""
    chunks: Iterator[bytes] = iter(partial(source.stream.read1, _READ_BYTES), b"")
    if source.options.encoding != UTF8:
        chunks = map(str.encode, codecs.iterdecode(chunks, source.options.encoding))
    held, checked = bytearray(), 0
    try:
        for data in chunks:
            first, after = data.find(b"\n") + 1, data.rfind(b"\n") + 1
            if after:
                yield bytes(held) + data[:first], 0, len(held) + first
                yield data, first, after
                held, checked = bytearray(), 0
            held += data[after:]
            if len(held) > checked + MAX_LINE_CHARS:
                check_length(source, held.decode(errors="ignore"))
                checked = len(held)
    except UnicodeError:
        raise source.error(_NOT_TEXT) from None
    yield bytes(held), 0, len(held)


def read(source: Source) -> Iterator[Received]:
    keep_freed_memory()
    reader = _Reader(source)
    source.release = reader.release
    try:
        for data, place, stop in _whole_lines(source):
            while place < stop:
                place = reader.read(data, place, stop)
                while reader.ready:
                    yield reader.ready.pop(0)
        if reader.is_inside:
            cause = "the stream is cut: it has no '# end' line; an earlier stage or a copy failed"
            raise source.error(cause, reader.line)
    except DataError:  # the documents before the fault are still good
        yield from reader.release()
        raise
    yield from reader.release()


@lru_cache(16)
def _own_columns(listed: str, *layers: str) -> list[str] | None:
    """None if the list is wrong."""
    names = [*map(_unescape, listed.split())]
    own = list(dict.fromkeys(names[3 : len(names) - len(layers)]))
    return own if names == [*_FIXED, *own, *layers] else None


class _Reader:
    """Gathers documents into batches. Those of a batch have the same columns, and share one table of cells."""

    def __init__(self, source: Source) -> None:
        self._source, self.line, self.is_inside = source, 0, False
        self.ready: list[Received] = []
        self._held: list[tuple[Record, str, bytearray]] = []  # each with its place and its codes
        self._names: list[str] = []
        self._table, self._chars = _conll.CellTable(0, _respelled), 0
        self._rows = self._loose = _conll.RowReader("", self._table, 0, _unescape)  # which takes no row
        self._record: _Record | None = None  # the one that is being read
        self._first_line = 0

    def release(self) -> list[Received]:
        self._close()
        ready, self.ready = self.ready, []
        return ready

    def _close(self) -> None:
        if self._held:
            (records, places, codes), self._held = zip(*self._held, strict=True), []
            block = partial(_UnreadBlock, self._names, self._table, np.frombuffer(b"".join(codes), np.int32))
            self.ready.append(Received([*records], [*places], block, binary=False))

    def read(self, data: bytes, place: int, stop: int) -> int:
        """Some rows, and the comment after them. Returns where that ends."""
        rows = self._rows
        try:
            place = rows.read(data, place, stop, self.line)
            end = data.find(b"\n", place, stop) + 1 or stop
            comment = data[place:end].decode().removeprefix("\ufeff").rstrip("\r\n")
        except UnicodeError:
            raise self._source.error(_NOT_TEXT, rows.lines + 1) from None
        except ValueError as error:
            cause = "a row outside any document" if rows is self._loose else str(error)
            raise self._source.error(cause, rows.lines + 1) from None
        self.line = rows.lines + bool(comment)
        try:
            self._obey(comment)
        except MALFORMED as error:
            raise self._source.error(f"the document that starts here is damaged ({error})", self._first_line) from None
        return end

    def _obey(self, comment: str) -> None:
        if self._record and comment.startswith((_DOCUMENT, _END)):
            self._finish(self._record)
        if comment.startswith(_START):
            if self.is_inside:
                raise self._source.error("a stream starts before the last one ended, which was cut", self.line)
            if (version := comment.removeprefix(_START).strip()) != str(VERSION):
                cause = f"stream format {version[:20]} is newer than this genepipe reads; upgrade it"
                changed = "the stream's first line was changed, or its lines end in a bare CR; use it as it was written"
                raise self._source.error(cause if version.isdecimal() else changed, self.line)
            self.is_inside = True
        elif comment.strip() == _END:
            self.is_inside = False
        elif comment.startswith(_DOCUMENT) and self.is_inside:
            self._first_line = self.line
            self._record = _parse_record(comment.removeprefix(_DOCUMENT))
        elif comment.startswith(_COLUMNS) and self._record:
            self._expect(self._record, _own_columns(comment.removeprefix(_COLUMNS), *self._record.layers))

    def _expect(self, record: _Record, names: list[str] | None) -> None:
        if names is None or self._rows is not self._loose:
            raise ValueError("its columns must start with word, start and end, and end with its layers")
        if names != self._names or self._chars >= BATCH_CHARS:
            self._close()
            self._names, self._table, self._chars = names, _conll.CellTable(len(names), _respelled), 0
        self._rows = _conll.RowReader(record.text, self._table, len(record.layers), _unescape)

    def _finish(self, read: _Record) -> None:
        if (rows := self._rows) is self._loose:
            raise ValueError("it has no '# columns' line")
        tokens, packed = bytes(rows.tokens), zip(read.layers.items(), rows.labels, strict=True)
        layers = {name: _Unread(bytes(own), labels, tokens, read.sentences) for (name, own), labels in packed}
        record = Record(read.id, read.text, read.sections, read.sentences, read.words, layers, read.trees, read.meta)
        record.tokens = tokens
        check(from_record(record))
        if read.untokenized and not self._names:
            record.tokens = None
        self._held.append((record, f"{self._source.name}, line {self._first_line}", rows.codes))
        self._record, self._rows, self._chars = None, self._loose, self._chars + len(read.text) + RECORD_CHARS
