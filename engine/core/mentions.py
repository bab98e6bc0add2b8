"""The mentions of a whole batch, in arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, Indices, Mention, _spans
from genepipe.core.columns import numbered

Value = TypeVar("Value")


class Concept(NamedTuple):
    """What a mention refers to. These are fields of `Mention`."""

    ids: tuple[str, ...] = ()
    symbol: str | None = None
    taxon: int | None = None
    family: bool = False
    gene: str | None = None

    def mention(self, type: str) -> Mention:
        """One with no text, to ask a format how it spells this concept."""
        return Mention(0, 0, "", type, **self._asdict())


NO_CONCEPT = Concept()


class MentionTable:
    """Rows bounds[d]:bounds[d + 1] are the mentions of texts[d]. `Mention` objects are made only by `objects`."""

    def __init__(
        self, texts: list[str], bounds: Indices, spans: Indices, type_names: list[str], scores: NDArray[np.float64]
    ) -> None:
        self.texts, self.bounds, self.type_names = texts, bounds, type_names
        self.spans = spans  # (rows, 3): start and end in the row's own text, and type
        self.scores = scores  # NaN for none
        self.concepts: Indices = np.zeros(len(spans), np.int32)  # places in `labels`
        self.labels = [NO_CONCEPT]
        self.id_scores = np.empty(len(spans))
        self.id_scores.fill(np.nan)
        self._names: list[str] | None = None
        self._objects: list[Mention] | None = None

    @classmethod
    def of(cls, texts: list[str], mentions: Sequence[Sequence[Mention]]) -> MentionTable:
        """A table over objects, a list for each text. They stay its objects, and get the concepts that it gets."""
        objects = [mention for own in mentions for mention in own]
        types = Column.of(mention.type for mention in objects)
        spans = np.array([[m.start for m in objects], [m.end for m in objects], types.codes], np.int32).T.copy()
        bounds = np.array([0, *accumulate(map(len, mentions))], np.int32)
        table = cls(texts, bounds, spans, types.values, np.array([m.score for m in objects], np.float64))
        table.labels, table.concepts = numbered(
            [Concept(tuple(m.ids), m.symbol, m.taxon, m.family, m.gene) for m in objects]
        )
        table.id_scores = np.array([m.id_score for m in objects], np.float64)
        table._objects = objects
        return table

    @property
    def names(self) -> list[str]:
        """The text of each mention."""
        if self._names is None:
            self._names = _spans.slices(self.texts, self.bounds, self.spans)
        return self._names

    def types(self) -> Iterator[str]:
        return map(self.type_names.__getitem__, self.spans[:, 2].tolist())

    def cells(self, field: str) -> Iterator[Any]:
        """One field of each row's concept."""
        return map([*map(attrgetter(field), self.labels)].__getitem__, self.concepts.tolist())

    def by_concept(self, describe: Callable[[str, Concept], Value]) -> Iterator[Value]:
        """Of each row's type and concept. `describe` should have a cache."""
        return map(describe, self.types(), map(self.labels.__getitem__, self.concepts.tolist()))

    @property
    def is_plain(self) -> bool:
        """Whether its arrays hold all that is known of its mentions."""
        return self._objects is None and self.labels == [NO_CONCEPT]

    def identify(
        self, rows: Indices, concepts: Indices, labels: Sequence[Concept], id_scores: NDArray[np.float64]
    ) -> None:
        """Give each of `rows` its concept, which is a place in `labels`."""
        self.concepts.put(rows, concepts + len(self.labels))
        self.id_scores.put(rows, id_scores)
        self.labels += labels
        if self._objects is not None:
            for row in rows.tolist():
                m, score = self._objects[row], float(self.id_scores[row])
                m.ids, m.symbol, m.taxon, m.family, m.gene = self.labels[self.concepts[row]]
                m.id_score = None if math.isnan(score) else score

    def rows_by(self, kinds: list[str]) -> dict[str, Indices]:
        """The rows of each kind that has any, in text order. `kinds` has one for each type."""
        rows, in_order = _spans.by_kind(self.spans, self.bounds, kinds)
        if in_order:
            return rows
        owners = self.bounds.searchsorted(np.arange(len(self.spans)), "right")
        return {kind: own[np.lexsort((self.spans[own, 0], owners[own]))] for kind, own in rows.items()}

    def only(self, types: Container[str] | None) -> MentionTable:
        """With the rows of these types alone; None is all."""
        if types is None or all(wanted := [name in types for name in self.type_names]):
            return self
        if self._objects is not None:
            return MentionTable.of(self.texts, [[m for m in own if m.type in types] for own in self.objects()])
        rows, bounds = _spans.of_types(self.spans, self.bounds, wanted)
        table = MentionTable(self.texts, bounds, self.spans.take(rows, axis=0), self.type_names, self.scores.take(rows))
        if len(self.labels) > 1:
            table.concepts, table.labels, table.id_scores = self.concepts[rows], self.labels, self.id_scores[rows]
        return table

    def replaced(self, mentions: Mapping[int, Sequence[Mention]]) -> MentionTable:
        """With other mentions, of its own types, for some texts. It is for a table that has no concepts yet."""
        spans, scores, counts, done = [], [], np.diff(self.bounds), 0
        for number, own in sorted(mentions.items()):
            rows = np.array([(m.start, m.end, self.type_names.index(m.type)) for m in own], np.int32).reshape(-1, 3)
            spans += [self.spans[done : self.bounds[number]], rows]
            scores += [self.scores[done : self.bounds[number]], np.array([m.score for m in own], np.float64)]
            counts[number], done = len(own), self.bounds[number + 1]
        spans, scores = [*spans, self.spans[done:]], [*scores, self.scores[done:]]
        bounds = np.append(0, counts.cumsum()).astype(np.int32)
        return MentionTable(self.texts, bounds, np.concatenate(spans), self.type_names, np.concatenate(scores))

    def objects_of(self, number: int) -> list[Mention]:
        """Those of one text, without concepts."""
        first, after = self.bounds[number : number + 2].tolist()
        rows = zip(
            self.spans[first:after].tolist(), self.names[first:after], self.scores[first:after].tolist(), strict=True
        )
        return [Mention(start, end, name, self.type_names[kind], score) for (start, end, kind), name, score in rows]

    def objects(self) -> list[list[Mention]]:
        if self._objects is None:
            self._objects = _spans.mentions(Mention, self)
        return [self._objects[first:after] for first, after in pairwise(self.bounds.tolist())]
