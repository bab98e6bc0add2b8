"""A network's building blocks. Each gives its output, and a function that takes a gradient back through it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats
from genepipe.nn import _bytes, _kernels
from genepipe.nn._kernels import Matrix

Indices = NDArray[np.int64]
Weights = dict[str, Floats]
Backward = Callable[[Floats], Floats]

PANEL = 16  # the product kernels pad widths to a multiple of this, so an LSTM must be one
_LEAK = np.float32(0.1)


class Layout:
    """Where the words and fenceposts of a batch of sentences lie, when they are laid end to end."""

    def __init__(self, lengths: Sequence[int]) -> None:
        self.words = [0, *accumulate(lengths)]
        self.fences = [start + number for number, start in enumerate(self.words)]
        sizes = np.array(lengths)
        self.fence_before = np.arange(self.words[-1]) + np.repeat(np.arange(len(sizes)), sizes)
        ranked = np.argsort(-sizes, kind="stable")
        time, rank = np.nonzero(np.arange(sizes.max())[:, None] < sizes[ranked])
        starts = np.array(self.words)
        # For each direction, the word in each row of the recurrent kernel's packing.
        self.orders = (starts[ranked[rank]] + time, starts[ranked[rank] + 1] - 1 - time)
        self.steps: Indices = np.concatenate([[0], np.cumsum(np.bincount(time))]).astype(np.int64)
        self.previous = self.steps[time[len(sizes) :] - 1] + rank[len(sizes) :]  # for each row past the first step


class Layers:
    """Layers over fixed weights, as a trained model uses them."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._matrices: dict[str, _bytes.ByteMatrix] = {}

    def _matrix(self, name: str) -> _bytes.ByteMatrix:
        if name not in self._matrices:
            self._matrices[name] = _bytes.ByteMatrix(self.weights[name], self.weights.get(f"{name}.bias", 0))
        return self._matrices[name]

    def product(self, name: str, inputs: Floats) -> Floats:
        """Not BLAS, whose rounding depends on the batch and whose threads would fight those of other workers."""
        return self._matrix(name).apply(np.ascontiguousarray(inputs))

    def dots(self, left: Floats, right: Floats) -> Floats:
        return np.ascontiguousarray(Matrix(right.T).times(np.ascontiguousarray(left)))

    def learn(self, name: str, gradient: Floats) -> None:
        _untrained(gradient)

    def dropout(self, inputs: Floats) -> tuple[Floats, Backward]:
        return inputs, lambda gradient: gradient

    def affine(self, name: str, inputs: Floats) -> tuple[Floats, Backward]:
        def backward(gradient: Floats) -> Floats:
            self.learn(name, inputs.T @ gradient)
            self.learn(f"{name}.bias", gradient.sum(axis=0))
            return gradient @ self.weights[name].T

        return self.product(name, inputs), backward

    def rectify(self, inputs: Floats) -> tuple[Floats, Backward]:
        """A leaky rectifier, then dropout."""
        leaked = _LEAK * inputs
        out, undrop = self.dropout(np.maximum(inputs, leaked, out=leaked))
        return out, lambda gradient: undrop(gradient) * np.maximum(inputs > 0, _LEAK)

    def lstm(self, name: str, inputs: Floats, layout: Layout, direction: int) -> tuple[Floats, Backward]:
        first, loop = self._matrix(name), self._matrix(f"{name}.loop")
        return _bytes.lstm(inputs, first, loop, layout.orders[direction], layout.steps), _untrained


class TrainingLayers(Layers):
    """Layers for one step of training: they drop units, and collect gradients."""

    def __init__(self, weights: Weights, masks: Floats, random: np.random.Generator) -> None:
        super().__init__(weights)
        self.gradients: Weights = {}
        self._masks, self._random = masks, random

    def product(self, name: str, inputs: Floats) -> Floats:
        out = inputs @ self.weights[name]
        out += self.weights[f"{name}.bias"]
        return out

    def learn(self, name: str, gradient: Floats) -> None:
        self.gradients[name] = gradient

    def dots(self, left: Floats, right: Floats) -> Floats:
        return left @ right.T

    def dropout(self, inputs: Floats) -> tuple[Floats, Backward]:
        # A random stretch of one long mask costs far less than fresh random numbers.
        start = self._random.integers(len(self._masks) - inputs.size)
        mask = self._masks[start : start + inputs.size].reshape(inputs.shape)
        return inputs * mask, lambda gradient: gradient * mask

    def lstm(self, name: str, inputs: Floats, layout: Layout, direction: int) -> tuple[Floats, Backward]:
        order, loop = layout.orders[direction], f"{name}.loop"
        gates, unproject = self.affine(name, inputs[order])
        cells, hidden, out = np.empty((3, len(inputs), gates.shape[1] // 4), np.float32)
        _kernels.forward(gates, Matrix(self.weights[loop]), layout.steps, cells, hidden)
        out[order] = hidden

        def backward(gradient: Floats) -> Floats:
            _kernels.backward(gates, Matrix(self.weights[loop].T), layout.steps, cells, gradient[order])
            self.learn(loop, hidden[layout.previous].T @ gates[layout.steps[1] :])
            result = np.empty_like(inputs)
            result[order] = unproject(gates)
            return result

        return out, backward


def _untrained(gradient: Floats) -> Floats:
    raise TypeError("these layers are not being trained")


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -30))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def sum_rows(rows: Floats, places: Indices, count: int) -> Floats:
    """The gradient of `table[places].sum(axis=1)` for a table of `count` rows."""
    from scipy.sparse import csc_array

    pointers = np.arange(len(places) + 1) * places.shape[1]
    summed: Floats = csc_array((np.ones(places.size, rows.dtype), places.ravel(), pointers), (count, len(rows))) @ rows
    return summed
