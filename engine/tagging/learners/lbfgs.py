"""L-BFGS with a diagonal preconditioner, and its orthant-wise form (OWL-QN; Andrew and Gao 2007) for an L1 penalty."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from genepipe.core import Floats
from genepipe.tagging.learners._algebra import add_scaled, dot

Objective = Callable[[Floats], tuple[float, Floats]]  # the smooth part of the loss, and its gradient

_HISTORY = 6
_SUFFICIENT_DECREASE = 1e-4
_MAX_BACKTRACKS = 20
_PERIOD = 10  # iterations over which progress is judged


def minimize(
    objective: Objective, start: Floats, step_sizes: Floats, l1: float = 0.0, tolerance: float = 1e-4
) -> Iterator[tuple[int, float, Floats]]:
    """Yield (evaluations so far, loss, point) after each iteration, until the loss stops falling.

    `step_sizes` is the diagonal of the first guess at the inverse Hessian.
    """

    def penalised(point: Floats) -> tuple[float, Floats]:
        value, slope = objective(point)
        return value + (l1 * float(np.abs(point).sum(dtype=np.float64)) if l1 else 0), slope

    point, evaluations = start, 1
    loss, gradient = penalised(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_HISTORY)  # s, y, s·y
    recent = deque([loss], maxlen=_PERIOD + 1)
    while len(recent) <= _PERIOD or recent[0] - loss > tolerance * abs(loss):
        slope = _pseudo_gradient(point, gradient, l1) if l1 else gradient
        direction = _direction(slope, history, step_sizes)
        if l1:
            direction *= direction * slope < 0
            orthant = np.where(point != 0, point, -slope)
        if not dot(direction, slope) < 0:
            return
        length = 1.0 if history else 1 / np.sqrt(dot(direction, direction))
        for _ in range(_MAX_BACKTRACKS):
            trial = point.copy()
            add_scaled(trial, length, direction)
            if l1:
                trial *= trial * orthant > 0
            move = trial - point
            trial_loss, trial_gradient = penalised(trial)
            evaluations += 1
            if trial_loss <= loss + _SUFFICIENT_DECREASE * dot(slope, move):
                break
            length *= 0.4
        else:
            return
        change = trial_gradient - gradient
        if (curvature := dot(move, change)) > 0:
            history.append((move, change, curvature))
        point, loss, gradient = trial, trial_loss, trial_gradient
        recent.append(loss)
        yield evaluations, loss, point


def _direction(slope: Floats, history: deque[tuple[Floats, Floats, float]], step_sizes: Floats) -> Floats:
    """−H·slope, by the two-loop recursion."""
    direction = -slope
    shares = []
    for move, change, curvature in reversed(history):
        shares.append(dot(move, direction) / curvature)
        add_scaled(direction, -shares[-1], change)
    direction *= step_sizes
    if history:
        _, change, curvature = history[-1]
        direction *= np.float32(curvature / dot(change, change * step_sizes))
    for move, change, curvature in history:
        add_scaled(direction, shares.pop() - dot(change, direction) / curvature, move)
    return direction


def _pseudo_gradient(point: Floats, gradient: Floats, l1: float) -> Floats:
    """The steepest slope of loss + l1·‖w‖₁; at zero, the penalty absorbs a gradient of up to l1."""
    return np.where(point != 0, gradient + l1 * np.sign(point), gradient - np.clip(gradient, -l1, l1))
