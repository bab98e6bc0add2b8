"""Label schemes: the states of a chain, which may follow which, and how they spell mentions.

Every chain runs left to right. A backward one has the states of the reversed sentence, with its moves transposed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Indices

TokenSpans = NDArray[np.int32]  # shape (n, 3): first token, token after the last, type
Tag = tuple[str, str]  # BIOES role, type

PLAIN = "plain"  # one free label for each token, such as a part of speech
FREE = "free"  # `bio` as CRF++ has it: any label may follow any other, and a stray I opens a mention
MOVES = "+moves"  # after a scheme's name: see MoveStates
MAX_MOVE_LABELS = 24  # a pass takes time in proportion to the fourth power of their number
_OUTSIDE = ("O", "")


def _bioes(previous: Tag, tag: Tag) -> str:
    return "-".join(tag) if tag[1] else "O"


def _bio(previous: Tag, tag: Tag) -> str:
    return _bioes(previous, ({"S": "B", "E": "I"}.get(tag[0], tag[0]), tag[1]))


# A scheme names a token's state, from its own tag and the one before it in the direction of reading.
SCHEMES: dict[str, Callable[[Tag, Tag], str]] = {
    "bio": _bio,
    FREE: _bio,
    "bioes": _bioes,
    # Every feature has a weight for each transition, as in MALLET.
    "pairs": lambda previous, tag: f"{_bio(_OUTSIDE, previous)}>{_bio(_OUTSIDE, tag)}",
    # BIOES, and a state of its own for the token after a mention: the asymmetry that makes direction matter.
    "edges": lambda previous, tag: "A" if tag == _OUTSIDE and previous != _OUTSIDE else _bioes(previous, tag),
}


@dataclass(frozen=True, eq=False)
class States:
    scheme: str
    backward: bool
    types: list[str]
    names: list[str]
    type_of: Indices  # (S,), −1 outside a mention
    allowed: NDArray[np.bool_]  # (S + 1, S + 1) from, to; S is the edge of the sentence
    joins: NDArray[np.bool_]  # (S + 1, S + 1) the moves that stay inside one mention
    state_of: Indices  # (tags, tags) by previous tag and tag

    @classmethod
    def of(cls, scheme: str, types: Sequence[str], backward: bool = False) -> States:
        if scheme.endswith(MOVES):
            return MoveStates.between(States.of(scheme.removesuffix(MOVES), types, backward))
        if scheme == PLAIN:
            count = len(types)
            free, own = np.ones((count + 1, count + 1), np.bool_), np.arange(count, dtype=np.int32)
            return cls(scheme, backward, list(types), list(types), own, free, ~free, own[None])
        tags = [_OUTSIDE, *((role, kind) for kind in types for role in "BIES")]
        following = [[b for b, tag in enumerate(tags) if _may_follow(previous, tag)] for previous in tags]
        numbers: dict[str, int] = {}
        state_of = np.zeros((len(tags), len(tags)), np.int32)
        for a, previous in enumerate(tags):
            for b in following[a]:
                state_of[a, b] = numbers.setdefault(SCHEMES[scheme](previous, tags[b]), len(numbers))
        edge = len(numbers)
        type_of = np.full(edge, -1, np.int32)
        allowed, joins = np.zeros((2, edge + 1, edge + 1), np.bool_)
        allowed[edge, state_of[0, following[0]]] = True
        for a, b in product(range(len(tags)), repeat=2):
            if b in following[a]:
                state, is_open = state_of[a, b], tags[b][0] in "BI"
                type_of[state] = (b - 1) // 4
                allowed[state, state_of[b, following[b]]] = True
                joins[state, state_of[b, following[b]]] |= is_open
                allowed[state, edge] |= not is_open
        allowed |= scheme == FREE
        if backward:
            allowed, joins = allowed.T.copy(), joins.T.copy()
        return cls(scheme, backward, list(types), list(numbers), type_of, allowed, joins, state_of)

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, spans: TokenSpans, bounds: Indices) -> Indices:
        """The state of each token, for spans that neither overlap nor cross the sentence `bounds`."""
        tags = np.zeros(bounds[-1], np.int32)
        if self.scheme == PLAIN:
            tags[spans[:, 0]] = spans[:, 2]
            return tags
        for first, after, kind in spans.tolist():
            begin, end = (after - 1, first) if self.backward else (first, after - 1)
            tags[first:after] = 4 * kind + 2
            tags[begin], tags[end] = 4 * kind + 1, 4 * kind + (3 if begin != end else 4)
        return self.state_of[neighbours(tags, bounds, 1 if self.backward else -1, 0), tags]

    def spans(self, path: Indices, bounds: Indices) -> TokenSpans:
        """The inverse of `encode`."""
        inside = self.type_of[path] >= 0
        firsts = np.flatnonzero(inside & ~self.joins[neighbours(path, bounds, -1, len(self)), path])
        lasts = np.flatnonzero(inside & ~self.joins[path, neighbours(path, bounds, 1, len(self))])
        return np.column_stack([firsts, lasts + 1, self.type_of[path[firsts]]]).astype(np.int32)


@dataclass(frozen=True, eq=False)
class MoveStates(States):
    """A state for each label with the one that was read before it, so that a token's features can score the move."""

    labels: States
    label_of: Indices  # (S + 1,), with the edge
    opens: NDArray[np.bool_]  # (S,): no label was read before

    @classmethod
    def between(cls, labels: States) -> MoveStates:
        if (edge := len(labels)) > MAX_MOVE_LABELS:
            raise ValueError(f"{edge} labels are past the limit of {MAX_MOVE_LABELS} for features of transitions")
        as_read = labels.allowed.T if labels.backward else labels.allowed
        before, own = as_read[:, :edge].nonzero()
        label_of = np.append(own, edge).astype(np.int32)
        allowed = np.column_stack([label_of[:, None] == before, as_read[label_of, edge]])
        allowed = allowed.T.copy() if labels.backward else allowed
        joins = labels.joins[np.ix_(label_of, label_of)] & allowed
        state_of = np.zeros((edge + 1, edge), np.int32)
        state_of[before, own] = np.arange(len(own))
        names = [labels.names[label] for label in own]
        scheme = labels.scheme + MOVES, labels.backward, labels.types
        return cls(*scheme, names, labels.type_of[own], allowed, joins, state_of, labels, label_of, before == edge)

    def encode(self, spans: TokenSpans, bounds: Indices) -> Indices:
        path = self.labels.encode(spans, bounds)
        return self.state_of[neighbours(path, bounds, 1 if self.backward else -1, len(self.labels)), path]


def _may_follow(previous: Tag, tag: Tag) -> bool:
    return tag[0] in "IE" and tag[1] == previous[1] if previous[0] in "BI" else tag[0] in "OBS"


def neighbours(values: Indices, bounds: Indices, offset: int, beyond: int) -> Indices:
    """Each token's neighbour at `offset`, or `beyond` where that is not in its sentence."""
    places = np.arange(len(values)) + offset
    sizes = np.diff(bounds)
    within = (places >= np.repeat(bounds[:-1], sizes)) & (places < np.repeat(bounds[1:], sizes))
    return np.where(within, values.take(places, mode="clip"), np.int32(beyond))
