"""A YamCha-style chunker: binary SVMs label each token in turn, knowing the labels before it."""

from itertools import combinations
from typing import Any

import numpy as np

from genepipe.core import Floats, Indices
from genepipe.core.model_file import Arrays
from genepipe.tagging.decoding import _chunker
from genepipe.tagging.decoding.lattice import Lattice
from genepipe.tagging.decoding.memm import HistoryDecoder, LocalModel

REST = -1  # all other labels
# Of the softmax that turns margins into confidences. A losing label's mean is near −1, but near 0 if `pairwise`.
_SHARPNESS = {False: 2.0, True: 4.0}


def contests(labels: int, pairwise: bool) -> Indices:
    """For each binary classifier, the label that a positive margin speaks for, and its opponent."""
    pairs = combinations(range(labels), 2) if pairwise and labels > 1 else ((label, REST) for label in range(labels))
    return np.array(list(pairs), np.int32)


class ChunkerDecoder(HistoryDecoder):
    """A feature has a weight for each classifier. With `label_pairs` it has a second, added inside a mention."""

    kind = "chunker"

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        labels = len(self.histories.labels)
        self._contests = contests(labels, bool(settings["pairwise"]))
        self._label_pairs = bool(settings["label_pairs"])
        if self._label_pairs and self.histories.depth < 2:
            raise ValueError("label pairs need a history of two")
        self.outputs = len(self._contests) * (1 + self._label_pairs)
        self._weights = self.history_weights(len(self._contests))
        sides = self._contests[:, :, None] == np.arange(labels)
        signs = sides[:, 0].astype(np.float64) - sides[:, 1]
        self._mean_margins = _SHARPNESS[bool(settings["pairwise"])] * signs / np.abs(signs).sum(axis=0)
        self._model = LocalModel(self.histories, self._by_label(self._weights))

    def lattice(self, scores: Floats, bounds: Indices) -> Lattice:
        """An SVM has no probabilities. These come from a softmax over each label's mean margin."""
        outside, inside = self._margins(scores)
        return self._model.lattice(
            self._by_label(outside), bounds, self._by_label(inside) if self._label_pairs else None
        )

    def best_path(self, scores: Floats, lattice: Lattice) -> Indices:
        """Greedy: of the legal labels, the one with most votes, and then with the largest sum of margins."""
        histories = self.histories
        flags = histories.inside.view(np.uint8), histories.may_end.view(np.uint8)
        path = _chunker.greedy(
            *self._margins(scores),
            self._weights,
            self._contests,
            histories.after,
            *flags,
            lattice.bounds,
            self.backward,
        )
        return path - 1

    def _margins(self, scores: Floats) -> tuple[Floats, Floats]:
        """After a token outside a mention, and after one inside."""
        own = scores[:, : len(self._contests)]
        return own, own + scores[:, len(self._contests) :] if self._label_pairs else own

    def _by_label(self, margins: Floats) -> Floats:
        scores: Floats = (margins @ self._mean_margins).astype(np.float32)
        return scores
