"""`crf-crfsuite`: a CRF trained by python-crfsuite, with its weights imported.

CRFsuite has no transitions from and to a sentence's edge. Two attributes on the first and last token are the same.
"""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pycrfsuite

from genepipe.errors import GenepipeError
from genepipe.tagging.decoding.decoder import CrfDecoder, FreeCrfDecoder
from genepipe.tagging.decoding.states import States
from genepipe.tagging.learners.design import Design
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Report

_FIRST, _LAST = "first", "last"


def fit(problem: Problem, options: Options, report: Report) -> Fitted:
    states = problem.states("bio")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.crfsuite")
        loaded_trainer(problem, states, options).train(str(path))
        return imported(path, states, problem.design.features)


def sequences(design: Design) -> Iterator[list[dict[str, float]]]:
    """Each sentence as CRFsuite takes it. An attribute is named by its number in the design."""
    matrix = design.matrix()
    names = np.array(list(map(str, range(design.features))), dtype=object)
    for first, after in pairwise(design.bounds.tolist()):
        cells = map(slice, matrix.indptr[first:after], matrix.indptr[first + 1 : after + 1])
        items = [dict(zip(names[matrix.indices[own]], matrix.data[own].tolist(), strict=True)) for own in cells]
        if items:
            items[0][_FIRST] = items[-1][_LAST] = 1.0
        yield items


def loaded_trainer(problem: Problem, states: States, options: Options) -> pycrfsuite.Trainer:
    parameters = {
        "c1": options.l1,
        "c2": options.penalty,
        "max_iterations": min(options.limit, 2**31 - 1),
        "delta": options.own["tolerance"],
        "feature.possible_states": bool(options.own["all_states"]),
        "feature.possible_transitions": True,
        "feature.minfreq": -1e30,  # it compares a feature's summed values, and those of word vectors may be negative
    }
    trainer = pycrfsuite.Trainer("lbfgs", parameters, verbose=False)
    bounds = problem.design.bounds
    labels = list(map(str, states.encode(problem.spans, bounds).tolist()))
    for items, first in zip(sequences(problem.design), bounds.tolist(), strict=False):
        if items:
            trainer.append(items, labels[first : first + len(items)])
    return trainer


def imported(path: Path, states: States, features: int) -> Fitted:
    tagger = pycrfsuite.Tagger()
    try:
        tagger.open(str(path))
        model = tagger.info()
    except (ValueError, RuntimeError):
        raise GenepipeError(f"CRFsuite could not write its model in {path.parent}; is the disk full?") from None
    edge = len(states)
    weights, transitions = np.zeros((features, edge), np.float32), np.zeros((edge + 1, edge + 1), np.float32)
    for (source, target), weight in model.transitions.items():
        transitions[int(source), int(target)] = weight
    for (attribute, label), weight in model.state_features.items():
        if attribute == _FIRST:
            transitions[edge, int(label)] = weight
        elif attribute == _LAST:
            transitions[int(label), edge] = weight
        else:
            weights[int(attribute), int(label)] = weight
    known = np.isin(np.arange(edge), list(map(int, model.labels)))
    constrained = CrfDecoder.of(states, transitions)
    return Fitted(weights, FreeCrfDecoder(constrained.settings, {**constrained.arrays, "known": known}))
