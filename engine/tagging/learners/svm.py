"""`svm-ova` and `svm-ovo`: YamCha-style chunkers of linear SVMs, one against all or one against one.

YamCha's quadratic kernel sees every pair of features. Here the feature set has chosen pairs (training/feature_pairs.py)
and, with `label_pairs`, every feature is paired with "the label before is part of a mention".
"""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from genepipe.core import Floats
from genepipe.errors import UsageError
from genepipe.tagging.decoding.chunker import REST, ChunkerDecoder, contests
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Report
from genepipe.tagging.learners.label_history import LabelHistory

MAX_WEIGHTS = 10**9


def fit(problem: Problem, options: Options, report: Report) -> Fitted:
    if not (own := options.own)["tolerance"]:
        raise UsageError(f"{options.algorithm} needs its tolerance above 0")
    design, spread = problem.design.merged
    history = LabelHistory(problem, options)
    histories, pairwise = history.histories, options.algorithm == "svm-ovo"
    pair_value = own["label_pairs"] if histories.depth > 1 and not problem.plain else 0
    sides = contests(len(histories.labels), pairwise)
    if (size := problem.design.features * len(sides) * (2 if pair_value else 1)) > MAX_WEIGHTS:
        raise UsageError(
            f"{len(sides):,} classifiers need {size:,} weights, past the limit of {MAX_WEIGHTS:,}; "
            "use fewer types or features, or another --algorithm"
        )
    blocks = [design.matrix()]
    if pair_value:
        inside = sparse.diags_array(histories.inside[history.of_token] * np.float32(pair_value)).tocsr()
        blocks.append(inside @ blocks[0])
    labels = history.matrix()
    matrix = sparse.hstack([*blocks, labels], format="csr", dtype=np.float64)
    del blocks

    machine = LinearSVC(
        C=0.5 / options.penalty,  # so that the loss is Σ hinge + l2·‖w‖²
        loss="hinge",
        dual=True,
        fit_intercept=False,  # the last label's feature is one
        tol=own["tolerance"],
        max_iter=options.limit,
        random_state=options.seed % 2**32,
    )
    columns = []
    for label, rival in sides.tolist():
        wins = history.gold == label
        rows = wins | (history.gold == rival)
        examples = (matrix, wins) if rival == REST else (matrix[rows], wins[rows])
        columns.append(_separate(machine, *examples, labels.shape[1]))
    weights = np.column_stack(columns)
    first, second, for_history = np.split(weights, [design.features, -labels.shape[1]])
    decoder = ChunkerDecoder.of(
        histories, history.by_history(for_history), pairwise=pairwise, label_pairs=bool(pair_value)
    )
    return Fitted(spread @ (np.hstack([first, second * np.float32(pair_value)]) if pair_value else first), decoder)


def _separate(machine: LinearSVC, matrix: sparse.csr_array, wins: NDArray[np.bool_], history_features: int) -> Floats:
    if wins.all() or not wins.any():  # a label that the corpus lacks always loses
        weights: Floats = np.zeros(matrix.shape[1], np.float32)
        weights[-history_features:] = 1 if wins.any() else -1
        return weights
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # --iterations is a limit that the user sets on purpose
        weights = machine.fit(matrix, wins).coef_[0].astype(np.float32)
    return weights
