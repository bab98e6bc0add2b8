"""`maxent`: Sullivan and Vantimitta's maximum-entropy Markov model, trained by L-BFGS."""

import numpy as np

from genepipe.core import Floats
from genepipe.tagging.decoding.memm import MemmDecoder
from genepipe.tagging.learners._algebra import add_scaled, dot
from genepipe.tagging.learners.design import Design
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Report
from genepipe.tagging.learners.label_history import LabelHistory
from genepipe.tagging.learners.lbfgs import descend

_RANGE = 60  # scores are kept this near the gold label's, so that exp stays within a float


class MaxentObjective:
    """Parameters are the weights (features, labels), the history's features last."""

    def __init__(self, design: Design, history: LabelHistory, l2: float, threads: int = 1) -> None:
        self.design, self._l2, self._threads = design.with_columns(history.matrix()), l2, threads
        self._legal = (history.histories.after >= 0)[history.of_token]
        self.shape = self.design.features, self._legal.shape[1]
        self._gold_cells = np.arange(len(history.gold)) * self.shape[1] + history.gold

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """loss = Σ log Σ_y exp(score[y] − score[gold]) + l2·‖θ‖², over the labels y that the history allows"""
        odds = self.design.scores(parameters.reshape(self.shape), self._threads)
        odds -= odds.take(self._gold_cells)[:, None]
        np.exp(np.clip(odds, -_RANGE, _RANGE, out=odds), out=odds)
        odds *= self._legal
        totals = np.einsum("ij->i", odds)
        odds /= totals[:, None]
        odds.ravel()[self._gold_cells] -= 1
        gradient = self.design.totals(odds, self._threads).ravel()
        add_scaled(gradient, 2 * self._l2, parameters)
        return float(np.log(totals).sum(dtype=np.float64)) + self._l2 * dot(parameters, parameters), gradient


def fit(problem: Problem, options: Options, report: Report) -> Fitted:
    design, spread = (problem.design, None) if options.l1 else problem.design.merged
    history = LabelHistory(problem, options)
    objective = MaxentObjective(design, history, options.penalty, problem.threads)

    def model(point: Floats) -> Fitted:
        weights, for_history = np.split(point.reshape(objective.shape), [design.features])
        decoder = MemmDecoder.of(history.histories, history.by_history(for_history))
        return Fitted(weights if spread is None else spread @ weights, decoder)

    return descend(objective, np.repeat(objective.design.squared_totals(), objective.shape[1]), model, options, report)
