"""What every learner is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats, Indices
from genepipe.errors import UsageError
from genepipe.tagging.decoding.decoder import Decoder
from genepipe.tagging.decoding.states import MOVES, PLAIN, States, TokenSpans
from genepipe.tagging.learners import LEARNERS
from genepipe.tagging.learners.design import Design


class Annotation(NamedTuple):
    """How far each sentence's annotations go. The other learners take them as whole, certain and alike."""

    known: NDArray[np.bool_]  # (sentences, types): whether a mention of the type would have been marked
    weights: NDArray[np.float64]  # how often the sentence is seen in a pass
    conventions: Indices  # 0 for the ones to follow, or else a number for the corpus


@dataclass(frozen=True)
class Problem:
    design: Design
    spans: TokenSpans  # the gold mentions; with `plain` labels, one for each token
    types: list[str]
    backward: bool = False
    scheme: str | None = None  # None leaves it to the learner
    plain: bool = False
    # For a network:
    shares: Floats | None = None  # the probability of each span
    annotation: Annotation | None = None
    start: "Fitted | None" = None  # a network for the first of the types

    def states(self, default_scheme: str) -> States:
        scheme = (PLAIN if self.plain else self.scheme or default_scheme) + MOVES * self.design.scores_moves
        try:
            return States.of(scheme, self.types, self.backward)
        except ValueError as error:
            raise UsageError(f"{error}; leave out the B lines that have cells") from None


class Options(msgspec.Struct, frozen=True):
    algorithm: str = "crf-lbfgs"
    l2: float | None = None  # the penalty is l2·‖w‖² + l1·‖w‖₁; None is the learner's own default
    l1: float = 0.0
    iterations: int | None = None
    seed: int = 0
    threads: int = 1
    parameters: dict[str, float] = msgspec.field(default_factory=dict)  # the learner's own, from --set NAME=VALUE

    def own(self, **defaults: float) -> dict[str, float]:
        if unknown := self.parameters.keys() - defaults.keys():
            known = ", ".join(defaults) or "none"
            raise UsageError(f"{self.algorithm} has no parameter {min(unknown)!r}; it has: {known}")
        return defaults | self.parameters


class Fitted(NamedTuple):
    weights: Floats  # (the design's features, decoder.outputs), for the design's scaled values
    decoder: Decoder

    def scores(self, design: Design) -> Floats:
        """For each token of the design."""
        if self.decoder.kind != "network":
            return design.scores(self.weights)
        from genepipe.tagging.learners.network import network_scores

        return network_scores(self, design)


class Progress(NamedTuple):
    passes: int  # over the training data
    loss: float
    current: Callable[[], Fitted]


# Called after each iteration. A true result asks the learner to stop and return what it has.
Report = Callable[[Progress], bool]


def fit(problem: Problem, options: Options, report: Report = lambda progress: False) -> Fitted:
    if problem.design.scores_moves and not LEARNERS[options.algorithm].moves:
        raise UsageError(f"{options.algorithm} has no features of transitions; use crf-lbfgs, or leave out the B lines")
    module = import_module(f"genepipe.tagging.learners.{LEARNERS[options.algorithm].module}")
    fitted: Fitted = module.fit(problem, options, report)
    return fitted
