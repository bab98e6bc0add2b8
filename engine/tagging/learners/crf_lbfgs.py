"""`crf-lbfgs`: a linear-chain CRF, trained by L-BFGS with L2 and L1 penalties."""

from itertools import islice

import numpy as np

from genepipe.tagging.decoding.decoder import CrfDecoder
from genepipe.tagging.learners.crf_objective import CrfObjective
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Progress, Report
from genepipe.tagging.learners.lbfgs import minimize

DEFAULT_L2, DEFAULT_ITERATIONS = 0.5, 120
_DAMPING = 200  # a feature this frequent takes half the step of a rare one


def default_scheme(problem: Problem) -> str:
    """Reversed BIOES is BIOES, so a backward model needs another scheme to be another model."""
    return "edges" if problem.backward else "bioes"


def fit(problem: Problem, options: Options, report: Report) -> Fitted:
    own = options.own(margin=0.0, tolerance=1e-4)
    design, spread = (problem.design, None) if options.l1 else problem.design.merged
    states = problem.states(default_scheme(problem))
    l2 = DEFAULT_L2 if options.l2 is None else options.l2
    objective = CrfObjective(design, states, problem.spans, l2, options.threads, own["margin"])

    step_sizes = np.empty(objective.size, np.float32)
    for_weights, for_transitions = objective.split(step_sizes)
    for_weights[:] = 1 / (1 + design.squared_totals()[:, None] / _DAMPING)
    for_transitions[:] = 1 / (1 + objective.gold_transitions / _DAMPING)
    point = np.zeros(objective.size, np.float32)

    def current() -> Fitted:
        weights, transitions = objective.split(point)
        return Fitted(weights if spread is None else spread @ weights, CrfDecoder.of(states, transitions))

    steps = minimize(objective, point, step_sizes, options.l1, own["tolerance"])
    for passes, loss, point in islice(steps, options.iterations or DEFAULT_ITERATIONS):  # noqa: B007
        if report(Progress(passes, loss, current)):
            break
    return current()
