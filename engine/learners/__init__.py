"""Learners. Each is a module with `fit(problem, options, report) -> Fitted`; see interface.py."""

from typing import NamedTuple


class Learner(NamedTuple):
    module: str
    viterbi: bool = False  # its models give their best path, and not their likeliest spans
    quantize: bool = True  # its models keep a byte for each weight


LEARNERS = {
    "crf-lbfgs": Learner("crf_lbfgs"),
}
