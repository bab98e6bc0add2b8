"""Learners. Each is a module with `fit(problem, options, report) -> Fitted`; see interface.py."""

from typing import NamedTuple


class Learner(NamedTuple):
    module: str
    viterbi: bool = False  # its models give their best path, and not their likeliest spans
    quantize: bool = True  # its models keep a byte for each weight
    stoppable: bool = True  # it reports its progress, and can stop early with a usable model
    pairs: bool = False  # its feature set gains pairs of features; see training/feature_pairs.py
    in_part: bool = False  # it can learn from corpora that each annotate only some of the types
    moves: bool = False  # it takes features of transitions
    features: str = "standard"  # the default set


LEARNERS = {
    "crf-lbfgs": Learner("crf_lbfgs", moves=True),
    "crf-ctjpgis": Learner("crf_gis", moves=True),
    "crf-tjpgis": Learner("crf_gis", moves=True),
    "crf-gis": Learner("crf_gis", moves=True),
    "crf-crfsuite": Learner("crf_crfsuite", viterbi=True, quantize=False, stoppable=False),
    "network": Learner("network", in_part=True, features="network"),
    "maxent": Learner("maxent", viterbi=True, features="lookahead"),
    "svm-ova": Learner("svm", viterbi=True, stoppable=False, pairs=True),
    "svm-ovo": Learner("svm", viterbi=True, stoppable=False, pairs=True),
}
