"""genepipe's own CoNLL: a row for each token, and all else in comments, which start with `#` and a space.

A row is the word, its offsets, the columns, and an IOB2 label for each layer. The comment holds a layer's exact
mentions; if its labels were edited on the way, the labels win.
"""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np

from genepipe.core import Document, Indices, Layer, Spans
from genepipe.core.batching import BATCH_CHARS, runs_of_columns
from genepipe.core.columns import SEPARATOR, Block, DocumentColumns, StoredColumn, Values, packed
from genepipe.core.fields import MALFORMED, check_units, from_fields, layer_fields, layer_from, to_fields
from genepipe.core.labels import SPAN_LABEL, iob2_labels, spans_from_labels
from genepipe.core.packed_layers import PackedLayers, still_packed
from genepipe.core.text.tokenizer import cut_tokens, sentence_spans
from genepipe.errors import DataError
from genepipe.formats import _conll
from genepipe.formats.jsonl import check_nesting, check_unicode, dumps, encoded, text_sizes
from genepipe.formats.limits import MAX_LINE_CHARS, Tally
from genepipe.formats.source import UTF8, Source
from genepipe.formats.writer import BaseWriter, writing

VERSION = 1
_START, _DOCUMENT, _COLUMNS, _END = "# genepipe = ", "# document = ", "# columns = ", "# end"
_FIXED = ["word", "start", "end"]
_NEEDS_ESCAPE = re.compile(r"[\s\\\0-\x1f\x7f-\x9f]")
_ESCAPED = re.compile(r"\\(\\|e|u(?!d[89a-f])[0-9a-f]{4})")
_LABEL = re.compile(f"{SPAN_LABEL.pattern}|[BI]-")  # a type may be the empty string
_BLOCK_CHARS = BATCH_CHARS * 3 // 4  # of text: a block of columns ends before its batch would
_READ_BYTES = 1 << 20
_split_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_NOT_TEXT = "a byte does not decode; a stream is UTF-8, unless --encoding says otherwise"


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


def _values(series: bytearray) -> Values:
    whole = series[:-1].decode()
    return list(map(_unescape, whole.split(SEPARATOR))) if "\\" in whole else whole


class _Unread(NamedTuple):
    """A layer as it came: its part of the comment, and its labels on the tokens that it came with."""

    written: str
    labels: list[str]
    tokens: Spans


def _members(written: str) -> dict[str, str]:
    """A JSON object's values, not parsed."""
    try:
        return {name: bytes(value).decode() for name, value in _split_object(written).items()}
    except msgspec.DecodeError:  # `meta` may hold Python's NaN and Infinity; a real fault is raised again
        return {name: dumps(value, compact=True) for name, value in _parsed(written).items()}


def _parsed(written: str) -> Any:
    check_unicode(value := json.loads(written), written)
    return value


def _tokens(documents: list[Document]) -> Iterator[Spans]:
    """Each document's own, or else some that are only for show."""
    bare = [document for document in documents if document.tokens is None]
    cut = cut_tokens(bare)
    shown = (cut.spans[first:after] for first, after in pairwise(cut.document_bounds.tolist()))
    return (next(shown) if document.tokens is None else document.tokens for document in documents)


def _write_comments(document: Document, tokens: Spans, names: str, out: io.BytesIO) -> list[list[str]]:
    """Returns each layer's labels."""
    layers = {name: still_packed(document.layers, name) for name in document.layers}
    for name, own in layers.items():
        if type(own) is not _Unread or own.tokens is not tokens:
            layer = document.layers[name]
            written = dumps(layer_fields(layer), compact=True, has_meta=any(m.meta for m in layer.mentions))
            layers[name] = _Unread(written, iob2_labels(tokens, layer.mentions), tokens)
    fields = to_fields(document, {"": 0}) | ({"untokenized": True} if document.tokens is None else {})
    fields.pop("layers", None)  # they are written already
    comment = encoded(fields, compact=True)
    if layers:
        members = ",".join([f"{dumps(name)}:{own.written}" for name, own in layers.items()])
        comment = b'%s,"layers":{%s}}' % (comment[:-1], members.encode())
    out.write(
        b"".join([_DOCUMENT.encode(), comment, f"\n{_COLUMNS}{' '.join([names, *map(_escape, layers)])}\n".encode()])
    )
    return [own.labels for own in layers.values()]


