"""The label histories of a tagger that decides token by token, and the chain whose states they are."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats, Indices
from genepipe.tagging.decoding.lattice import Chain
from genepipe.tagging.decoding.states import States, neighbours

MAX_DEPTH = 3
MAX_HISTORIES = 512  # decoding takes time in proportion to the square of their number
START = 0  # the history of a sentence's first token


class Histories:
    """A history is the label read last, then the types of the `depth` − 1 labels before it (−1 for none)."""

    def __init__(self, labels: States, depth: int) -> None:
        if not 1 <= depth <= MAX_DEPTH:
            raise ValueError(f"a history has 1 to {MAX_DEPTH} labels")
        self.labels, self.depth = labels, depth
        self.step = 1 if labels.backward else -1  # to the token that was read before
        edge, types = len(labels), [*labels.type_of.tolist(), -1]
        allowed = labels.allowed.T if labels.backward else labels.allowed
        self.members: list[tuple[int, ...]] = [(edge, *[-1] * (depth - 1))]
        numbers = {self.members[START]: START}
        rows = []
        for last, *older in self.members:  # grows as new histories are reached
            rows.append(np.full(edge, -1, np.int32))
            for label in np.flatnonzero(allowed[last, :edge]).tolist():
                history = (label, types[last], *older)[:depth]
                if history not in numbers:
                    numbers[history] = len(self.members)
                    self.members.append(history)
                rows[-1][label] = numbers[history]
            if len(self.members) > MAX_HISTORIES:
                raise ValueError(f"these labels have more than the limit of {MAX_HISTORIES} histories of {depth}")
        self.after: Indices = np.array(rows)  # (histories, labels): the next history, or −1 for an illegal label
        self.last: Indices = np.array([history[0] for history in self.members], np.int32)
        self.inside: NDArray[np.bool_] = np.array(types)[self.last] >= 0  # the last label is part of a mention
        self.may_end: NDArray[np.bool_] = allowed[self.last, edge]

    def __len__(self) -> int:
        return len(self.members)

    def before(self, path: Indices, bounds: Indices) -> Indices:
        """The history in which each label of `path` was chosen."""
        cells = [neighbours(path, bounds, self.step, len(self.labels))]
        types = self.labels.type_of[path]
        cells += [neighbours(types, bounds, self.step * back, -1) for back in range(2, self.depth + 1)]
        numbers = np.zeros(np.max(self.members, axis=0) + 2, np.int32)
        numbers[tuple(np.transpose(self.members))] = np.arange(len(self))
        return numbers[tuple(cells)]

    @cached_property
    def features(self) -> Indices:
        """(histories, depth): a feature for the last label, one for the last two together, and so on."""
        numbers: dict[tuple[int, ...], int] = {}
        lengths = range(1, self.depth + 1)
        return np.array([[numbers.setdefault(h[:n], len(numbers)) for n in lengths] for h in self.members], np.int32)

    def chain(self, weights: Floats) -> Chain:
        """State s is the history s + 1. `weights` (histories, labels) scores each label after each history."""
        labels, size = self.labels, len(self) - 1
        sources, chosen = np.nonzero(self.after >= 0)
        moves = (sources - 1) % len(self), self.after[sources, chosen] - 1
        transitions = np.zeros((size + 1, size + 1), np.float32)
        allowed = np.zeros(transitions.shape, np.bool_)
        transitions[moves], allowed[moves] = weights[sources, chosen], True
        allowed[:size, size] = self.may_end[1:]
        if labels.backward:
            transitions, allowed = transitions.T.copy(), allowed.T.copy()
        own = np.roll(self.last, -1)
        joins = labels.joins[np.ix_(own, own)] & allowed
        names = [labels.names[label] for label in own[:size]]
        type_of, cannot_encode = labels.type_of[own[:size]], np.empty((0, 0), np.int32)
        states = States(labels.scheme, labels.backward, labels.types, names, type_of, allowed, joins, cannot_encode)
        return Chain(states, transitions)
