"""The negative log-likelihood of a linear-chain CRF and its gradient, over parameters that are one vector."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from genepipe.core import Floats
from genepipe.tagging.decoding.decoder import CrfDecoder
from genepipe.tagging.decoding.lattice import Chain, Lattice
from genepipe.tagging.decoding.states import MoveStates, States, neighbours
from genepipe.tagging.learners._algebra import add_scaled, dot
from genepipe.tagging.learners.design import Design
from genepipe.tagging.learners.interface import Fitted, Options, Problem
from genepipe.tagging.learners.threads import over_pieces


class Block(NamedTuple):
    design: Design
    spread: sparse.csr_array  # from its features to those of the whole design
    width: int  # how many weights a feature has
    ties: Floats | None  # (states, width): the weight that scores each state. None gives each state its own


class CrfParameters:
    """The weights of the features of labels, with `MoveStates` those of moves, and then the transitions.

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
            self.ties = np.eye(len(states.labels) + 1, dtype=np.float32)[states.label_of]  # (S + 1, labels + 1)
            parts = (~design.on_moves, self.ties[:-1, :-1]), (design.on_moves, own[:-1, :-1][:, ~states.opens])
            self.blocks = [
                block(design.only_columns(kept), everything[:, kept], ties) for kept, ties in parts if kept.any()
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
        other.blocks = [
            own._replace(design=own.design.only_rows(-own.design.row_features.minimum(0))) for own in self.blocks
        ]
        return other if any(block.design.row_features.nnz for block in other.blocks) else None

    def fitted(self, parameters: Floats) -> Fitted:
        first, *others = (block.spread @ _of_states(block, weights) for block, weights in self._weights(parameters))
        return Fitted(sum(others, first), CrfDecoder.of(self.states, self.transitions(parameters)))


def _of_states(block: Block, values: Floats) -> Floats:
    return values if block.ties is None else values @ block.ties.T


class Evaluation(NamedTuple):
    point: Floats
    loss: float
    gradient: Floats
    residuals: Floats  # (tokens, states): expected − observed


class CrfObjective:
    """A `margin` makes every wrong state score that much higher in training (softmax-margin; Gimpel and Smith 2010)."""

    def __init__(self, problem: Problem, options: Options) -> None:
        # Reversed BIOES is BIOES, so a backward model needs another scheme to be another model.
        states = problem.states("edges" if problem.backward else "bioes")
        self.layout = layout = CrfParameters(problem.design, states, problem.threads, merge=not options.l1)
        self.l2, self.margin = options.penalty, options.own.get("margin", 0)
        edge, bounds = len(states), layout.bounds
        self.gold = states.encode(problem.spans, bounds)
        self._gold_cells = np.arange(len(self.gold)) * edge + self.gold
        self._gold_moves = np.zeros((edge + 1, edge + 1))
        np.add.at(self._gold_moves, (neighbours(self.gold, bounds, -1, edge), self.gold), 1)
        self._gold_moves[:edge, edge] = np.bincount(self.gold[bounds[1:][np.diff(bounds) > 0] - 1], minlength=edge)
        self.gold_transitions = layout.ties.T @ self._gold_moves @ layout.ties

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        return self.evaluate(parameters)[1:3]

    def evaluate(self, parameters: Floats) -> Evaluation:
        """loss = Σ (log Z − gold score) + l2·‖θ‖², and gradient = expected − observed + 2·l2·θ"""
        layout, bounds = self.layout, self.layout.bounds
        chain, scores = Chain(layout.states, layout.transitions(parameters)), layout.scores(parameters)
        if self.margin:
            scores.ravel()[self._gold_cells] -= self.margin
        residuals = np.empty_like(scores)
        pieces = over_pieces(
            bounds,
            layout.threads,
            lambda first, after: Lattice(chain, scores, bounds[first : after + 1]).expectations(self.gold, residuals),
        )
        residuals.ravel()[self._gold_cells] -= 1
        seen = self._gold_moves > 0
        loss = sum(piece.totals.sum() for piece in pieces) - self._gold_moves[seen] @ chain.transitions[seen]
        moves = sum(piece.transitions for piece in pieces) - self._gold_moves
        gradient = layout.totals(residuals, layout.ties.T @ moves @ layout.ties)
        add_scaled(gradient, 2 * self.l2, parameters)
        return Evaluation(parameters, float(loss) + self.l2 * dot(parameters, parameters), gradient, residuals)
