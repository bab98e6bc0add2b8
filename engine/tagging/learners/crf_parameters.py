"""A CRF's parameters as one vector: the weights of each block of features, and then the transitions."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from genepipe.core import Floats
from genepipe.tagging.decoding.decoder import CrfDecoder
from genepipe.tagging.decoding.states import MoveStates, States
from genepipe.tagging.learners.columns import only_columns
from genepipe.tagging.learners.design import Design, as_csr
from genepipe.tagging.learners.interface import Fitted


class Block(NamedTuple):
    design: Design
    spread: sparse.csr_array  # from its features to those of the whole design
    width: int  # how many weights a feature has
    ties: Floats | None  # (states, width): the weight that scores each state. None gives each state its own


class CrfParameters:
    """Features of labels are one block. With `MoveStates`, those of moves are another.

    `merge` makes equal features one, which keeps the optimum only under an L2 penalty.
    """

    def __init__(self, design: Design, states: States, threads: int = 1, merge: bool = True) -> None:
        self.states, self.bounds, self.threads = states, design.bounds, threads
        everything = sparse.eye_array(design.features, dtype=np.float32, format="csr")

        def block(own: Design, spread: sparse.csr_array, ties: Floats | None) -> Block:
            own, spread = (own.merged[0], spread @ own.merged[1]) if merge else (own, spread)
            return Block(own, spread, len(states) if ties is None else ties.shape[1], ties)

        own = np.eye(len(states) + 1, dtype=np.float32)
        if isinstance(states, MoveStates):
            assert design.on_moves is not None
            self.ties = np.eye(len(states.labels) + 1, dtype=np.float32)[states.label_of]  # (S + 1, labels + 1)
            parts = (~design.on_moves, self.ties[:-1, :-1]), (design.on_moves, own[:-1, :-1][:, ~states.opens])
            self.blocks = [
                block(only_columns(design, kept), everything[:, kept], ties) for kept, ties in parts if kept.any()
            ]
        else:
            self.ties, self.blocks = own, [block(design, everything, None)]
        self.size = sum(own.design.features * own.width for own in self.blocks) + self.ties.shape[1] ** 2

    def _weights(self, parameters: Floats) -> Iterator[tuple[Block, Floats]]:
        first = 0
        for block in self.blocks:
            after = first + block.design.features * block.width
            yield block, parameters[first:after].reshape(-1, block.width)
            first = after

    def transitions(self, parameters: Floats) -> Floats:
        """Between the states."""
        size = self.ties.shape[1]
        return self.ties @ parameters[-size * size :].reshape(size, size) @ self.ties.T

    def scores(self, parameters: Floats) -> Floats:
        """(tokens, states)"""
        first, *others = (
            _of_states(block, block.design.scores(weights, self.threads))
            for block, weights in self._weights(parameters)
        )
        return sum(others, first)

    def joined(self, of_block: Callable[[Block], NDArray[Any]], transitions: NDArray[Any] | float) -> Floats:
        """A vector like the parameters. Each part is broadcast to its shape."""
        parts = [np.broadcast_to(of_block(own), (own.design.features, own.width)) for own in self.blocks]
        parts.append(np.broadcast_to(transitions, (self.ties.shape[1],) * 2))
        return np.concatenate(parts, axis=None, dtype=np.float32)

    def totals(self, per_token: Floats, moves: NDArray[Any] | float) -> Floats:
        """The transpose of `scores`."""
        return self.joined(
            lambda own: own.design.totals(per_token if own.ties is None else per_token @ own.ties, self.threads), moves
        )

    def below_zero(self) -> CrfParameters | None:
        """With the sizes of the features' negative values alone, if there are any. Only word vectors have them."""
        other = copy.copy(self)
        other.blocks = []
        for block in self.blocks:
            negative = as_csr(-block.design.row_features.minimum(0))
            nothing = as_csr(sparse.csr_array(block.design.token_features.shape))
            other.blocks.append(block._replace(design=Design(block.design.token_rows, negative, nothing, self.bounds)))
        return other if any(block.design.row_features.nnz for block in other.blocks) else None

    def fitted(self, parameters: Floats) -> Fitted:
        first, *others = (block.spread @ _of_states(block, weights) for block, weights in self._weights(parameters))
        return Fitted(sum(others, first), CrfDecoder.of(self.states, self.transitions(parameters)))


def _of_states(block: Block, values: Floats) -> Floats:
    return values if block.ties is None else values @ block.ties.T
