"""Documents as both of genepipe's own streams store them, and a batch that stays so on its way through a stage."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, groupby
from typing import Any

import msgspec
import numpy as np

from genepipe.core import FOUND, MAX_DOCUMENT_CHARS, Document, Indices, Layer, Parse, Section, Spans
from genepipe.core.batch import Batch, LayerTable
from genepipe.core.columns import Block, DocumentColumns, StoredColumn, joined
from genepipe.core.fields import MALFORMED, check_units, checked_span
from genepipe.core.mentions import MentionTable
from genepipe.core.text import _tokens
from genepipe.core.text.tokenizer import Tokens
from genepipe.core.text.word_types import WordTypes
from genepipe.formats import _framing
from genepipe.formats.limits import check_nesting
from genepipe.formats.stream_layers import (
    PackedLayers,
    as_stored,
    packed_together,
    parsed,
    plain_table,
    stored_layer,
    stored_layers,
)


class Record(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    text: str
    sections: list[tuple[int, int, str, dict[str, Any]]] = []
    sentences: list[int] | None = None
    words: list[int] | None = None
    layers: dict[str, Any] = {}  # each encoding packs them in a way of its own
    trees: list[tuple[str, list[tuple[int, int]], bool]] = []
    meta: dict[str, Any] = {}
    tokens: bytes | None = None  # as little-endian int32


def to_record(document: Document) -> Record:
    sentences, words, tokens = document.sentences, document.words, document.tokens
    return Record(
        document.id,
        document.text,
        [(s.start, s.end, s.name, s.meta) for s in document.sections] if document.sections else [],
        None if sentences is None else sentences.ravel().tolist(),
        None if words is None else words.ravel().tolist(),
        {**as_stored(document.layers)},
        [(parse.tree, parse.words, parse.fallback) for parse in document.trees] if document.trees else [],
        document.meta,
        None if tokens is None else tokens.astype("<i4", copy=False).tobytes(),
    )


def _bare(record: Record) -> Document:
    """Without its sentences, tokens and layers."""
    document = Document(record.id, record.text, meta=record.meta)
    if record.sections or record.trees or record.words is not None:
        size = len(record.text)
        document.words = None if record.words is None else spans_in(record.words)
        document.sections = [Section(*checked_span(*own[:2], size), *own[2:]) for own in record.sections]
        document.trees = [
            Parse(tree, [checked_span(*w, size) for w in words], flag) for tree, words, flag in record.trees
        ]
    return document


def spans_in(edges: bytes | list[int]) -> Spans:
    """Several times as fast as numpy's own way for a short list."""
    flat = np.frombuffer(edges, "<i4") if isinstance(edges, bytes) else np.frombuffer(array("i", edges), np.int32)
    return flat.reshape(-1, 2)


def from_record(record: Record) -> Document:
    """Without its layers."""
    document = _bare(record)
    document.sentences = None if record.sentences is None else spans_in(record.sentences)
    document.tokens = None if record.tokens is None else spans_in(record.tokens)
    return document


def check(document: Document) -> None:
    check_units(document)
    if document.meta or document.sections:
        check_nesting(document)


def _bounds(sizes: Iterable[int], unit: int) -> Indices:
    bounds, rests = np.divmod([0, *accumulate(sizes)], unit)
    if rests.any():
        raise ValueError("a token or a sentence has no end")
    return np.asarray(bounds, np.int32)


class _Tokens(Tokens):
    """Their words are numbered only for a stage that looks at words, and not just at columns."""

    def __init__(self, texts: list[str], words: WordTypes, *arrays: Indices) -> None:
        self.texts, self._words, self.were_cut = texts, words, [False] * len(texts)
        self.sentences, self.document_sentences, self.spans, self.sentence_bounds = arrays
        self.__post_init__()

    def __getattr__(self, name: str) -> Any:
        if name in ("types", "word_types"):
            self.types = _tokens.number_tokens(self._words, self.texts, self.spans, self.document_bounds)
            self.word_types = self._words
        return object.__getattribute__(self, name)


