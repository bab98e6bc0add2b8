"""genepipe's own CoNLL: a row for each token, and all else in comments, which start with `#` and a space.

A row is the word, its offsets, the columns, and an IOB2 label for each layer. The comment holds a layer's exact
mentions; if its labels were edited on the way, the labels win.
"""

import copy
import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from genepipe.core import MAX_DOCUMENT_CHARS, Column, Document, Layer, Spans, as_spans
from genepipe.core.fields import MALFORMED, from_fields, in_order, to_fields
from genepipe.core.labels import SPAN_LABEL, iob2_labels, spans_from_labels
from genepipe.core.text.tokenizer import tokenize
from genepipe.formats.jsonl import check_unicode
from genepipe.formats.source import Source
from genepipe.formats.writer import BaseWriter

VERSION = 1
_START, _DOCUMENT, _COLUMNS, _END = "# genepipe = ", "# document = ", "# columns = ", "# end"
_FIXED = ["word", "start", "end"]
_HASH_ROW = re.compile(r"# +\d+ +\d+( |$)")  # the word #, once awk has put spaces between the columns
_NEEDS_ESCAPE = re.compile(r"[\s\\\0]")
_ESCAPED = re.compile(r"\\(\\|e|u[0-9a-f]{4})")


def _escape(cell: str) -> str:
    """A cell with no white space in it, as awk and CRF++ need."""
    return _NEEDS_ESCAPE.sub(lambda m: "\\\\" if m[0] == "\\" else f"\\u{ord(m[0]):04x}", cell) or "\\e"


def _unescape(cell: str) -> str:
    if "\\" not in cell:
        return cell
    return _ESCAPED.sub(lambda m: {"\\": "\\", "e": ""}[m[1]] if len(m[1]) == 1 else chr(int(m[1][1:], 16)), cell)


def _labels(tokens: Spans, layer: Layer) -> list[str]:
    labels = iob2_labels(tokens, layer.mentions)
    return [label.replace("\0", "_") for label in labels] if any("\0" in m.type for m in layer.mentions) else labels


class Writer(BaseWriter):
    def header(self) -> bytes:
        return f"{_START}{VERSION}\n".encode()

    def render(self, documents: Sequence[Document]) -> bytes:
        escaped: dict[int, list[str]] = {}
        return "".join(line for document in documents for line in _lines(document, escaped)).encode()

    def footer(self) -> bytes:
        return f"{_END}\n".encode()


def _lines(document: Document, escaped: dict[int, list[str]]) -> Iterator[str]:
    fields = to_fields(document)
    if document.tokens is None:
        fields["untokenized"] = True  # the rows are only for show
        document = copy.copy(document)
        tokenize([document])
    tokens = document.tokens
    assert tokens is not None
    cells = [list(map(_escape, document.slices(tokens))), *(list(map(str, edge)) for edge in tokens.T.tolist())]
    for values, codes in document.columns.values():
        if id(values) not in escaped:
            escaped[id(values)] = list(map(_escape, values))
        cells.append(Column(escaped[id(values)], codes).cells())
    cells += [_labels(tokens, layer) for layer in document.layers.values()]
    yield f"{_DOCUMENT}{json.dumps(fields, ensure_ascii=False, separators=(',', ':'))}\n"
    yield f"{_COLUMNS}{' '.join(map(_escape, [*_FIXED, *document.columns, *document.layers]))}\n"
    rows = list(map("\t".join, zip(*cells, strict=True)))
    done = 0
    for after in [*(after for _, after in document.sentence_ranges(tokens)), len(rows)]:
        if after > done:
            yield "\n".join(rows[done:after]) + "\n\n"
            done = after


