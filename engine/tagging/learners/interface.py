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
from genepipe.tagging.learners import LEARNERS, Learner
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
    threads: int = 1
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


class BadSetting(UsageError, ValueError):
    """As a ValueError, it gets its place in a recipe put before its message."""


class Options(msgspec.Struct, frozen=True):
    """None is the learner's own default."""

    algorithm: str = "crf-lbfgs"
    l2: float | None = None  # the penalty is l2·‖w‖² + l1·‖w‖₁
    l1: float = 0.0
    iterations: int | None = None
    seed: int = 0
    parameters: dict[str, float] = msgspec.field(default_factory=dict)  # the learner's own, from --set NAME=VALUE

    def __post_init__(self) -> None:
        if not (learner := LEARNERS.get(name := self.algorithm)):
            raise BadSetting(f"there is no {name!r}; choose from {', '.join(LEARNERS)}")
        if unknown := self.parameters.keys() - learner.parameters.keys():
            raise BadSetting(f"{name} has no parameter {min(unknown)!r}; it has: {', '.join(learner.parameters)}")
        if not all(0 <= amount < 1e12 for amount in (self.l1, self.penalty, self.limit, *self.parameters.values())):
            raise BadSetting("penalties, counts and parameters cannot be negative")
        if not learner.l1 and (self.l1 or bool(self.penalty) != bool(learner.l2)):
            raise BadSetting(f"{name} takes no --l1, and {'needs --l2 above 0' if learner.l2 else 'no --l2'}")

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm]

    @property
    def penalty(self) -> float:
        return self.learner.l2 if self.l2 is None else self.l2

    @property
    def limit(self) -> int:
        return self.iterations or self.learner.iterations

    @property
    def own(self) -> dict[str, float]:
        return self.learner.parameters | self.parameters


class Fitted(NamedTuple):
    weights: Floats  # (the design's features, decoder.outputs), for the design's scaled values
    decoder: Decoder

    def scores(self, design: Design) -> Floats:
        """For each token of the design."""
        return design.scores(self.weights)

    def effects(self) -> Floats:
        """About how far each feature moves a token's scores, squared."""
        return np.asarray(np.square(self.weights).sum(axis=1))


class Progress(NamedTuple):
    passes: int  # over the training data
    loss: float
    current: Callable[[], Fitted]


# Called after each iteration. A true result asks the learner to stop and return what it has.
Report = Callable[[Progress], object]


def fit(problem: Problem, options: Options, report: Report = lambda progress: False) -> Fitted:
    if problem.design.scores_moves and not options.learner.moves:
        raise UsageError(f"{options.algorithm} has no features of transitions; use crf-lbfgs, or leave out the B lines")
    fitted: Fitted = import_module(f"genepipe.tagging.learners.{options.learner.module}").fit(problem, options, report)
    return fitted
