"""Learners. Each is a module with `fit(problem, options, report) -> Fitted`; see interface.py."""

from typing import NamedTuple


class Learner(NamedTuple):
    module: str
    l2: float  # the default penalty; 0 if it takes none
    iterations: int
    parameters: dict[str, float]  # its own, with their defaults
    l1: bool = False  # it takes an L1 penalty, and can do without an L2 one
    viterbi: bool = False  # its models give their best path, and not their likeliest spans
    quantize: bool = True  # its models keep a byte for each weight
    stoppable: bool = True  # it reports its progress, and can stop early with a usable model
    pairs: bool = False  # its feature set gains pairs of features; see training/feature_pairs.py
    moves: bool = False  # it takes features of transitions
    network: bool = False  # it runs on one core, can go on from a model, and learns from partly annotated corpora
    features: str = "standard"  # the default set


_LBFGS = {"margin": 0, "tolerance": 1e-4, "precondition": 1}
_CRFSUITE = {"all_states": 0, "tolerance": 1e-5}
_NETWORK = {"hidden": 64, "rate": 0.003, "dropout": 0.25, "hidden_dropout": 0.1, "decay": 0.05, "context": 1}
_MAXENT = {"history": 1, "tolerance": 1e-4}
_SVM = {"history": 2, "label_pairs": 0.5, "tolerance": 0.1}
LEARNERS = {
    "crf-lbfgs": Learner("crf_lbfgs", 0.5, 120, _LBFGS, l1=True, moves=True),
    **dict.fromkeys(["crf-ctjpgis", "crf-tjpgis", "crf-gis"], Learner("crf_gis", 0.5, 400, {"bound": 1}, moves=True)),
    "crf-crfsuite": Learner(
        "crf_crfsuite", 0.5, 120, _CRFSUITE, l1=True, viterbi=True, quantize=False, stoppable=False
    ),
    "network": Learner("network", 0, 10, _NETWORK, network=True, features="network"),
    "maxent": Learner("maxent", 1, 80, _MAXENT, l1=True, viterbi=True, features="lookahead"),
    **dict.fromkeys(["svm-ova", "svm-ovo"], Learner("svm", 5, 50, _SVM, viterbi=True, stoppable=False, pairs=True)),
}
