"""`crf-ctjpgis`: Chang et al.'s componentwise triple jump for penalised generalised iterative scaling.

`crf-gis` makes no jumps, and `crf-tjpgis` jumps at one rate for all weights. The paper gives no formulas, so this is
a reconstruction from its description; see docs/learners.md.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from genepipe.core import Floats
from genepipe.errors import UsageError
from genepipe.tagging.learners import _scaling
from genepipe.tagging.learners._algebra import dot
from genepipe.tagging.learners.crf_objective import CrfObjective, Evaluation
from genepipe.tagging.learners.design import Design
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Progress, Report

_REACH = (2, 1000)
_EASING = 0.9  # the factor on S after a hop that did not lose
_AFTER_KEPT, _AFTER_DISCARDED = (0.5, 2.0), (0.25, 0.7)  # factors on the reach: if it went too far, or fell short


class Scaling:
    """The penalised GIS map M, and a count of the passes over the data.

    `bound` is GIS's constant S.
    """

    def __init__(self, objective: CrfObjective, bound: float) -> None:
        self.objective, self.bound, self.passes, layout = objective, bound, 0, objective.layout
        # A feature that stands for several equal ones moves as each of them would.
        self._rates = layout.joined(lambda block: block.spread.max(axis=0).toarray().reshape(-1, 1), 1)
        self._gold = np.eye(len(layout.states), dtype=np.float32)[objective.gold]
        self._observed = layout.totals(self._gold, objective.gold_transitions)
        self._below_zero = layout.below_zero()

    def evaluate(self, point: Floats) -> Evaluation:
        self.passes += 1
        return self.objective.evaluate(point)

    def step(self, state: Evaluation) -> Floats:
        """M(θ) − θ: the δ that solves observed = expected·exp(S·δ) + (θ + δ)/σ² for each weight."""
        penalty = 2 * self.objective.l2  # 1/σ²
        expected = state.gradient - np.float32(penalty) * state.point + self._observed
        if not self._below_zero:
            return _scaling.steps(state.gradient, expected, None, self._rates, self.bound, penalty)
        negative = self._below_zero.totals(state.residuals + self._gold, 0)
        return _scaling.steps(state.gradient, expected + negative, negative, self._rates, self.bound, penalty)

    def plain(self, state: Evaluation, step: Floats) -> Evaluation | None:
        """The state after a plain step. None if it loses, which shows that S was too small."""
        after = self.evaluate(state.point + step)
        if after.loss <= state.loss:
            return after
        self.bound *= 2
        return None


def plain_gis(scaling: Scaling, state: Evaluation) -> Iterator[Evaluation]:
    while True:
        state = scaling.plain(state, scaling.step(state)) or state
        yield state


def triple_jump(scaling: Scaling, state: Evaluation, componentwise: bool) -> Iterator[Evaluation]:
    """Hop θ₁ = M(θ₀), step θ₂ = M(θ₁), and jump to θ₁ + (θ₂ − θ₁)/(1 − γ), where γ = (θ₂ − θ₁)/(θ₁ − θ₀) in [0, κ].

    A jump that does not lower the loss is discarded for θ₂. `reach` is 1/(1 − κ). It grows after a kept jump that
    fell short of the lowest point, and shrinks otherwise. Like γ, it is one number or one for each weight.
    """
    reach = np.full(len(state.point) if componentwise else 1, 4, np.float32)
    while True:
        hop = scaling.step(state)
        if middle := scaling.plain(state, hop):
            yield middle
            scaling.bound *= _EASING
            step = scaling.step(middle)
            if componentwise:
                rates = np.divide(step, hop, out=np.zeros_like(step), where=np.abs(hop) > 1e-30)
            else:
                rates = np.sqrt(np.array([dot(step, step) / max(dot(hop, hop), 1e-30)], np.float32))
            state = scaling.evaluate(middle.point + step / np.clip(1 - rates, 1 / reach, 1))
            short = state.gradient * step < 0 if componentwise else np.array([dot(state.gradient, step) < 0])
            kept = state.loss < middle.loss
            far, near = _AFTER_KEPT if kept else _AFTER_DISCARDED
            reach = np.clip(reach * (far + short * np.float32(near - far)), *_REACH)
            if not kept:
                state = scaling.plain(middle, step) or middle
        yield state


def feature_count(design: Design) -> float:
    """The largest sum of feature values at one token, with its two transitions."""
    sums = design.token_rows @ abs(design.row_features).sum(axis=1) + design.token_features.sum(axis=1)
    return float(sums.max()) + 2


def fit(problem: Problem, options: Options, report: Report) -> Fitted:
    if not options.own["bound"]:
        raise UsageError(f"{options.algorithm} needs its bound above 0")
    objective = CrfObjective(problem, options)
    scaling = Scaling(objective, options.own["bound"] * feature_count(problem.design))
    state = scaling.evaluate(np.zeros(objective.layout.size, np.float32))
    if options.algorithm == "crf-gis":
        steps = plain_gis(scaling, state)
    else:
        steps = triple_jump(scaling, state, componentwise=options.algorithm == "crf-ctjpgis")
    for state in steps:
        current = partial(objective.layout.fitted, state.point)
        if report(Progress(scaling.passes, state.loss, current)) or scaling.passes >= options.limit:
            break
    return current()