class Writer(BaseWriter):
    def header(self) -> bytes:
        return f"{_START}{VERSION}\n".encode()

    def render(self, documents: Sequence[Document]) -> bytes:
        out = io.BytesIO()
        for run, table in runs_of_columns(documents):
            groups, origin = [], 0
            for _, same in groupby(table.values(), key=lambda column: id(column[1])):
                columns = list(same)
                codes = columns[0][1]
                rows = _conll.join_cells([_series(values) for values, _ in columns], int(codes.max(initial=-1)) + 1)
                groups.append((*rows, codes))
            names = " ".join(map(_escape, [*_FIXED, *table]))
            for document, tokens in zip(run, _tokens(run), strict=True):
                with writing(document):
                    labels = _write_comments(document, tokens, names, out)
                _conll.write_rows(
                    document.text, tokens, sentence_spans(document), groups, origin, labels, _escape, out.write
                )
                origin += len(tokens)
        return out.getvalue()

    def footer(self) -> bytes:
        return f"{_END}\n".encode()


class _GrowingBlock(Block):
    """The columns of the documents read so far. The cells are decoded when somebody asks for them."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(names, [0], {})
        self.cells, self.chars = _conll.CellTable(len(names)), 0
        self._codes: list[Indices] = []
        self.was_read = False

    def add(self, document: Document, codes: Indices) -> DocumentColumns:
        self._stored, self._columns = {}, {}
        self._codes.append(codes)
        self.bounds.append(self.bounds[-1] + len(codes))
        self.chars += len(document.text)
        return DocumentColumns(self, len(self._codes) - 1)

    @property
    def stored(self) -> Mapping[str, StoredColumn]:
        if not self._stored:
            codes, self.was_read = np.concatenate(self._codes), True
            self._stored = {
                name: (_values(own), codes) for name, own in zip(self.names, self.cells.columns, strict=True)
            }
        return self._stored

    def __reduce__(self) -> tuple[Any, ...]:
        return Block, (self.names, self.bounds, self.stored)


def _whole_lines(source: Source) -> Iterator[bytes]:
    """Whatever has come, in UTF-8, up to the end of a line. A line may be only as long as its text explains."""
    while data := source.stream.read1(_READ_BYTES):
        while not data.endswith(b"\n") and (rest := source.stream.readline(MAX_LINE_CHARS)):
            data += rest
            if len(data) > MAX_LINE_CHARS + _READ_BYTES:
                line, tally = data[data.rfind(b"\n", 0, -1) + 1 :].decode(errors="ignore"), Tally(source.error)
                tally.allow(next(text_sizes(line), 0))
                tally.add(len(line))
        try:
            yield data if source.options.encoding == UTF8 else data.decode(source.options.encoding).encode()
        except UnicodeError:
            raise source.error(_NOT_TEXT) from None


def read(source: Source) -> Iterator[Document]:
    inside, number = False, 0
    pending: _Pending | None = None
    block: _GrowingBlock | None = None
    loose = _conll.RowReader("", _conll.CellTable(0), 0, _unescape)  # passes over blank lines, and takes no row
    for data in _whole_lines(source):
        place = 0
        while place < len(data):
            rows = (pending and pending.rows) or loose
            try:
                place = rows.read(data, place, number)
                end = data.find(b"\n", place) + 1 or len(data)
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
                    raise source.error(f"stream format {version} is newer than this genepipe reads; upgrade it", number)
                inside = True
            elif line.strip() == _END:
                inside = False
            elif line.startswith(_DOCUMENT) and inside:
                pending = _Pending(source, number, line.removeprefix(_DOCUMENT))
            elif line.startswith(_COLUMNS) and pending:
                block = pending.expect(line.removeprefix(_COLUMNS), block)
    if inside:
        raise source.error("the stream is cut: it has no '# end' line; an earlier stage or a copy failed", number)


class _Pending:
    """The document that is being read."""

    def __init__(self, source: Source, line: int, comment: str) -> None:
        self._source, self._line = source, line
        self.rows: _conll.RowReader | None = None
        try:
            parts = _members(comment)
            self._layers = _members(parts.pop("layers", "{}"))
            fields = {name: _parsed(value) for name, value in parts.items()}
            self._document, self._is_tokenized = from_fields(fields), not fields.get("untokenized")
            check_nesting(self._document)
        except MALFORMED as error:
            raise self._damaged(error) from None

    def _damaged(self, cause: object) -> Exception:
        return self._source.error(f"the document that starts here is damaged ({cause})", self._line)

    def expect(self, listed: str, block: _GrowingBlock | None) -> _GrowingBlock:
        """Take the names of the columns. Returns the block that their cells go into: the last one, if it has room."""
        names, layers = [_unescape(name) if "\\" in name else name for name in listed.split()], list(self._layers)
        own = list(dict.fromkeys(names[3 : len(names) - len(layers)]))
        if self.rows or names != _FIXED + own + layers:
            raise self._damaged("its columns must start with word, start and end, and end with its layers")
        if block is None or block.names != own or block.was_read or block.chars >= _BLOCK_CHARS:
            block = _GrowingBlock(own)
        self._block, self.rows = block, _conll.RowReader(self._document.text, block.cells, len(layers), _unescape)
        return block

    def finished(self) -> Document:
        document = self._document
        if not self.rows:
            raise self._damaged("it has no '# columns' line")
        rows = self.rows.rows()
        document.tokens = tokens = rows[:, :2].copy()
        try:
            check_units(document)
        except ValueError as error:
            raise self._damaged(error) from None
        unread = {}
        for (name, written), labels in zip(self._layers.items(), self.rows.labels, strict=True):
            if wrong := [label for label in set(labels) if not _LABEL.fullmatch(label)]:
                place = min(map(labels.index, wrong))
                raise self._source.error(
                    f"malformed label {labels[place]!r}; write O, B-type or I-type", rows[place, 3]
                )
            unread[name] = _Unread(written, labels, tokens)
        if unread:
            bare = Document(document.id, document.text, sentences=document.sentences)  # a cycle would stay in memory
            document.layers = PackedLayers(unread, partial(_unpack, f"{self._source.name}, line {self._line}", bare))
        if self._block.names:
            document.columns = self._block.add(document, rows[:, 2])
        elif not self._is_tokenized:
            document.tokens = None
        return document


def _unpack(place: str, document: Document, unread: _Unread) -> Layer:
    written, labels, tokens = unread
    try:
        layer = layer_from(_parsed(written), document.text)
        check_nesting([mention.meta for mention in layer.mentions if mention.meta])
    except MALFORMED as error:
        raise DataError(f"{place}: the document that starts here is damaged ({error})") from None
    if labels == iob2_labels(tokens, layer.mentions):
        return layer
    # An I- at the start of a sentence opens a mention of its own.
    cuts = sorted({0, len(tokens), *(edge for pair in document.sentence_ranges(tokens) for edge in pair)})
    chunks = [(a + i, a + j, kind) for a, b in pairwise(cuts) for i, j, kind in spans_from_labels(labels[a:b])]
    known = {(mention.start, mention.end, mention.type): mention for mention in layer.mentions}
    offsets = tokens.tolist()
    spans = [(offsets[first][0], offsets[after - 1][1], kind) for first, after, kind in chunks]
    return Layer([known.get(span) or document.mention(*span) for span in spans])
