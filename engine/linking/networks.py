"""Fitting the small network that scores a choice's options, by the likelihood of the right ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats
from genepipe.linking.index import WEIGHTS_SHAPE
from genepipe.nn.layers import Indices
from genepipe.nn.perceptron import Plan, fit_perceptron

_STEPS, _BATCH_CHOICES, _RATE = 1500, 512, 0.02


class Example(NamedTuple):
    features: Floats  # (options, width)
    right: NDArray[np.bool_]  # any of these will do
    weight: float


def fit_network(examples: Sequence[Example], penalty: float, hidden_penalty: float) -> Floats:
    """Weights as choices.pxi reads them: column 0 is linear, the others feed hidden units, the last row sums those."""
    weights = np.zeros(WEIGHTS_SHAPE[1:], np.float32)
    if not examples:
        return weights
    right = np.concatenate([example.right for example in examples])
    sizes = [len(example.right) for example in examples]
    choice, shares = np.repeat(np.arange(len(sizes)), sizes), np.repeat([e.weight for e in examples], sizes)

    def slope(scores: Floats, rows: Indices) -> Floats:
        """Of log Σ exp(score) − log Σ exp(right score), for each choice."""
        opens = np.diff(choice[rows], prepend=-1) != 0
        starts, owners = opens.nonzero()[0], opens.cumsum() - 1
        mass = np.exp(scores[:, 0] - np.maximum.reduceat(scores[:, 0], starts)[owners], dtype=np.float64) + 1e-30
        total, good = (np.add.reduceat(part, starts)[owners] for part in (mass, mass * right[rows]))
        return np.asarray(shares[rows] * mass * (1 / total - right[rows] / good), np.float32)[:, None]

    epochs = -(-_STEPS // -(-len(sizes) // _BATCH_CHOICES))
    plan = Plan(weights.shape[1] - 1, 1, hidden_penalty, penalty, epochs, _BATCH_CHOICES, _RATE)
    fitted = fit_perceptron(np.concatenate([e.features for e in examples]), slope, plan, np.cumsum([0, *sizes]))
    weights[:-1], weights[-1, 1:] = np.hstack([fitted["direct"], fitted["first"]]), fitted["second"][:, 0]
    return weights
