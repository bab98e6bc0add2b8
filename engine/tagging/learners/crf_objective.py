"""The negative log-likelihood of a linear-chain CRF, and its gradient."""

from typing import NamedTuple

import numpy as np

from genepipe.core import Floats
from genepipe.tagging.decoding.lattice import Chain, Doubles, Lattice
from genepipe.tagging.decoding.states import TokenSpans, neighbours
from genepipe.tagging.learners._algebra import add_scaled, dot
from genepipe.tagging.learners.crf_parameters import CrfParameters
from genepipe.tagging.learners.threads import over_pieces


class Errors(NamedTuple):
    loss: float  # Σ (log Z − gold score)
    residuals: Floats  # (tokens, states): expected − observed
    moves: Doubles  # the same for the transitions


class CrfObjective:
    """A `margin` makes every wrong state score that much higher in training (softmax-margin; Gimpel and Smith 2010)."""

    def __init__(self, layout: CrfParameters, spans: TokenSpans, l2: float, margin: float = 0.0) -> None:
        self.layout, self.l2, self.margin = layout, l2, margin
        edge, bounds = len(layout.states), layout.bounds
        self.gold = layout.states.encode(spans, bounds)
        self._gold_cells = np.arange(len(self.gold)) * edge + self.gold
        self._gold_moves = np.zeros((edge + 1, edge + 1))
        np.add.at(self._gold_moves, (neighbours(self.gold, bounds, -1, edge), self.gold), 1)
        self._gold_moves[:edge, edge] = np.bincount(self.gold[bounds[1:][np.diff(bounds) > 0] - 1], minlength=edge)
        self.gold_transitions = layout.ties.T @ self._gold_moves @ layout.ties

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        return self.penalised(parameters, self.errors(parameters))

    def errors(self, parameters: Floats) -> Errors:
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
        return Errors(float(loss), residuals, layout.ties.T @ moves @ layout.ties)

    def penalised(self, parameters: Floats, errors: Errors) -> tuple[float, Floats]:
        """loss + l2·‖θ‖², and gradient = expected − observed + 2·l2·θ"""
        gradient = self.layout.totals(errors.residuals, errors.moves)
        add_scaled(gradient, 2 * self.l2, parameters)
        return errors.loss + self.l2 * dot(parameters, parameters), gradient
