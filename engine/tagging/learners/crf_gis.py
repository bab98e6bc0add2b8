"""`crf-ctjpgis`: Chang et al.'s componentwise triple jump for penalised generalised iterative scaling.

`crf-gis` makes no jumps, and `crf-tjpgis` jumps at one rate for all weights. The paper gives no formulas, so this is
a reconstruction from its description; see docs/learners.md.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from genepipe.core import Floats
from genepipe.errors import UsageError
from genepipe.tagging.decoding.decoder import CrfDecoder
from genepipe.tagging.decoding.lattice import Chain, Lattice
from genepipe.tagging.learners import _scaling
from genepipe.tagging.learners._algebra import dot
from genepipe.tagging.learners.columns import only_columns
from genepipe.tagging.learners.crf_lbfgs import DEFAULT_L2, default_scheme
from genepipe.tagging.learners.crf_objective import CrfObjective
from genepipe.tagging.learners.design import Design
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Progress, Report

DEFAULT_PASSES = 400
_REACH = (2, 1000)
_AFTER_KEPT, _AFTER_DISCARDED = (
    (0.5, 2.0),
    (0.25, 0.7),
)  # factors on the reach: if it went too far, and if it fell short


class State(NamedTuple):
    point: Floats
    loss: float
    gradient: Floats


class Scaling:
    """The penalised GIS map M, and a count of the passes over the data.

    `bound` is GIS's constant S, and `shares` scales it for features that stand for several equal ones.
    """

    def __init__(self, objective: CrfObjective, bound: float, shares: Floats) -> None:
        self.objective, self.bound, self.passes = objective, bound, 0
        design, labels = objective.design, len(objective.states)
        self._rates = np.ones(objective.size, np.float32)
        objective.split(self._rates)[0][:] = shares[:, None]
        observed = design.totals(np.eye(labels, dtype=np.float32)[objective.gold])
        self._observed = np.concatenate([observed.ravel(), objective.gold_transitions.ravel()], dtype=np.float32)
        self._signed = design.row_features.minimum(0).sum(axis=0) < 0  # only word vectors have negative values
        signed = only_columns(design, self._signed)
        self._below_zero = replace(signed, row_features=-signed.row_features.minimum(0))

    def evaluate(self, point: Floats) -> State:
        self.passes += 1
        return State(point, *self.objective(point))

    def step(self, state: State) -> Floats:
        """M(θ) − θ: the δ that solves observed = expected·exp(S·δ) + (θ + δ)/σ² for each weight."""
        penalty = 2 * self.objective.l2  # 1/σ²
        expected = state.gradient - np.float32(penalty) * state.point + self._observed
        if not self._signed.any():
            return _scaling.steps(state.gradient, expected, None, self._rates, self.bound, penalty)
        negative = self._expected_below_zero(state.point)
        return _scaling.steps(state.gradient, expected + negative, negative, self._rates, self.bound, penalty)

    def plain(self, state: State, step: Floats) -> State | None:
        """The state after a plain step. None if it loses, which shows that S was too small."""
        after = self.evaluate(state.point + step)
        if after.loss <= state.loss:
            return after
        self.bound *= 2
        return None

    def _expected_below_zero(self, point: Floats) -> Floats:
        objective, expected = self.objective, np.zeros_like(point)
        weights, transitions = objective.split(point)
        scores = objective.design.scores(weights, objective.threads)
        marginals = Lattice(Chain(objective.states, transitions), scores, objective.design.bounds).expectations()
        objective.split(expected)[0][self._signed] = self._below_zero.totals(marginals.marginals, objective.threads)
        return expected


def plain_gis(scaling: Scaling, state: State) -> Iterator[State]:
    while True:
        state = scaling.plain(state, scaling.step(state)) or state
        yield state


def triple_jump(scaling: Scaling, state: State, componentwise: bool) -> Iterator[State]:
    """Hop θ₁ = M(θ₀), step θ₂ = M(θ₁), and jump to θ₁ + (θ₂ − θ₁)/(1 − γ), where γ = (θ₂ − θ₁)/(θ₁ − θ₀) in [0, κ].

    A jump that does not lower the loss is discarded for θ₂. `reach` is 1/(1 − κ). It grows after a kept jump that
    fell short of the lowest point, and shrinks otherwise. Like γ, it is one number or one for each weight.
    """
    reach = np.full(len(state.point) if componentwise else 1, 4, np.float32)
    while True:
        hop = scaling.step(state)
        if middle := scaling.plain(state, hop):
            yield middle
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
    own = options.own(bound=1.0)
    if options.l1 or options.l2 == 0 or not own["bound"]:
        raise UsageError(f"{options.algorithm} takes no --l1, and needs --l2 and its bound above 0")
    design, spread = problem.design.merged
    states = problem.states(default_scheme(problem))
    objective = CrfObjective(design, states, problem.spans, options.l2 or DEFAULT_L2, options.threads)
    scaling = Scaling(objective, own["bound"] * feature_count(problem.design), spread.max(axis=0).toarray().ravel())
    state = scaling.evaluate(np.zeros(objective.size, np.float32))

    def current() -> Fitted:
        weights, transitions = objective.split(state.point)
        return Fitted(spread @ weights, CrfDecoder.of(states, transitions))

    if options.algorithm == "crf-gis":
        steps = plain_gis(scaling, state)
    else:
        steps = triple_jump(scaling, state, componentwise=options.algorithm == "crf-ctjpgis")
    for state in steps:
        stop = report(Progress(scaling.passes, state.loss, current))
        if stop or scaling.passes >= (options.iterations or DEFAULT_PASSES):
            break
    return current()
