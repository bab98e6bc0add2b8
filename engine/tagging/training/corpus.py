"""Annotated documents, featurized once for any number of learners, labellings and folds."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from genepipe.core import GIVEN, Column, Document, Floats, Mention, _spans
from genepipe.core.batch import Batch
from genepipe.core.text.tokenizer import has_words
from genepipe.errors import DataError
from genepipe.tagging.decoding.states import TokenSpans
from genepipe.tagging.features.featurizer import Featurizer, Resource
from genepipe.tagging.features.templates import Template
from genepipe.tagging.learners.design import FeatureIndex, build_design
from genepipe.tagging.learners.interface import Fitted, Problem
from genepipe.tagging.taggers import Taggers
from genepipe.tagging.weights import WeightTable

Mask = NDArray[np.bool_]  # over documents


def annotations(document: Document, layer: str) -> list[Mention]:
    return document.layers[layer].mentions if layer in document.layers else document.given


class Corpus:
    def __init__(self, documents: Sequence[Document], featurizer: Featurizer, keep_words: bool = False) -> None:
        """A `Batch` keeps the tokens that it has."""
        self.batch = batch = Batch.of(documents)
        self.documents, self.featurizer = batch.records, featurizer
        self.tokens = batch.tokens if batch is documents else batch.cut(has_words if keep_words else None)
        if not len(self.tokens):
            raise DataError("there is no text to train on")
        self.design, self.index = build_design(featurizer.features, self.columns(), self.tokens.sentence_bounds)

    def extended(
        self, templates: dict[Template, float], matrix: sparse.csr_array, index: FeatureIndex, *resources: Resource
    ) -> "Corpus":
        """`matrix` is tokens × new features, and `index` numbers their templates within the new `templates`."""
        more, features = copy.copy(self), self.featurizer.features
        joined = replace(features, templates=features.templates | templates)
        more.featurizer = Featurizer(joined, [*self.featurizer.resources, *resources])
        more.design = self.design.with_columns(matrix)
        (keys, numbers, scales), added = self.index, index.templates + np.int32(len(features.templates))
        more.index = FeatureIndex(
            np.append(keys, index.keys), np.append(numbers, added), np.append(scales, index.scales)
        )
        return more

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
            mentions = (mention for mention in annotations(document, layer) if mention.type in numbers)
            own = [(m.start, -m.end, (numbers[m.type], m.score or 1)) for m in mentions]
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
        tokens = self.of_tokens(kept)
        own = spans[tokens[spans[:, 0]]]
        own[:, :2] -= np.cumsum(~tokens, dtype=np.int32)[own[:, :1]]
        return Problem(self.design.sentences(self.of_sentences(kept)), own, list(types), **labelling)

    def of_sentences(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each document's value, for each of its sentences."""
        return np.repeat(values, np.diff(self.tokens.document_sentences), axis=0)

    def start(self, base: Taggers) -> Fitted:
        """A model's only tagger, with its weights for this corpus's features."""
        weights = base.weights.rows(self.index.keys, self.index.templates) / self.index.scales[:, None]
        return Fitted(weights, base.decoders[0])

    def taggers(
        self, members: Sequence[Fitted], *, quantize: bool = True, most: int | None = None, base: Taggers | None = None
    ) -> Taggers:
        """With no more than the `most` useful features, beside those of the `base` that training started from."""
        ordered = sorted(members, key=lambda member: member.decoder.backward)
        weights: Floats = np.hstack([member.weights for member in ordered], dtype=np.float32)
        index, count = self.index, len(self.featurizer.features.templates)
        kept = slice(None) if most is None else self.most_useful(ordered, most, base)
        keys, templates, scaled = index.keys[kept], index.templates[kept], weights[kept] * index.scales[kept, None]
        if base:
            table = base.weights.updated(keys, templates, scaled)
        else:
            table = WeightTable.build(keys, templates, count, scaled, quantize)
        return Taggers(self.featurizer, table, [member.decoder for member in ordered])

    def most_useful(self, members: Sequence[Fitted], most: int, base: Taggers | None = None) -> NDArray[np.intp]:
        """The features whose loss would disturb the scores of new text most, after all those of the `base`."""
        old = base.weights.index.find(self.index.keys) >= 0 if base else np.zeros(self.design.features, np.bool_)
        effects = (
            sum(member.effects() for member in members) * np.sqrt(self.design.squared_totals()) * self.index.scales
        )
        return np.lexsort([-effects, ~old])[: most + old.sum()]

    def only(self, features: NDArray[np.bool_]) -> "Corpus":
        fewer, (keys, templates, scales) = copy.copy(self), self.index
        fewer.design = self.design.only_columns(features)
        fewer.index = FeatureIndex(keys[features], templates[features], scales[features])
        return fewer
