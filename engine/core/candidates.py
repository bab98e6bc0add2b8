"""The candidate spans of a whole batch in arrays, with each tagger's posterior for each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Candidates, Floats, Indices, Spans, _spans
from genepipe.core.mentions import MentionTable
from genepipe.core.text.tokenizer import Tokens
from genepipe.errors import DataError

SCORE_DIGITS = 4
UNSHOWN = "~"  # before the type of a candidate that competes for its span, but was not asked for


class CandidateTable(NamedTuple):
    """Spans count tokens if `tokens` is given, and else characters; in both cases from the start of the tokens.

    Rows are in order of start, and after `join` in order of end and type too.
    """

    texts: list[str]
    origins: Indices  # where each text starts, then where they end
    tokens: Spans | None
    spans: NDArray[np.int32]  # (spans, 3): start, end, type
    type_names: list[str]
    posteriors: Floats  # (spans, taggers)

    @classmethod
    def of_tokens(cls, tokens: Tokens, spans: Indices, names: list[str], posteriors: Floats) -> CandidateTable:
        """One tagger's spans, which are in order of start."""
        return cls(tokens.texts, tokens.document_bounds, tokens.spans, spans.copy(), names, posteriors[:, None].copy())

    @classmethod
    def join(cls, tables: Sequence[CandidateTable]) -> CandidateTable:
        """All spans of `tables`, with their taggers side by side. A tagger that lacks a span gives it 0."""
        names = sorted({name for table in tables for name in table.type_names})
        spans, posteriors = _spans.join([t.spans_typed_as(names) for t in tables], [t.posteriors for t in tables])
        return cls(*tables[0][:3], spans, names, posteriors)

    def renamed(self, type_names: list[str]) -> CandidateTable:
        return CandidateTable(self.texts, self.origins, self.tokens, self.spans, type_names, self.posteriors)

    def spans_typed_as(self, names: list[str]) -> NDArray[np.int32]:
        """The spans, with their types numbered by `names`."""
        if names == self.type_names:
            return self.spans
        numbers = np.array([names.index(name) for name in self.type_names], np.int32)
        return np.column_stack([self.spans[:, :2], numbers[self.spans[:, 2]]])

    def in_tokens(self, tokens: Tokens) -> CandidateTable:
        """This table as one that counts the tokens of the same texts."""
        if self.tokens is not None:
            return self
        spans = _spans.in_tokens(self.spans, self.origins, tokens.spans, tokens.document_bounds)
        if (spans[:, 0] >= spans[:, 1]).any():
            raise DataError("a candidate does not lie on the tokens; do not tokenize again between tagging and merge")
        return self._replace(origins=tokens.document_bounds, tokens=tokens.spans, spans=spans)

    def owners(self) -> NDArray[np.int64]:
        """The text that each row is in."""
        return self.origins.searchsorted(self.spans[:, 0], side="right") - 1

    def average(self) -> Floats:
        return self.posteriors.ravel() if self.posteriors.shape[1] == 1 else _spans.average(self.posteriors)

    def choose(self, scores: Floats, threshold: float | Mapping[str, float], ranks: Floats | None = None) -> Indices:
        """The rows whose score reaches `threshold`, in text order. Of rows that overlap, the best by `ranks` stays."""
        names = self.type_names
        least = [threshold] * len(names) if isinstance(threshold, float | int) else [*map(threshold.__getitem__, names)]
        return _spans.choose(self.spans, scores, scores if ranks is None else ranks, least, self.origins.item(-1))

    def mentions(self, rows: Indices, scores: Floats) -> MentionTable:
        spans, bounds = _spans.in_own_texts(self.spans.take(rows, axis=0), self.origins, self.tokens)
        return MentionTable(self.texts, bounds, spans, self.type_names, _spans.rounded(scores, rows, SCORE_DIGITS))

    def best(self, threshold: float | Mapping[str, float]) -> MentionTable:
        """By the mean of the posteriors."""
        scores = self.average()
        return self.mentions(self.choose(scores, threshold), scores)

    def in_characters(self) -> tuple[Candidates, list[int]]:
        """Each span in its own text, and where each text's spans begin."""
        spans, bounds = _spans.in_own_texts(self.spans, self.origins, self.tokens)
        return Candidates(
            spans[:, :2].copy(), np.array(self.type_names, object).take(spans[:, 2]).tolist(), self.posteriors
        ), bounds.tolist()

    def by_text(self) -> list[Candidates]:
        found, bounds = self.in_characters()
        return [Candidates(found.spans[a:b], found.types[a:b], found.posteriors[a:b]) for a, b in pairwise(bounds)]
