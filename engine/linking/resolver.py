"""Giving the mentions of one type their ids from one index."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats, Indices
from genepipe.core.batch import Batch
from genepipe.core.candidates import SCORE_DIGITS
from genepipe.core.mentions import NO_CONCEPT, Concept, MentionTable
from genepipe.core.text.normalize import normalize_all
from genepipe.entities import composites
from genepipe.entities.gene import GENE, rewriting
from genepipe.entities.organisms import species_of
from genepipe.linking._lookup import is_known
from genepipe.linking._organisms import Organisms
from genepipe.linking._ranking import Ranking, accepted
from genepipe.linking.index import Index
from genepipe.linking.networks import MEANING
from genepipe.linking.organisms import OrganismChoices

# A gene's id may be that of the wrong member of the right family, or of the wrong species, as often as the threshold
# allows. That the name means none of that family must be unlikely, whatever the threshold.
LEAST_RELATED = 0.55
_KEPT_NAMES, _KEPT_PARTS, _KEPT_CONCEPTS = 1 << 15, 1 << 12, 1 << 14
_LONGEST_NAME = 200
_PLAIN_WORD = re.compile("[A-Za-z]+")


class Parts(NamedTuple):
    """A row for each name that the mentions hold."""

    owners: Indices  # a place among the mentions
    concepts: Indices  # −1 for none
    scores: Floats
    families: NDArray[np.uint8]


class Links(NamedTuple):
    """A row for each mention that has been given an id."""

    rows: Indices
    concepts: Indices  # places in `labels`
    labels: list[Concept]
    scores: NDArray[np.float64]


class Resolver:
    """`species` are those that the user allows. Threads may share one."""

    def __init__(self, index: Index, species: Sequence[tuple[int, ...]] = ()) -> None:
        self.index, self._words = index, index.organism_words
        self.species = {species_of(taxon) for taxa in species for taxon in taxa}
        self._choices = OrganismChoices(index, self._words, species) if self._words else None
        self.read = lru_cache(_KEPT_NAMES)(self._readings)
        self._is_known = lru_cache(_KEPT_PARTS)(lambda name: is_known(index.lookup.read(name, False)))
        self._label = lru_cache(_KEPT_CONCEPTS)(self._concept)

    def names_in(self, mention: str) -> list[str]:
        """Of a mention that the index does not have as it is."""
        split = rewriting.names_in if self.index.type == GENE else composites.listed
        return split(normalize_all([mention])[0], self._is_known)

    def _readings(self, mention: str) -> tuple[bytes, ...]:
        whole = self.index.lookup.read(mention)
        is_plain = (is_known(whole, self.index.type == GENE) and "/" not in mention) or _PLAIN_WORD.fullmatch(mention)
        if is_plain or len(mention) > _LONGEST_NAME or (is_known(whole) and self.index.type != GENE):
            return (whole,)
        names = self.names_in(mention)
        return (whole,) if names == [mention] else tuple(map(self.index.lookup.read, names))

    def _concept(self, code: int | tuple[int, ...]) -> Concept:
        if isinstance(code, tuple):
            return _joined([*map(self._label, code)])
        concept = self.index.concept(code >> 1)
        return concept._replace(family=True) if code & 1 else concept

    def parts(self, batch: Batch, table: MentionTable, rows: Indices, trace: list[Any] | None = None) -> Parts:
        """`rows` are in text order. `trace` gets each choice, as _choices.pxd records it."""
        organisms = Organisms(self._words, batch.tokens, self._choices, trace) if self._words else None
        ranking = Ranking(
            self.index.weights[MEANING], organisms, self.index.spelling.initials, LEAST_RELATED * bool(organisms), trace
        )
        return Parts(*ranking.link(table, rows, batch.abbreviations, self.read))

    def link(self, batch: Batch, table: MentionTable, rows: Indices, threshold: float | None) -> Links:
        least = self.index.threshold if threshold is None else threshold
        linked, places, meanings, scores = accepted(self.parts(batch, table, rows), rows, least, SCORE_DIGITS)
        return Links(linked, places, [*map(self._label, meanings)] or [NO_CONCEPT], scores)


def _joined(parts: Sequence[Concept]) -> Concept:
    symbols = {part.ids[0]: part.symbol or "" for part in parts}
    return parts[0]._replace(ids=tuple(symbols), symbol=",".join(symbols.values()), family=any(p.family for p in parts))
