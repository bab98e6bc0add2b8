"""Training the reranker's network, on candidates from taggers that have not seen their documents."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from genepipe.tagging.decoding.lattice import Floats
from genepipe.tagging.reranking.reranker import HIDDEN_GROUP

_NETWORKS = 4  # averaging the logits of several small networks makes one wider network, and a steadier one


def fit_network(evidence: Floats, answers: NDArray[np.bool_], seed: int = 0) -> dict[str, NDArray[Any]]:
    """The arrays of a Reranker. `answers` has a column for each output."""
    centre, spread = evidence.mean(axis=0), evidence.std(axis=0) + 0.1
    inputs, targets = (evidence - centre) / spread, answers if answers.shape[1] > 1 else answers[:, 0]
    networks = []
    for number in range(_NETWORKS):
        network = MLPClassifier(
            (2 * HIDDEN_GROUP // _NETWORKS,),
            alpha=0.05,
            batch_size=256,
            learning_rate_init=0.002,
            max_iter=12,
            random_state=seed * _NETWORKS + number,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is meant
            networks.append(network.fit(inputs, targets))
    first = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    offsets = np.concatenate([network.intercepts_[0] for network in networks]) - centre @ first
    arrays = {
        "first": np.vstack([first, offsets]),
        "second": np.vstack([network.coefs_[1] for network in networks]).T / _NETWORKS,
        "biases": np.mean([network.intercepts_[1] for network in networks], axis=0),
    }
    return {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
