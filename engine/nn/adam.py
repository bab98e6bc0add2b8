"""The optimiser of every network: Adam with decoupled weight decay, on a rate that warms up and then falls."""

import numpy as np

from genepipe.nn import _kernels
from genepipe.nn.layers import Indices, Weights

_WARM_UP, _FALL = 0.02, 0.8  # shares of all steps


class Adam:
    """Changes `weights` in place."""

    def __init__(self, weights: Weights, rate: float, decay: float = 0.0) -> None:
        self._weights, self._rate, self._decay = weights, rate, decay
        self._moments: Weights = {}

    def step(self, gradients: Weights, done: float, scale: float = 1.0, rows: dict[str, Indices] | None = None) -> None:
        """`done` is the share of the training that is behind. A table in `rows` has a gradient for those rows only."""
        rate = self._rate * min(done / _WARM_UP, 1, (1 - done) / _FALL)
        keep = 1 - rate * self._decay
        for name, gradient in gradients.items():
            weights, by_rows = self._weights[name], rows is not None and name in rows
            if name not in self._moments:  # a row's two moments lie side by side
                shape = (len(weights), 2, weights.shape[1]) if by_rows else (2, weights.size)
                self._moments[name] = np.zeros(shape, np.float32)
            moments = self._moments[name]
            if rows and by_rows:  # twice the rate, because a row is seldom updated
                _kernels.adam_rows(weights, rows[name], np.ascontiguousarray(gradient), moments, scale, 2 * rate, keep)
            else:
                _kernels.adam(weights.ravel(), gradient.ravel(), moments[0], moments[1], scale, rate, keep)
