"""genepipe's own CoNLL: a row for each token, and all else in comments, which start with `#` and a space.

A row is the word, its offsets, the columns, and an IOB2 label for each layer. The comment holds a layer's exact
mentions; if its labels were edited on the way, the labels win.
"""

import codecs
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Raw

from genepipe.core import Document, Indices, Spans, _columns
from genepipe.core.batching import BATCH_CHARS, weight
from genepipe.core.columns import SEPARATOR, Block, DocumentColumns, StoredColumn, Values, packed
from genepipe.core.fields import MALFORMED, Fields, check_units, layer_fields
from genepipe.core.labels import labels_of, spans_from_labels
from genepipe.core.memory import keep_freed_memory
from genepipe.core.packed_layers import PackedLayers
from genepipe.core.text.tokenizer import cut_tokens, sentence_spans
from genepipe.formats import _conll
from genepipe.formats.jsonl import check_unicode, encoded, metas_of, text_sizes
from genepipe.formats.limits import MAX_LINE_CHARS, Tally
from genepipe.formats.source import UTF8, Source
from genepipe.formats.stream_record import Record, checked_layer, from_record, runs, to_record
from genepipe.formats.writer import Send, StreamWriter, misfit

VERSION = 1
_START, _DOCUMENT, _COLUMNS, _END = "# genepipe = ", "# document = ", "# columns = ", "# end"
_FIXED = ("word", "start", "end")
_NEEDS_ESCAPE = re.compile(r"[\s\\\0-\x1f\x7f-\x9f]")
_ESCAPED = re.compile(r"\\(\\|e|u(?!d[89a-f])[0-9a-f]{4})")
_READ_BYTES = 1 << 18  # they stay in the cache
_META = itemgetter(6)  # of a mention's row
_NOT_TEXT = "a byte does not decode; a stream is UTF-8, unless --encoding says otherwise"


class _Record(Record, omit_defaults=True, gc=False):
    layers: dict[str, Raw] = {}  # noqa: RUF012
    untokenized: bool = False


_decode = msgspec.json.Decoder(_Record).decode


def _escape(cell: str) -> str:
    """A cell with no white space in it, as awk and CRF++ need, and nothing that drives a terminal."""
    return _NEEDS_ESCAPE.sub(lambda m: "\\\\" if m[0] == "\\" else f"\\u{ord(m[0]):04x}", cell) or "\\e"


def _unescape(cell: str) -> str:
    return _ESCAPED.sub(lambda m: {"\\": "\\", "e": ""}[m[1]] if len(m[1]) == 1 else chr(int(m[1][1:], 16)), cell)


def _series(values: Values) -> bytes:
    """A column's cells, escaped, with a NUL after each."""
    whole = packed(values)
    if not isinstance(whole, str) or _conll.needs_escapes(whole):
        whole = SEPARATOR.join(map(_escape, whole.split(SEPARATOR) if isinstance(whole, str) else whole))
    return f"{whole}{SEPARATOR}".encode()


def _values(cells: str) -> Values:
    if "\\" not in cells:
        return cells
    return [*map(_unescape, cells.split(SEPARATOR))] if "\\u0000" in cells else _unescape(cells)


def _respelled(row: bytes) -> list[bytes]:
    if "\0" in (text := row.decode()):
        raise ValueError("a cell holds a NUL character")
    is_usual = text.replace("\t", "").isprintable()  # as a word with a Greek letter is
    return row.split() if is_usual else [_escape(_unescape(cell.decode())).encode() for cell in row.split()]


class _Unread(NamedTuple):
    """A layer as it came: its part of the comment, and its labels on the tokens that it came with."""

    written: bytes
    labels: bytearray
    tokens: Spans
    sentences: Spans | None


def _parsed(written: bytes | str) -> Any:
    try:
        return msgspec.json.decode(written)
    except msgspec.DecodeError:  # `meta` may hold Python's NaN and Infinity; a real fault is raised again
        text = written if isinstance(written, str) else written.decode()
        check_unicode(value := json.loads(text), text)
        return value


def _parse_record(comment: str) -> _Record:
    try:
        return _decode(comment)
    except msgspec.DecodeError:
        fields = _parsed(comment)
        layers = {name: Raw(encoded(own, compact=True)) for name, own in fields.pop("layers", {}).items()}
        return msgspec.structs.replace(msgspec.convert(fields, _Record), layers=layers)


