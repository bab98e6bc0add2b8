"""`crf-lbfgs`: a linear-chain CRF, trained by L-BFGS with L2 and L1 penalties."""

from genepipe.tagging.learners.crf_objective import CrfObjective
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Report
from genepipe.tagging.learners.lbfgs import descend


def fit(problem: Problem, options: Options, report: Report) -> Fitted:
    objective = CrfObjective(problem, options)
    counts = objective.layout.joined(lambda block: block.design.squared_totals()[:, None], objective.gold_transitions)
    return descend(objective, counts * options.own["precondition"], objective.layout.fitted, options, report)