def read(source: Source) -> Iterator[Document]:
    inside, number = False, 0
    pending: _Pending | None = None
    for number, line in source.numbered_lines(limit=20 * MAX_DOCUMENT_CHARS):
        if pending and line.startswith((_DOCUMENT, _END)):
            yield pending.document()
            pending = None
        if line.lstrip("\ufeff").startswith(_START):
            if inside:
                raise source.error("a stream starts before the last one ended, which was cut", number)
            if (version := line.partition(_START)[2].strip()) != str(VERSION):
                raise source.error(f"stream format {version} is newer than this genepipe reads; upgrade it", number)
            inside = True
        elif line.strip() == _END:
            inside = False
        elif line.startswith(_DOCUMENT) and inside:
            pending = _Pending(source, number, line.removeprefix(_DOCUMENT))
        elif line.startswith(_COLUMNS) and pending:
            pending.names = [_unescape(name) for name in line.removeprefix(_COLUMNS).split()]
        elif line.strip() and (not line.startswith("# ") or _HASH_ROW.match(line)):
            if not pending:
                raise source.error("a row outside any document", number)
            pending.rows.append((number, line.split()))
    if inside:
        raise source.error("the stream is cut: it has no '# end' line; an earlier stage or a copy failed", number)


class _Pending:
    """The lines of the document that is being read."""

    def __init__(self, source: Source, line: int, comment: str) -> None:
        self.source, self.line, self.comment = source, line, comment
        self.names: list[str] = []
        self.rows: list[tuple[int, list[str]]] = []

    def document(self) -> Document:
        for number, row in self.rows:
            if len(row) != len(self.names):
                raise self.source.error(f"{len(row)} columns, where '# columns' names {len(self.names)}", number)
        try:
            fields = json.loads(self.comment)
            check_unicode(fields, self.comment)
            return self._document(fields)
        except MALFORMED as error:
            raise self.source.error(f"the document that starts here is damaged ({error})", self.line) from None

    def _document(self, fields: dict[str, Any]) -> Document:
        document = from_fields(fields)
        cells = list(zip(*(row for _, row in self.rows), strict=True)) or [()] * len(self.names)
        first_label = len(self.names) - len(document.layers)
        if self.names[:3] != _FIXED or self.names[first_label:] != list(document.layers):
            raise ValueError("its columns must start with word, start and end, and end with its layers")
        tokens = in_order(as_spans([(int(row[1]), int(row[2])) for _, row in self.rows]), len(document.text))
        for (number, row), word in zip(self.rows, document.slices(tokens), strict=True):
            if _unescape(row[0]) != word:
                raise self.source.error(f"the word is {row[0]!r}, but the text has {word!r} at its offsets", number)
        for name, column in zip(self.names[3:first_label], cells[3:first_label], strict=True):
            values, codes = Column.of(column)
            document.columns[name] = Column(list(map(_unescape, values)), codes)
        for name, labels in zip(list(document.layers), cells[first_label:], strict=True):
            if list(labels) != _labels(tokens, document.layers[name]):
                document.layers[name] = self._edited(document, document.layers[name], tokens.tolist(), labels)
        if document.columns or not fields.get("untokenized"):
            document.tokens = tokens
        return document

    def _edited(self, document: Document, old: Layer, tokens: list[list[int]], labels: Sequence[str]) -> Layer:
        for (number, _), label in zip(self.rows, labels, strict=True):
            if not SPAN_LABEL.fullmatch(label):
                raise self.source.error(f"malformed label {label!r}; write O, B-type or I-type", number)
        # An I- at the start of a sentence opens a mention of its own.
        ranges = list(document.sentence_ranges(as_spans(tokens)))
        cuts = sorted({0, len(tokens), *(edge for pair in ranges for edge in pair)})
        chunks = [(a + i, a + j, kind) for a, b in pairwise(cuts) for i, j, kind in spans_from_labels(labels[a:b])]
        known = {(mention.start, mention.end, mention.type): mention for mention in old.mentions}
        spans = [(tokens[first][0], tokens[after - 1][1], kind) for first, after, kind in chunks]
        return Layer([known.get(span) or document.mention(*span) for span in spans])