def _parse_layer(unread: _Unread) -> Fields:
    written, series, tokens, sentences = unread
    fields = checked_layer(_parsed(written))
    if series == _conll.label_series(tokens, fields["mentions"], labels_of):
        return fields
    # An I- at the start of a sentence opens a mention of its own.
    edges = [] if sentences is None else tokens[:, 0].searchsorted(sentences.ravel()).tolist()
    labels, cuts = series.decode().split("\t"), sorted({0, len(tokens), *edges})
    chunks = [(a + i, a + j, kind) for a, b in pairwise(cuts) for i, j, kind in spans_from_labels(labels[a:b])]
    known, offsets = {tuple(row[:3]): row for row in fields["mentions"]}, tokens.tolist()
    spans = [(offsets[first][0], offsets[after - 1][1], kind) for first, after, kind in chunks]
    return {"mentions": [known.get(span, (*span, None, (), None, None)) for span in spans]}


def _tokens(documents: Sequence[Document]) -> Iterator[Spans]:
    """Each document's own, or else some that are only for show."""
    cut = cut_tokens([document for document in documents if document.tokens is None])
    shown = (cut.spans[first:after] for first, after in pairwise(cut.document_bounds.tolist()))
    return (next(shown) if document.tokens is None else document.tokens for document in documents)


def _comment(document: Document, tokens: Spans, layers: dict[str, Any]) -> tuple[bytes, list[bytearray]]:
    """And each layer's labels."""
    labels = []
    for name, own in layers.items():
        if type(own) is _Unread and own.tokens is tokens:
            layers[name] = Raw(own.written)
            labels.append(own.labels)
        else:
            fields = own if type(own) is dict else layer_fields(document.layers[name])
            labels.append(_conll.label_series(tokens, fields["mentions"], labels_of))
            layers[name] = Raw(encoded(fields, compact=True, metas=[*filter(None, map(_META, fields["mentions"]))]))
    record = to_record(_Record, document, layers, document.tokens is None)
    return encoded(record, compact=True, metas=metas_of(record)), labels


@lru_cache(16)
def _columns_line(*names: str) -> bytes:
    return f"\n{_COLUMNS}{' '.join(map(_escape, (*_FIXED, *names)))}\n".encode()


def _groups(block: Block) -> Iterator[tuple[bytes, Any, Indices]]:
    """The columns that share their codes, as rows of cells."""
    if type(block) is _GrowingBlock:
        yield bytes(block.table.cells), np.frombuffer(bytes(block.table.starts), np.int64), block.codes()
        return
    for _, same in groupby(block.stored.values(), key=lambda column: id(column[1])):
        values, (codes, *_) = zip(*same, strict=True)
        yield *_columns.rows_of([*map(_series, values)], int(codes.max(initial=-1)) + 1), codes


class Writer(StreamWriter):
    def header(self) -> bytes:
        return f"{_START}{VERSION}\n".encode()

    def write(self, documents: Sequence[Document], send: Send) -> None:
        for run, block, layers in runs(documents, binary=False):
            rows = _conll.RowWriter(list(_groups(block)), _escape, send)
            for document, tokens, own in zip(run, _tokens(run), layers, strict=True):
                try:
                    comment, labels = _comment(document, tokens, own)
                except MALFORMED as error:
                    raise misfit(document, error) from error
                comments = b"# document = %s%s" % (comment, _columns_line(*block.names, *own))
                sentences = sentence_spans(document) if document.sentences is None else document.sentences
                rows.write(comments, document.text, tokens, np.ascontiguousarray(sentences, np.int32), labels)
            rows.flush()

    def footer(self) -> bytes:
        return f"{_END}\n".encode()


