"""Annotated documents, featurized once for any number of learners, labellings and folds."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Document, Mention
from genepipe.core.labels import token_spans
from genepipe.core.text.tokenizer import gather, tokenize
from genepipe.errors import DataError
from genepipe.tagging.decoding.lattice import Floats
from genepipe.tagging.decoding.states import TokenSpans
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners.design import Design, build_design
from genepipe.tagging.learners.interface import Fitted, Problem
from genepipe.tagging.model import Policy, TaggerModel
from genepipe.tagging.weights import WeightTable

Mask = NDArray[np.bool_]  # over documents


class Corpus:
    def __init__(self, documents: Iterable[Document], featurizer: Featurizer, keep_words: bool = False) -> None:
        self.documents = [copy.copy(document) for document in documents]
        self.featurizer, self.keep_words = featurizer, keep_words
        tokenize(self.documents, keep_words)
        self.batch = gather(self.documents)
        if not len(self.batch):
            raise DataError("there is no text to train on")
        columns = featurizer.given_columns(self.documents) | featurizer.columns(self.batch)
        self.design, self.index = build_design(featurizer.features, columns, self.batch.sentence_bounds)
        self._last_part: tuple[bytes, Design] | None = None

    def spans(self, types: Sequence[str], mentions: Iterable[Iterable[Mention]] | None = None) -> TokenSpans:
        """The given annotations as token spans, or else `mentions`, a list for each document."""
        numbers = {name: number for number, name in enumerate(types)}
        lists = (document.given for document in self.documents) if mentions is None else mentions
        rows = [
            (origin + first, origin + after, numbers[kind])
            for document, origin, own in zip(self.documents, self.batch.document_bounds.tolist(), lists, strict=False)
            if own and document.tokens is not None
            for first, after, kind in token_spans(document.tokens, (m for m in own if m.type in numbers))
        ]
        spans, bounds = np.array(rows, np.int32).reshape(-1, 3), self.batch.sentence_bounds
        spans[:, 1] = np.minimum(spans[:, 1], bounds[bounds.searchsorted(spans[:, 0], side="right")])
        return spans

    def problem(self, spans: TokenSpans, types: Sequence[str], kept: Mask | None = None, **labelling: Any) -> Problem:
        """The task of learning `spans` from the `kept` documents. `labelling` are the other fields of Problem."""
        if kept is None or kept.all():
            return Problem(self.design, spans, list(types), **labelling)
        if self._last_part is None or self._last_part[0] != kept.tobytes():
            self._last_part = (
                kept.tobytes(),
                self.design.sentences(np.repeat(kept, np.diff(self.batch.document_sentences))),
            )
        tokens = np.repeat(kept, np.diff(self.batch.document_bounds))
        own = spans[tokens[spans[:, 0]]]
        own[:, :2] -= np.cumsum(~tokens, dtype=np.int32)[own[:, :1]]
        return Problem(self._last_part[1], own, list(types), **labelling)

    def model(
        self, members: Sequence[Fitted], policy: Policy, *, quantize: bool = True, most: int | None = None
    ) -> TaggerModel:
        """A model of `members`, with no more than the `most` useful features."""
        ordered = sorted(members, key=lambda member: member.decoder.backward)
        weights: Floats = np.hstack([member.weights for member in ordered], dtype=np.float32)
        kept = slice(None) if most is None else np.argsort(-self.usefulness(weights), kind="stable")[:most]
        index, count = self.index, len(self.featurizer.features.templates)
        scaled = weights[kept] * index.scales[kept, None]
        table = WeightTable.build(index.keys[kept], index.templates[kept], count, scaled, quantize)
        return TaggerModel(self.featurizer, table, [member.decoder for member in ordered], policy)

    def usefulness(self, weights: Floats) -> Floats:
        """About how much dropping each feature would disturb the scores of new text."""
        effect: Floats = np.square(weights).sum(axis=1) * np.sqrt(self.design.squared_totals()) * self.index.scales
        return effect
