"""The candidate spans of a whole batch in arrays, with each tagger's posterior for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from genepipe.decoding.lattice import Floats
from genepipe.decoding.states import TokenSpans
from genepipe.errors import DataError
from genepipe.merging import _selection
from genepipe.records import Candidates, Column, Layer, Mention, as_spans
from genepipe.text.tokenizer import Indices, TokenBatch

Longs = NDArray[np.int64]
SCORE_DIGITS = 4


def text_origins(texts: Sequence[str]) -> Longs:
    """Where each text starts if they are laid end to end with a gap, and where they end."""
    return np.cumsum([0, *(len(text) + 1 for text in texts)], dtype=np.int64)


@dataclass(frozen=True, eq=False)
class CandidateTable:
    """Offsets count from the start of the batch. After `join`, rows are in order of start, end and type."""

    texts: list[str]
    origins: Longs
    starts: Longs
    ends: Longs
    types: Indices
    type_names: list[str]  # sorted
    posteriors: Floats  # (spans, taggers)

    @classmethod
    def of_layers(cls, texts: list[str], layers: Sequence[Layer]) -> CandidateTable:
        """One layer for each text. A layer with no candidates offers its mentions."""
        parts = [layer.candidates or _as_candidates(layer.mentions) for layer in layers]
        widths = {part.posteriors.shape[1] for part in parts if len(part.types)} or {parts[0].posteriors.shape[1]}
        if len(widths) > 1:
            raise DataError("the documents were tagged by different models; merge each model's output by itself")
        origins = text_origins(texts)
        spans = np.concatenate([part.spans for part in parts]).astype(np.int64)
        spans += np.repeat(origins[:-1], [len(part.types) for part in parts])[:, None]
        names, codes = Column.of(name for part in parts for name in part.types)
        ordered = sorted(names)
        types = np.array([ordered.index(name) for name in names], np.int32)[codes]
        width = widths.pop()
        posteriors = np.concatenate([part.posteriors.reshape(len(part.types), width) for part in parts])
        return cls(texts, origins, spans[:, 0].copy(), spans[:, 1].copy(), types, ordered, posteriors)

    @classmethod
    def join(cls, tables: Sequence[CandidateTable]) -> CandidateTable:
        """All spans of `tables`, with their taggers side by side. A tagger that lacks a span gives it 0."""
        names = sorted({name for table in tables for name in table.type_names})
        starts, ends = np.concatenate([t.starts for t in tables]), np.concatenate([t.ends for t in tables])
        types = np.concatenate([np.searchsorted(names, t.type_names).astype(np.int32)[t.types] for t in tables])
        lengths = ends - starts
        keys = (starts * (int(lengths.max(initial=0)) + 1) + lengths) * len(names) + types
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        posteriors = np.zeros((len(firsts), sum(table.posteriors.shape[1] for table in tables)), np.float32)
        row = column = 0
        for table in tables:
            height, width = table.posteriors.shape
            posteriors[rows[row : row + height], column : column + width] = table.posteriors
            row, column = row + height, column + width
        return cls(tables[0].texts, tables[0].origins, starts[firsts], ends[firsts], types[firsts], names, posteriors)

    def __len__(self) -> int:
        return len(self.starts)

    def text_bounds(self) -> Indices:
        """Where each text's rows begin, and where they end."""
        return self.starts.searchsorted(self.origins).astype(np.int32)

    def average(self) -> Floats:
        mean: Floats = self.posteriors.sum(axis=1) / np.float32(max(self.posteriors.shape[1], 1))
        return mean

    def choose(self, scores: Floats, threshold: float, ranks: Floats | None = None) -> Longs:
        """The rows whose score reaches `threshold`, in text order. Of rows that overlap, the best by `ranks` stays."""
        passing = np.flatnonzero(scores >= threshold)
        order = passing[np.argsort(-(scores if ranks is None else ranks)[passing], kind="stable")]
        return _selection.without_overlaps(self.starts, self.ends, order, int(self.origins[-1]))

    def mentions(self, rows: Longs, scores: Floats) -> list[list[Mention]]:
        """For each text, the mentions that `rows` stand for."""
        starts, ends, bounds = self._local(rows)
        names = self.type_names
        confidences = scores[rows].astype(np.float64).round(SCORE_DIGITS).tolist()
        fields = list(zip(starts.tolist(), ends.tolist(), self.types[rows].tolist(), confidences, strict=True))
        return [
            [
                Mention(start, end, text[start:end], names[kind], score)
                for start, end, kind, score in fields[first:after]
            ]
            for text, (first, after) in zip(self.texts, pairwise(bounds), strict=True)
        ]

    def by_text(self) -> list[Candidates]:
        starts, ends, bounds = self._local(np.arange(len(self)))
        spans, types = as_spans(np.column_stack([starts, ends])), Column(self.type_names, self.types).cells()
        return [Candidates(spans[a:b], types[a:b], self.posteriors[a:b]) for a, b in pairwise(bounds)]

    def _local(self, rows: Longs) -> tuple[Longs, Longs, list[int]]:
        """The offsets of `rows` in their own texts, and where each text's rows begin."""
        starts = self.starts[rows]
        bounds = starts.searchsorted(self.origins)
        shifts = np.repeat(self.origins[:-1], np.diff(bounds))
        return starts - shifts, self.ends[rows] - shifts, bounds.tolist()


class Placer:
    """Converts between spans of tokens and the rows of a candidate table."""

    def __init__(self, batch: TokenBatch) -> None:
        self.batch, self._origins = batch, text_origins(batch.texts)
        self._starts = np.repeat(self._origins[:-1], np.diff(batch.document_bounds))
        self._starts += batch.spans[:, 0]

    def table(self, spans: TokenSpans, names: list[str], posteriors: Floats) -> CandidateTable:
        lasts = spans[:, 1] - 1
        offsets = self.batch.spans.take(lasts, axis=0)
        starts, ends = self._starts.take(spans[:, 0]), self._starts.take(lasts) + (offsets[:, 1] - offsets[:, 0])
        columns = posteriors[:, None] if posteriors.ndim == 1 else posteriors
        return CandidateTable(self.batch.texts, self._origins, starts, ends, spans[:, 2], names, columns)

    def tokens_from(self, offsets: Longs) -> Indices:
        """The first token that starts at or after each offset."""
        return self._starts.searchsorted(offsets).astype(np.int32)

    def token_spans(self, table: CandidateTable) -> TokenSpans:
        firsts, afters = self.tokens_from(table.starts), self.tokens_from(table.ends)
        if (firsts >= afters).any():
            raise DataError("a candidate does not lie on the tokens; do not tokenize again between tagging and merge")
        return np.column_stack([firsts, afters, table.types])


def _as_candidates(mentions: list[Mention]) -> Candidates:
    scores = np.array([1.0 if mention.score is None else mention.score for mention in mentions], np.float32)
    return Candidates(as_spans([(m.start, m.end) for m in mentions]), [m.type for m in mentions], scores[:, None])
