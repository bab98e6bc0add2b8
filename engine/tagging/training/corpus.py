"""Annotated documents, featurized once for any number of learners, labellings and folds."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import GIVEN, Column, Document, Floats, Mention, _spans
from genepipe.core.batch import Batch
from genepipe.core.text.tokenizer import has_words
from genepipe.errors import DataError
from genepipe.tagging.decoding.states import TokenSpans
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners.design import Design, build_design
from genepipe.tagging.learners.interface import Fitted, Problem
from genepipe.tagging.taggers import Taggers
from genepipe.tagging.weights import WeightTable

Mask = NDArray[np.bool_]  # over documents


def annotations(document: Document, layer: str) -> list[Mention]:
    return document.layers[layer].mentions if layer in document.layers else document.given


class Corpus:
    def __init__(self, documents: Sequence[Document], featurizer: Featurizer, keep_words: bool = False) -> None:
        """A `Batch` keeps the tokens that it has."""
        self.batch, self.featurizer = Batch.of(documents), featurizer
        self.documents = self.batch.records
        self.tokens = (
            self.batch.tokens if self.batch is documents else self.batch.cut(has_words if keep_words else None)
        )
        if not len(self.tokens):
            raise DataError("there is no text to train on")
        self.design, self.index = build_design(featurizer.features, self.columns(), self.tokens.sentence_bounds)
        self._last_part: tuple[bytes, Design] | None = None

    def columns(self) -> dict[str, Column]:
        return self.featurizer.given_columns(self.batch) | self.featurizer.columns(self.tokens)

    def of_tokens(self, documents: Mask) -> Mask:
        """Which tokens lie in these documents."""
        return np.repeat(documents, np.diff(self.tokens.document_bounds))

    def spans(self, types: Sequence[str], layer: str = GIVEN) -> TokenSpans:
        """The annotations as token spans. A document that lacks the `layer` gives its given ones."""
        return self.scored_spans(types, layer)[0]

    def scored_spans(self, types: Sequence[str], layer: str = GIVEN) -> tuple[TokenSpans, Floats]:
        """With the confidence of each, which is 1 unless a model gave it."""
        numbers, parts = {name: number for number, name in enumerate(types)}, [np.empty((0, 4))]
        for document, (origin, end) in zip(self.documents, pairwise(self.tokens.document_bounds.tolist()), strict=True):
            own = [
                (m.start, -m.end, (numbers[m.type], m.score or 1))
                for m in annotations(document, layer)
                if m.type in numbers
            ]
            if own and (rows := _spans.on_tokens(self.tokens.spans[origin:end], own)):
                parts.append(np.array([(origin + first, origin + after, *rest) for first, after, rest in rows]))
        table, bounds = np.concatenate(parts), self.tokens.sentence_bounds
        spans = table[:, :3].astype(np.int32)
        spans[:, 1] = np.minimum(spans[:, 1], bounds[bounds.searchsorted(spans[:, 0], side="right")])
        return spans, table[:, 3].astype(np.float32)

    def problem(self, spans: TokenSpans, types: Sequence[str], kept: Mask | None = None, **labelling: Any) -> Problem:
        """The task of learning `spans` from the `kept` documents. `labelling` are the other fields of Problem."""
        if kept is None or kept.all():
            return Problem(self.design, spans, list(types), **labelling)
        if self._last_part is None or self._last_part[0] != kept.tobytes():
            self._last_part = kept.tobytes(), self.design.sentences(self.of_sentences(kept))
        tokens = self.of_tokens(kept)
        own = spans[tokens[spans[:, 0]]]
        own[:, :2] -= np.cumsum(~tokens, dtype=np.int32)[own[:, :1]]
        return Problem(self._last_part[1], own, list(types), **labelling)

    def of_sentences(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each document's value, for each of its sentences."""
        return np.repeat(values, np.diff(self.tokens.document_sentences), axis=0)

    def start(self, base: Taggers) -> Fitted:
        """A model's only tagger, with its weights for this corpus's features."""
        return Fitted(
            base.weights.rows(self.index.keys, self.index.templates) / self.index.scales[:, None], base.decoders[0]
        )

    def taggers(
        self, members: Sequence[Fitted], *, quantize: bool = True, most: int | None = None, base: Taggers | None = None
    ) -> Taggers:
        """With no more than the `most` useful features, beside those of the `base` that training started from."""
        ordered = sorted(members, key=lambda member: member.decoder.backward)
        weights: Floats = np.hstack([member.weights for member in ordered], dtype=np.float32)
        index, count = self.index, len(self.featurizer.features.templates)
        old = base.weights.index.find(index.keys) >= 0 if base else np.zeros(len(weights), np.bool_)
        kept = slice(None) if most is None else np.lexsort([-self.usefulness(weights), ~old])[: most + old.sum()]
        keys, templates, scaled = index.keys[kept], index.templates[kept], weights[kept] * index.scales[kept, None]
        table = (
            base.weights.updated(keys, templates, scaled)
            if base
            else WeightTable.build(keys, templates, count, scaled, quantize)
        )
        return Taggers(self.featurizer, table, [member.decoder for member in ordered])

    def usefulness(self, weights: Floats) -> Floats:
        """About how much dropping each feature would disturb the scores of new text."""
        effect: Floats = np.square(weights).sum(axis=1) * np.sqrt(self.design.squared_totals()) * self.index.scales
        return effect
