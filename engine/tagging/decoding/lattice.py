"""Exact inference on a linear chain: Viterbi, n-best, marginals and span posteriors."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats, Indices
from genepipe.tagging.decoding import _lattice
from genepipe.tagging.decoding.states import States, TokenSpans

Doubles = NDArray[np.float64]
_LANES = 8
MAX_TRANSITION = 25  # beyond this, products of weights would leave the range of a float


class Chain:
    """States, and the scores (S + 1, S + 1) of the moves between them. Row and column S are the sentence's edge."""

    def __init__(self, states: States, transitions: Floats) -> None:
        if transitions.shape != states.allowed.shape or np.isnan(transitions).any():
            raise ValueError("the transitions do not fit the states")
        self.states = states
        bounded = np.clip(transitions, -MAX_TRANSITION, MAX_TRANSITION)
        self.transitions: Floats = np.where(states.allowed, bounded, -np.inf).astype(np.float32)

    @cached_property
    def tables(self) -> tuple[Floats, Floats]:
        """The weights and the type masks, laid out as lattice.h describes."""
        size, states = len(self.states), self.states
        step = np.exp(self.transitions.astype(np.float64))
        cut = step * ~states.joins
        weights = np.stack([step, step.T, step * states.joins, cut, cut.T])[:, :, :size]
        kinds = states.type_of
        members = np.vstack([kinds == np.arange(len(states.types))[:, None], kinds >= 0, np.ones(size)])
        padding = -size % _LANES
        return (
            np.pad(weights, ((0, 0), (0, 0), (0, padding))).astype(np.float32, order="C"),
            np.pad(members, ((0, 0), (0, padding))).astype(np.float32, order="C"),
        )


class Expectations(NamedTuple):
    totals: Doubles  # for each sentence: log Z, less the gold path's emissions if it was given
    transitions: Doubles  # (S + 1, S + 1) expected counts
    marginals: Floats  # (tokens, S)


@dataclass(frozen=True)
class Lattice:
    chain: Chain
    emissions: Floats  # (tokens, S); may be a slice of wider rows
    bounds: Indices  # each sentence's first token, then the end

    def __post_init__(self) -> None:
        tokens, size = self.emissions.shape
        bounds = self.bounds
        if size != len(self.chain.states) or (size > 1 and tokens and self.emissions.strides[1] != 4):
            raise ValueError("the emissions do not fit the states")
        if bounds.item(0) < 0 or bounds.item(-1) > tokens or np.count_nonzero(bounds[1:] < bounds[:-1]):
            raise ValueError("the sentences do not fit the emissions")

    def viterbi(self) -> Indices:
        return _lattice.viterbi(self.chain.transitions.astype(np.float64, order="C"), self.emissions, self.bounds)

    def nbest(self, count: int) -> tuple[Indices, Doubles]:
        """The best paths (count, tokens) and their costs −log p (count, sentences); inf where there are fewer."""
        paths, scores = _lattice.best_paths(self.chain.transitions, self.emissions, self.bounds, count)
        return paths, np.maximum(self.expectations().totals - scores, 0)

    def expectations(self, gold: Indices | None = None, out: Floats | None = None) -> Expectations:
        """`out` receives the marginals, in the rows of this lattice's sentences only."""
        marginals = np.zeros(self.emissions.shape, np.float32) if out is None else out
        if marginals.shape != self.emissions.shape or (gold is not None and len(gold) != len(marginals)):
            raise ValueError("the arrays do not fit the emissions")
        totals, counts = _lattice.expectations(*self.chain.tables, self.emissions, self.bounds, gold, marginals)
        return Expectations(totals, counts, marginals)

    def span_posteriors(self, floor: float) -> tuple[TokenSpans, Floats]:
        """Every span whose posterior reaches `floor`, in order of start."""
        return with_posteriors(_lattice.spans(*self.chain.tables, self.emissions, self.bounds, floor))


def with_posteriors(rows: Indices) -> tuple[TokenSpans, Floats]:
    """A kernel gives each span with the bits of its posterior."""
    return rows[:, :3], rows[:, 3].view(np.float32)
