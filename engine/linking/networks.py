"""Fitting the small network that scores a choice's options, by the likelihood of the right ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.linking.index import WEIGHTS_SHAPE

Floats = NDArray[np.float32]


class Example(NamedTuple):
    features: Floats  # (options, width)
    right: NDArray[np.bool_]  # any of these will do
    weight: float


def fit_network(examples: Sequence[Example], penalty: float, hidden_penalty: float, iterations: int = 100) -> Floats:
    """Weights as network.h reads them: column 0 is linear, the others feed hidden units, the last row sums those."""
    from scipy.optimize import minimize

    x = np.concatenate([example.features for example in examples])
    right = np.concatenate([example.right for example in examples])
    weight = np.array([example.weight for example in examples])
    sizes = np.array([len(example.right) for example in examples])
    starts = np.cumsum(sizes) - sizes
    penalties: NDArray[np.float64] = np.full(WEIGHTS_SHAPE[1:], hidden_penalty)
    penalties[:, 0] = penalty

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = flat.reshape(penalties.shape).astype(np.float32)
        hidden = x @ weights[:-1]
        active = hidden > 0
        active[:, 0] = True
        hidden *= active
        output = np.concatenate([np.ones(1, np.float32), weights[-1, 1:]])
        scores = (hidden @ output).astype(np.float64)
        mass = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-30
        total, good = np.add.reduceat(mass, starts), np.add.reduceat(mass * right, starts)
        slope = (mass * (np.repeat(weight / total, sizes) - right * np.repeat(weight / good, sizes))).astype(np.float32)
        gradient: NDArray[np.float64] = np.vstack([x.T @ (active * slope[:, None]) * output, slope @ hidden])
        gradient[-1, 0] = 0
        value = weight @ np.log(total / good) + (penalties * weights**2).sum() / 2
        return float(value), np.ravel(gradient + penalties * weights)

    start = np.random.default_rng(0).normal(0, 0.1, penalties.size)
    result = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": iterations})
    return np.asarray(result.x, np.float32).reshape(penalties.shape)