class _GrowingBlock(Block):
    """The columns of the documents read so far. The cells are decoded when somebody asks for them."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(names, [0], {})
        self.table, self.chars, self._codes = _conll.CellTable(len(names), _respelled), 0, bytearray()
        self.was_read = False

    def add(self, document: Document, codes: bytearray) -> DocumentColumns:
        self._stored, self._columns = {}, {}
        self._codes += codes
        self.bounds.append(len(self._codes) // 4)
        self.chars += weight(document)  # so that a block ends with its batch
        return DocumentColumns(self, len(self.bounds) - 2)

    def codes(self) -> Indices:
        self.was_read = True
        return np.frombuffer(self._codes, np.int32).copy()

    @property
    def stored(self) -> Mapping[str, StoredColumn]:
        if not self._stored:
            codes, columns = self.codes(), _columns.columns_of(bytes(self.table.cells), len(self.names), ord("\t"))
            self._stored = {name: (_values(own), codes) for name, own in zip(self.names, columns, strict=True)}
        return self._stored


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
                line, tally, checked = held.decode(errors="ignore"), Tally(source.error), len(held)
                tally.allow(next(text_sizes(line), 0))
                tally.add(len(line))
    except UnicodeError:
        raise source.error(_NOT_TEXT) from None
    yield bytes(held), 0, len(held)


def read(source: Source) -> Iterator[Document]:
    keep_freed_memory()
    inside, number = False, 0
    pending: _Pending | None = None
    block: _GrowingBlock | None = None
    loose = _conll.RowReader(
        "", _conll.CellTable(0, _respelled), 0, _unescape
    )  # passes over blank lines, and takes no row
    for data, place, stop in _whole_lines(source):
        while place < stop:
            rows = (pending and pending.rows) or loose
            try:
                place = rows.read(data, place, stop, number)
                end = data.find(b"\n", place, stop) + 1 or stop
                line, place = data[place:end].decode().removeprefix("\ufeff").rstrip("\r\n"), end
            except UnicodeError:
                raise source.error(_NOT_TEXT, rows.lines + 1) from None
            except ValueError as error:
                cause = "a row outside any document" if rows is loose else str(error)
                raise source.error(cause, rows.lines + 1) from None
            number = rows.lines + bool(line)
            if pending and line.startswith((_DOCUMENT, _END)):
                yield pending.finished()
                pending = None
            if line.startswith(_START):
                if inside:
                    raise source.error("a stream starts before the last one ended, which was cut", number)
                if (version := line.removeprefix(_START).strip()) != str(VERSION):
                    raise source.error(
                        f"stream format {version[:20]} is newer than this genepipe reads; upgrade it", number
                    )
                inside = True
            elif line.strip() == _END:
                inside = False
            elif line.startswith(_DOCUMENT) and inside:
                pending = _Pending(source, number, line.removeprefix(_DOCUMENT))
            elif line.startswith(_COLUMNS) and pending:
                block = pending.expect(line.removeprefix(_COLUMNS), block)
    if inside:
        raise source.error("the stream is cut: it has no '# end' line; an earlier stage or a copy failed", number)


@lru_cache(16)
def _own_columns(listed: str, *layers: str) -> list[str] | None:
    """None if the list is wrong."""
    names = [*map(_unescape, listed.split())]
    own = list(dict.fromkeys(names[3 : len(names) - len(layers)]))
    return own if names == [*_FIXED, *own, *layers] else None


class _Pending:
    """The document that is being read."""

    def __init__(self, source: Source, line: int, comment: str) -> None:
        self._source, self._line = source, line
        self.rows: _conll.RowReader | None = None
        try:
            self._record = _parse_record(comment)
            self._document = from_record(self._record)
        except MALFORMED as error:
            raise self._damaged(error) from None

    def _damaged(self, cause: object) -> Exception:
        return self._source.error(f"the document that starts here is damaged ({cause})", self._line)

    def expect(self, listed: str, block: _GrowingBlock | None) -> _GrowingBlock:
        """Take the names of the columns. Returns the block that their cells go into: the last one, if it has room."""
        layers = self._record.layers
        if self.rows or (own := _own_columns(listed, *layers)) is None:
            raise self._damaged("its columns must start with word, start and end, and end with its layers")
        if block is None or block.names != own or block.was_read or block.chars >= BATCH_CHARS:
            block = _GrowingBlock(own)
        self._block, self.rows = block, _conll.RowReader(self._document.text, block.table, len(layers), _unescape)
        return block

    def finished(self) -> Document:
        document, layers = self._document, self._record.layers
        if not self.rows:
            raise self._damaged("it has no '# columns' line")
        document.tokens = tokens = np.frombuffer(self.rows.tokens, np.int32).reshape(-1, 2)
        try:
            check_units(document)
        except ValueError as error:
            raise self._damaged(error) from None
        if layers:
            pairs = zip(layers.items(), self.rows.labels(), strict=True)
            unread = {name: _Unread(bytes(own), labels, tokens, document.sentences) for (name, own), labels in pairs}
            document.layers = PackedLayers(
                unread, _parse_layer, document.text, f"{self._source.name}, line {self._line}"
            )
        if self._block.names:
            document.columns = self._block.add(document, self.rows.codes)
        elif self._record.untokenized:
            document.tokens = None
        return document
