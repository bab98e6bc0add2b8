"""L-BFGS with a diagonal preconditioner, and its orthant-wise form (OWL-QN; Andrew and Gao 2007) for an L1 penalty."""

from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from genepipe.core import Floats
from genepipe.tagging.learners._algebra import add_scaled, dot
from genepipe.tagging.learners.interface import Fitted, Options, Progress, Report

Objective = Callable[[Floats], tuple[float, Floats]]  # the smooth part of the loss, and its gradient

_DAMPING = 200  # a feature this frequent takes half the step of a rare one
_HISTORY = 6
_SUFFICIENT_DECREASE = 1e-4
_MAX_BACKTRACKS = 20
_PERIOD = 10  # iterations over which progress is judged


def descend(
    objective: Objective, frequencies: Floats, model: Callable[[Floats], Fitted], options: Options, report: Report
) -> Fitted:
    """The `model` of the point that is reached from zero, once the loss stops falling.

    The `frequencies` of the weights' features give the diagonal of the first guess at the inverse Hessian.
    """
    l1, step_sizes = options.l1, np.reciprocal(1 + frequencies / _DAMPING, dtype=np.float32)

    def penalised(point: Floats) -> tuple[float, Floats]:
        value, slope = objective(point)
        return value + (l1 * float(np.abs(point).sum(dtype=np.float64)) if l1 else 0), slope

    point, evaluations = np.zeros_like(step_sizes), 1
    loss, gradient = penalised(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_HISTORY)  # s, y, s·y
    recent = deque([loss], maxlen=_PERIOD + 1)
    for _ in range(options.limit):
        slope = _pseudo_gradient(point, gradient, l1) if l1 else gradient
        direction = _direction(slope, history, step_sizes)
        if l1:
            direction *= direction * slope < 0
            orthant = np.where(point != 0, point, -slope)
        if not dot(direction, slope) < 0:
            break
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
            break
        change = trial_gradient - gradient
        if (curvature := dot(move, change)) > 0:
            history.append((move, change, curvature))
        point, loss, gradient = trial, trial_loss, trial_gradient
        recent.append(loss)
        is_flat = len(recent) > _PERIOD and recent[0] - loss <= options.own["tolerance"] * abs(loss)
        if report(Progress(evaluations, loss, partial(model, point))) or is_flat:
            break
    return model(point)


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
