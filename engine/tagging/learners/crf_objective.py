"""The negative log-likelihood of a linear-chain CRF, and its gradient."""

import numpy as np

from genepipe.core import Floats
from genepipe.tagging.decoding.lattice import Chain, Lattice
from genepipe.tagging.decoding.states import States, TokenSpans, neighbours
from genepipe.tagging.learners._algebra import add_scaled, dot
from genepipe.tagging.learners.design import Design
from genepipe.tagging.learners.threads import over_pieces


class CrfObjective:
    """Parameters are one vector: the weights (features, S), then the transitions (S + 1, S + 1).

    With a `margin`, every wrong state scores that much higher in training (softmax-margin; Gimpel and Smith 2010).
    """

    def __init__(
        self, design: Design, states: States, spans: TokenSpans, l2: float, threads: int = 1, margin: float = 0.0
    ) -> None:
        self.design, self.states, self.l2, self.threads, self.margin = design, states, l2, threads, margin
        edge, bounds = len(states), design.bounds
        self.size = design.features * edge + (edge + 1) ** 2
        self.gold = states.encode(spans, bounds)
        self._gold_cells = np.arange(len(self.gold)) * edge + self.gold
        self.gold_transitions = np.zeros((edge + 1, edge + 1))
        np.add.at(self.gold_transitions, (neighbours(self.gold, bounds, -1, edge), self.gold), 1)
        self.gold_transitions[:edge, edge] = np.bincount(self.gold[bounds[1:][np.diff(bounds) > 0] - 1], minlength=edge)

    def split(self, parameters: Floats) -> tuple[Floats, Floats]:
        size = len(self.states)
        cut = self.design.features * size
        return parameters[:cut].reshape(-1, size), parameters[cut:].reshape(size + 1, size + 1)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """loss = Σ (log Z − gold score) + l2·‖θ‖², and gradient = expected − observed + 2·l2·θ"""
        weights, transitions = self.split(parameters)
        chain, bounds = Chain(self.states, transitions), self.design.bounds
        scores = self.design.scores(weights, self.threads)
        if self.margin:
            scores.ravel()[self._gold_cells] -= self.margin
        residuals = np.empty_like(scores)
        pieces = over_pieces(
            bounds,
            self.threads,
            lambda first, after: Lattice(chain, scores, bounds[first : after + 1]).expectations(self.gold, residuals),
        )
        residuals.ravel()[self._gold_cells] -= 1
        seen = self.gold_transitions > 0
        loss = sum(piece.totals.sum() for piece in pieces) - self.gold_transitions[seen] @ chain.transitions[seen]
        moves = sum(piece.transitions for piece in pieces) - self.gold_transitions
        gradient = np.concatenate(
            [self.design.totals(residuals, self.threads).ravel(), moves.ravel()], dtype=np.float32
        )
        add_scaled(gradient, 2 * self.l2, parameters)
        return float(loss) + self.l2 * dot(parameters, parameters), gradient
