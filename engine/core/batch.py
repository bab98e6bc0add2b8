"""The one batch that passes through a model's components, with what they find in arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, pairwise
from typing import Any, Protocol

import numpy as np

from genepipe.core import FOUND, Column, Document, Layer, Solution, columns
from genepipe.core.candidates import CandidateTable
from genepipe.core.columns import StoredColumn
from genepipe.core.mentions import MentionTable
from genepipe.core.text.abbreviations import Abbreviations
from genepipe.core.text.tokenizer import Tokens, cut_tokens, has_tokens
from genepipe.core.text.word_types import WordTypes
from genepipe.errors import DataError


class ColumnMaker(Protocol):
    def stream_columns(self, tokens: Tokens) -> Mapping[str, StoredColumn]: ...


class LayerTable:
    """One layer of a whole batch. Its mentions are chosen when they are first asked for."""

    def __init__(
        self,
        choose: Callable[[], MentionTable],
        candidates: CandidateTable | None = None,
        nbest: Sequence[list[list[Solution]]] | None = None,
    ) -> None:
        self._choose, self.candidates, self.nbest = choose, candidates, nbest
        self.maker = ""  # as in `Layer`
        self._mentions: MentionTable | None = None

    @property
    def mentions(self) -> MentionTable:
        self._mentions = self._mentions or self._choose()
        return self._mentions

    def objects(self) -> list[Layer]:
        mentions = self.mentions.objects()
        nothing = [None] * len(mentions)
        candidates = nothing if self.candidates is None else self.candidates.by_text()
        return [Layer(*fields, self.maker) for fields in zip(mentions, candidates, self.nbest or nothing, strict=True)]


class Batch(Sequence[Document]):
    """`records` are the documents as they came. Reading the batch as a sequence gives them with the annotations added.

    They gain sentences and the layer `found`. With `keep_steps` they also gain tokens, columns and the other layers.
    """

    def __init__(
        self, records: Sequence[Document], *, keep_steps: bool = False, word_types: WordTypes | None = None
    ) -> None:
        self.records = records.documents() if isinstance(records, Batch) else records
        self._begin([document.text for document in self.records], keep_steps, word_types)

    def _begin(self, texts: list[str], keep_steps: bool, word_types: WordTypes | None) -> None:
        self.texts, self._keep_steps, self.word_types = texts, keep_steps, word_types
        self.featurizer: ColumnMaker | None = None  # its columns are made only if somebody reads them
        self.layers: dict[str, LayerTable] = {}  # the new ones, oldest first
        self._tokens: Tokens | None = None
        self._abbreviations: Abbreviations | None = None

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Batch:
        return documents if isinstance(documents, Batch) else cls(documents)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, place: Any) -> Any:
        return self.documents()[place]

    def __iter__(self) -> Iterator[Document]:
        return iter(self.documents())

    @property
    def tokens(self) -> Tokens:
        """Until `cut` is called, a document that has tokens keeps them."""
        return self.cut(has_tokens) if self._tokens is None else self._tokens

    def cut(
        self, keeps: Callable[[Document], bool] | None = None, recut: Callable[[Tokens], Tokens] | None = None
    ) -> Tokens:
        tokens = cut_tokens(self.records, keeps, self.word_types)
        self._tokens = recut(tokens) if recut else tokens
        return self._tokens

    @property
    def abbreviations(self) -> Abbreviations:
        self._abbreviations = self._abbreviations or Abbreviations.of(self.texts)
        return self._abbreviations

    def columns(self, names: Iterable[str], remedy: str) -> dict[str, StoredColumn]:
        """Columns that came with the documents. `remedy` is for the error if one did not."""
        if not (wanted := list(names)):
            return {}
        tables, bounds = [], self.tokens.document_bounds
        for number, document in enumerate(self.records):
            if not (missing := [name for name in wanted if name not in document.columns]):
                tables.append(self._inherited_columns(number))
            elif bounds[number] < bounds[number + 1]:
                raise DataError(f"document {document.id} has no column {min(missing)}; {remedy}")
        return columns.joined(tables, wanted) if tables else dict.fromkeys(wanted, Column.of([]))

    def _inherited_columns(self, number: int) -> Mapping[str, Column]:
        """A piece of an earlier token has that token's values."""
        document, tokens = self.records[number], self.tokens
        if not tokens.were_cut[number] or not document.columns or document.tokens is None:
            return document.columns
        own = tokens.spans[tokens.document_bounds[number] : tokens.document_bounds[number + 1]]
        if np.array_equal(own, document.tokens):
            return document.columns
        if not len(document.tokens):
            raise DataError(f"document {document.id} has columns, but no tokens that they belong to")
        parents = np.maximum(document.tokens[:, 0].searchsorted(own[:, 0], side="right") - 1, 0)
        return {name: Column(values, codes[parents]) for name, (values, codes) in document.columns.items()}

    def add_layer(self, name: str, layer: LayerTable) -> None:
        self.layers.pop(name, None)
        self.layers[name] = layer

    @property
    def mentions(self) -> MentionTable:
        """The result so far: each document's newest layer."""
        if self.layers:
            return next(reversed(self.layers.values())).mentions
        return MentionTable.of(self.texts, [document.mentions for document in self.records])

    def layer(self, name: str) -> MentionTable | None:
        if name in self.layers:
            return self.layers[name].mentions
        layers = [document.layers.get(name) for document in self.records]
        return MentionTable.of(self.texts, [own.mentions if own else [] for own in layers]) if any(layers) else None

    @property
    def predictions(self) -> MentionTable | None:
        """The layer `found`, if the documents have no other annotations. A writer then needs no objects."""
        if self._keep_steps or FOUND not in self.layers or self._tokens is None:
            return None
        if any(own.layers or own.trees or "deleted" in own.meta for own in self.records):
            return None
        return self.layers[FOUND].mentions

    def new_layers(self) -> dict[str, LayerTable]:
        """Move all else into the documents, and give the layers that they are still to gain."""
        if self._keep_steps and (self._tokens is not None or self.featurizer):
            self._move_tokens()
        else:
            self.keep_sentences()
        self.featurizer = None
        return {name: table for name, table in self.layers.items() if self._keep_steps or name == FOUND}

    def documents(self) -> Sequence[Document]:
        """Move the annotations into the documents, as objects."""
        for name, table in self.new_layers().items():
            for document, layer in zip(self.records, table.objects(), strict=True):
                document.set_layer(name, layer)
        self.layers, self._tokens = {}, None
        return self.records

    def keep_sentences(self) -> None:
        """Give the records their sentences, if the batch has been cut."""
        if (tokens := self._tokens) is not None:
            for document, (first, after) in zip(
                self.records, pairwise(tokens.document_sentences.tolist()), strict=True
            ):
                document.sentences = tokens.sentences[first:after]

    def _move_tokens(self) -> None:
        tokens = self.tokens
        bounds = tokens.document_bounds.tolist()
        if any(tokens.were_cut):
            self.keep_sentences()
            spans = tokens.spans.copy()  # lets go of the tokenizer's spare capacity
            for number in compress(count(), tokens.were_cut):
                document = self.records[number]
                document.columns = self._inherited_columns(number)
                document.tokens = spans[bounds[number] : bounds[number + 1]]
        if self.featurizer:
            block = columns.Block.of(self.featurizer.stream_columns(tokens), bounds)
            for number, document in enumerate(self.records):
                own = columns.DocumentColumns(block, number)
                document.columns = {**document.columns, **own} if document.columns else own


def tokenize(documents: Sequence[Document], keeps: Callable[[Document], bool] | None = None) -> None:
    """Give each document sentences and tokens, as `cut_tokens` finds them."""
    batch = Batch(documents, keep_steps=True)
    batch.cut(keeps)
    batch.documents()
