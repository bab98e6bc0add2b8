"""`crf-lbfgs`: a linear-chain CRF, trained by L-BFGS with L2 and L1 penalties."""

from itertools import islice

import numpy as np

from genepipe.tagging.learners.crf_objective import CrfObjective
from genepipe.tagging.learners.crf_parameters import CrfParameters
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Progress, Report
from genepipe.tagging.learners.lbfgs import minimize

DEFAULT_L2, DEFAULT_ITERATIONS = 0.5, 120
_DAMPING = 200  # a feature this frequent takes half the step of a rare one


def default_scheme(problem: Problem) -> str:
    """Reversed BIOES is BIOES, so a backward model needs another scheme to be another model."""
    return "edges" if problem.backward else "bioes"


def fit(problem: Problem, options: Options, report: Report) -> Fitted:
    own = options.own(margin=0.0, tolerance=1e-4, precondition=1)
    states = problem.states(default_scheme(problem))
    layout = CrfParameters(problem.design, states, options.threads, merge=not options.l1)
    objective = CrfObjective(layout, problem.spans, DEFAULT_L2 if options.l2 is None else options.l2, own["margin"])
    frequencies = layout.joined(lambda block: block.design.squared_totals()[:, None], objective.gold_transitions)
    step_sizes = np.reciprocal(1 + frequencies * own["precondition"] / _DAMPING, dtype=np.float32)
    point = np.zeros(layout.size, np.float32)

    def current() -> Fitted:
        return layout.fitted(point)

    steps = minimize(objective, point, step_sizes, options.l1, own["tolerance"])
    for passes, loss, point in islice(steps, options.iterations or DEFAULT_ITERATIONS):  # noqa: B007
        if report(Progress(passes, loss, current)):
            break
    return current()