class Received(Batch):
    """A batch from a stream. As long as nobody asks for its documents, it is passed on as it came, with what is new.

    `places` tell where each record stands in the input. `block` is given the bounds of each record's tokens.
    With `binary`, the records are msgpack's, whose sentences are still packed.
    """

    def __init__(
        self, stored: list[Record], places: list[str], block: Callable[[list[int]], Block], binary: bool
    ) -> None:
        self.stored, self._places, self.binary, self.is_intact = stored, places, binary, True
        self._begin([record.text for record in stored], keep_steps=True, word_types=None)
        tokens = [own.tokens or b"" for own in stored]
        self._spans, self._token_bounds = spans_in(b"".join(tokens)), _bounds(map(len, tokens), 8)
        lists: list[Any] = [own.sentences or [] for own in stored]
        edges, lengths = _framing.integers(packed_together(lists), len(stored))
        self._sentence_bounds, self._sentences = _bounds(lengths, 2), edges.reshape(-1, 2)
        self.block = block(self._token_bounds.tolist())
        self._firsts: Indices | None = None  # each sentence's first token, if every document has both
        if all(own.tokens is not None and own.sentences is not None for own in stored):
            units = self._sentences, self._sentence_bounds, self._spans, self._token_bounds
            self._firsts = _tokens.sentence_bounds(self.texts, *units)

    def check(self) -> None:
        """Documents are made only if one has more than a text, sentences and tokens, or lacks one of these."""
        is_doubtful = self._firsts is None or max(map(len, self.texts), default=0) > MAX_DOCUMENT_CHARS
        if is_doubtful or any(own.sections or own.trees or own.meta or own.words for own in self.stored):
            for document in self.records:
                check(document)
        if self.block.names and any(own.tokens is None for own in self.stored):
            raise ValueError("a document has columns, but no tokens")

    @cached_property
    def records(self) -> Sequence[Document]:  # type: ignore[override]
        documents, tokens, sentences = [*map(_bare, self.stored)], self.block.bounds, self._sentence_bounds.tolist()
        for n, (document, own) in enumerate(zip(documents, self.stored, strict=True)):
            if own.sentences is not None:
                document.sentences = self._sentences[sentences[n] : sentences[n + 1]]
            if own.tokens is not None:
                document.tokens = self._spans[tokens[n] : tokens[n + 1]]
            document.layers = PackedLayers(own.layers, own.text, self._places[n])
            if self.block.names:
                document.columns = DocumentColumns(self.block, n)
        return documents

    @property
    def tokens(self) -> Tokens:
        if self._tokens is None and self.is_intact and self._firsts is not None:
            sentences = self._sentences, self._sentence_bounds
            self._tokens = _Tokens(self.texts, self.word_types or WordTypes(), *sentences, self._spans, self._firsts)
        return super().tokens

    def cut(self, *rules: Any) -> Tokens:
        self.is_intact = False
        return super().cut(*rules)

    def new_layers(self) -> dict[str, LayerTable]:
        self.is_intact = False
        return super().new_layers()

    def columns(self, names: Iterable[str], remedy: str) -> dict[str, StoredColumn]:
        wanted = list(names)
        if wanted and self.is_intact and self._firsts is not None and set(wanted) <= set(self.block.names):
            return {name: self.block.stored[name] for name in wanted}
        return super().columns(wanted, remedy)

    @property
    def mentions(self) -> MentionTable:
        if not self.layers and self.is_intact and all([None, *own.layers][-1] == FOUND for own in self.stored):
            found = [own.layers[FOUND] for own in self.stored]
            with suppress(*MALFORMED):  # the objects tell which document it is
                if Layer not in map(type, found) and (table := plain_table(self.texts, [*map(parsed, found)])):
                    self.add_layer(FOUND, LayerTable(lambda: table))
        return super().mentions

    def copy_layer(self, name: str, copy: str, maker: str) -> bool:
        """If every document has it from this maker."""
        with suppress(*MALFORMED):
            if all(parsed(own.layers[name], mentions=False).maker == maker for own in self.stored):
                for own in self.stored:
                    own.layers.pop(copy, None)
                    own.layers[copy] = own.layers[name]
                return True
        return False


def runs(
    documents: Sequence[Document], is_own: Callable[[Any, Record], bool], binary: bool
) -> Iterator[tuple[list[Record], Block]]:
    """The runs of records with the same columns. A layer that `is_own` stays packed; others are StoredLayers."""
    batch = Batch.of(documents)
    tokens = batch.tokens if batch.featurizer else None  # which cuts the documents that have none
    received = batch if isinstance(batch, Received) and batch.is_intact and batch.binary == binary else None
    new = batch.layers if received else batch.new_layers()
    records = received.stored if received else [*map(to_record, batch.records)]
    for number, record in enumerate(records):
        for name, layer in record.layers.items():
            if not is_own(layer, record):
                record.layers[name] = stored_layer(batch.records[number].layers[name], binary)
    for name, table in new.items():
        for record, layer in zip(records, stored_layers(table, binary), strict=True):
            record.layers.pop(name, None)
            record.layers[name] = layer
    if received:
        added = batch.featurizer and tokens is not None and batch.featurizer.stream_columns(tokens)
        yield records, Block.of({**received.block.stored, **added}) if added else received.block
        return
    for names, run in groupby(zip(records, batch.records, strict=True), key=lambda pair: list(pair[1].columns)):
        stored, own = zip(*run, strict=True)
        yield list(stored), Block.of(joined([document.columns for document in own], names))
