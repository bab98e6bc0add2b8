"""The optimiser of every network: Adam with decoupled weight decay, on a rate that warms up and then falls."""

import numpy as np

from genepipe.nn import _kernels
from genepipe.nn.layers import Indices, Weights

_WARM_UP, _FALL = 0.02, 0.8  # shares of all steps


class Adam:
    """Changes `weights` in place."""

    def __init__(self, weights: Weights, rate: float, decay: float = 0.0) -> None:
        self._weights, self._rate, self._decay = weights, rate, decay
        self._moments = {name: np.zeros((2, *array.shape), np.float32) for name, array in weights.items()}

    def step(self, gradients: Weights, done: float, scale: float = 1.0, rows: dict[str, Indices] | None = None) -> None:
        """`done` is the share of the training that is behind. A table in `rows` has a gradient for those rows only."""
        rate = self._rate * min(done / _WARM_UP, 1, (1 - done) / _FALL)
        keep = 1 - rate * self._decay
        for name, gradient in gradients.items():
            weights, moments = self._weights[name], self._moments[name]
            if rows and name in rows:
                own, (mean, square) = weights[rows[name]], moments.take(rows[name], axis=1)
                # Twice the rate, because a row is seldom updated.
                _kernels.adam(own.ravel(), gradient.ravel(), mean.ravel(), square.ravel(), scale, 2 * rate, keep)
                weights[rows[name]], moments[0, rows[name]], moments[1, rows[name]] = own, mean, square
            else:
                mean, square = moments.reshape(2, -1)
                _kernels.adam(weights.ravel(), gradient.ravel(), mean, square, scale, rate, keep)
