"""Training the reranker's network, on candidates from taggers that have not seen their documents."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from genepipe.core import Floats, Indices
from genepipe.core.model_file import Arrays
from genepipe.nn.perceptron import Plan, fit_perceptron
from genepipe.tagging.reranking.reranker import HIDDEN_GROUP

_NETWORKS = 4  # averaging the logits of several small networks makes one wider network, and a steadier one
_PENALTY, _EPOCHS, _LEAST_STEPS = 10.0, 12, 400


def fit_network(evidence: Floats, answers: NDArray[np.bool_], conventions: Indices, seed: int = 0) -> Arrays:
    """The arrays of a Reranker. `answers` has a column for each output.

    While it learns, the network is told whose `conventions` a row follows. Afterwards all rows count as following 0.
    """
    width = evidence.shape[1]
    evidence = np.hstack([evidence, conventions[:, None] == np.unique(conventions[conventions > 0])], dtype=np.float32)
    centre, spread = evidence.mean(axis=0), evidence.std(axis=0) + 0.1
    inputs = np.column_stack([(evidence - centre) / spread, np.ones(len(evidence), np.float32)])
    epochs = max(_EPOCHS, _LEAST_STEPS // (1 + len(inputs) // 256))
    plan = Plan(2 * HIDDEN_GROUP // _NETWORKS, answers.shape[1], _PENALTY, 0, epochs, direct=slice(-1, None))
    networks = [
        fit_perceptron(inputs, lambda logits, rows: expit(logits) - answers[rows], plan, seed=seed * _NETWORKS + number)
        for number in range(_NETWORKS)
    ]
    first = np.hstack([network["first"] for network in networks])
    first[:-1] /= spread[:, None]
    first[-1] -= centre @ first[:-1]
    second = np.vstack([network["second"] for network in networks]).T / _NETWORKS
    biases = np.mean([network["direct"][-1] for network in networks], axis=0)
    return {
        "first": np.delete(first, np.s_[width:-1], axis=0),
        "second": np.ascontiguousarray(second),
        "biases": biases,
    }
