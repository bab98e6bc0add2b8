"""The preceding labels as features, for the learners that decide token by token."""

import numpy as np
from scipy import sparse

from genepipe.core import Floats
from genepipe.errors import UsageError
from genepipe.tagging.decoding.history import Histories
from genepipe.tagging.learners.interface import Options, Problem


class LabelHistory:
    """In training, a token's history is made of the gold labels."""

    def __init__(self, problem: Problem, options: Options) -> None:
        labels, depth = problem.states("bio"), options.own["history"]
        try:
            if depth != int(depth):
                raise ValueError("a history is a whole number of labels")
            self.histories = Histories(labels, int(depth))
        except ValueError as error:
            raise UsageError(f"{error}; change --set history={depth:g}") from None
        bounds = problem.design.bounds
        self.gold = labels.encode(problem.spans, bounds)
        self.of_token = self.histories.before(self.gold, bounds)
        cells = self.histories.features
        starts = np.arange(0, cells.size + 1, cells.shape[1], dtype=np.int32)
        self._features = sparse.csr_array((np.ones(cells.size, np.float32), cells.ravel(), starts))

    def matrix(self) -> sparse.csr_array:
        """tokens × history features"""
        return self._features[self.of_token]

    def by_history(self, weights: Floats) -> Floats:
        """From a row for each history feature to a row for each history."""
        return np.asarray(self._features @ weights)
