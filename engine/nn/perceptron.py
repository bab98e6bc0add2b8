"""Fitting a perceptron: outputs = max(x · first, 0) · second + x · direct, for any loss on the outputs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from genepipe.core import Floats
from genepipe.nn.adam import Adam
from genepipe.nn.layers import Indices, Weights

# From the outputs of some rows, and the numbers of those rows, to the gradient of their summed loss.
Slope = Callable[[Floats, Indices], Floats]


class Plan(NamedTuple):
    hidden: int
    outputs: int
    penalty: float  # the whole loss gains half of this times the squares of `first` and `second`
    direct_penalty: float
    epochs: int
    batch_groups: int = 256
    rate: float = 0.004
    direct: slice = slice(None)  # the inputs that have direct weights


def fit_perceptron(inputs: Floats, slope: Slope, plan: Plan, groups: Indices | None = None, seed: int = 0) -> Weights:
    """There are no biases: give a column of ones. Rows groups[g]:groups[g + 1] always come in one batch."""
    random, width = np.random.default_rng(seed), inputs.shape[1]
    bounds = np.arange(len(inputs) + 1) if groups is None else groups
    shapes = {"first": (width, plan.hidden), "second": (plan.hidden, plan.outputs)}
    weights = {name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    weights["direct"] = np.zeros((inputs[:, plan.direct].shape[1], plan.outputs), np.float32)
    penalties = {"first": plan.penalty, "second": plan.penalty, "direct": plan.direct_penalty}
    optimiser, count = Adam(weights, plan.rate), len(bounds) - 1
    parts = -(-count // plan.batch_groups)
    for epoch in range(plan.epochs if count else 0):
        for number, chosen in enumerate(np.array_split(random.permutation(count), parts)):
            sizes = bounds[chosen + 1] - bounds[chosen]
            rows = np.repeat(bounds[chosen + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
            x = inputs[rows]
            hidden = np.maximum(x @ weights["first"], 0)
            back = slope(hidden @ weights["second"] + x[:, plan.direct] @ weights["direct"], rows)
            first = x.T @ (back @ weights["second"].T * (hidden > 0))
            gradients = {"first": first, "second": hidden.T @ back, "direct": x[:, plan.direct].T @ back}
            for name, gradient in gradients.items():
                gradient += np.float32(penalties[name] / parts) * weights[name]
            optimiser.step(gradients, (epoch + (number + 0.5) / parts) / plan.epochs)
        for own in weights.values():
            own[np.abs(own) < 1e-12] = 0  # a dead unit's would decay to subnormal numbers, which are very slow
    return weights
