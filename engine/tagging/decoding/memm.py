"""A maximum-entropy Markov model: p(labels) = Π p(label | history, features)."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from genepipe.core import Floats, Indices
from genepipe.core.model_file import Arrays, checked
from genepipe.tagging.decoding.decoder import Decoder
from genepipe.tagging.decoding.history import Histories
from genepipe.tagging.decoding.lattice import MAX_TRANSITION, Lattice
from genepipe.tagging.decoding.states import States


class HistoryDecoder(Decoder):
    """What the taggers that decide token by token share."""

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        self.histories = Histories(States.of(settings["scheme"], self.types, self.backward), int(settings["history"]))

    @classmethod
    def of(cls, histories: Histories, weights: Floats, **settings: Any) -> Self:
        """`weights` has a row for each history."""
        labels = histories.labels
        shared = {"scheme": labels.scheme, "types": labels.types, "backward": labels.backward}
        return cls({**shared, "history": histories.depth, **settings}, {"histories": np.array(weights, np.float32)})

    def history_weights(self, width: int) -> Floats:
        weights: Floats = checked(self.arrays, "histories", np.float32, len(self.histories), width)
        if not np.isfinite(weights).all():
            raise ValueError("a weight is not a number")
        return weights


class LocalModel:
    """Turns locally normalised scores into a lattice.

    log p(y | h) = score[t, y] + weight[h, y] − log Z[t, h]. The history h is the state of the token read before, so
    −log Z[t, h] goes into that token's emission.
    """

    def __init__(self, histories: Histories, weights: Floats) -> None:
        self._histories = histories
        bounded = np.clip(weights, -MAX_TRANSITION, MAX_TRANSITION)  # the normalisers must see what a Chain sees
        self._chain = histories.chain(bounded)
        self._factors = (np.exp(bounded, dtype=np.float64) * (histories.after >= 0))[1:].T

    def lattice(self, scores: Floats, bounds: Indices, inside_scores: Floats | None = None) -> Lattice:
        """`inside_scores` take the place of `scores` after a token of a mention; they need a history of two."""
        histories = self._histories
        emissions, normalisers = scores[:, histories.last[1:]], self._normalisers(scores)
        if inside_scores is not None:
            after_inside = np.array([history[1] >= 0 for history in histories.members[1:]])
            emissions = np.where(after_inside, inside_scores[:, histories.last[1:]], emissions)
            normalisers = np.where(histories.inside[1:], self._normalisers(inside_scores), normalisers)
        filled = np.diff(bounds) > 0
        normalisers[(bounds[1:] - 1 if histories.labels.backward else bounds[:-1])[filled]] = 0  # alike for all paths
        emissions -= np.roll(normalisers, histories.step, axis=0)
        return Lattice(self._chain, np.ascontiguousarray(emissions), bounds)

    def _normalisers(self, scores: Floats) -> Floats:
        best = scores.max(axis=1, keepdims=True)
        sums = np.exp(np.maximum(scores - best, -500), dtype=np.float64) @ self._factors
        logs: Floats = np.log(sums, out=sums).astype(np.float32) + best
        return logs


class MemmDecoder(HistoryDecoder):
    kind = "memm"

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        self.outputs = len(self.histories.labels)
        self._model = LocalModel(self.histories, self.history_weights(self.outputs))

    def lattice(self, scores: Floats, bounds: Indices) -> Lattice:
        return self._model.lattice(scores, bounds)
