"""A small network that turns the evidence for each candidate span into a calibrated confidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from genepipe.core import Floats
from genepipe.core.batch import Batch
from genepipe.core.candidates import CandidateTable
from genepipe.core.mentions import MentionTable
from genepipe.core.model_file import Arrays, checked
from genepipe.nn._kernels import Matrix, probabilities
from genepipe.tagging.reranking.evidence import Describer, evidence_width, is_ruled_out

HIDDEN_GROUP = 32  # the kernel takes hidden units in groups of this size


class Reranker:
    """The first output is the confidence. Spans are ranked by the mean of all outputs, weighted by `rank_weights`."""

    def __init__(self, settings: dict[str, Any], arrays: Arrays, resources: Sequence[object], taggers: int) -> None:
        self.settings, self.arrays = settings, arrays
        self.types, self.taggers = sorted(map(str, settings["types"])), taggers
        self.describer = Describer(resources, self.types)
        self._rank_weights = [np.float32(weight) for weight in settings["rank_weights"]]
        first = checked(arrays, "first", np.float32, evidence_width(taggers, len(self.types)) + 1, None)
        self._second = checked(arrays, "second", np.float32, len(self._rank_weights), first.shape[1])
        self._biases = checked(arrays, "biases", np.float32, len(self._second))
        if not self._second.size or first.shape[1] % HIDDEN_GROUP:
            raise ValueError("the reranker has an impossible size")
        self._first, self._offsets = Matrix(first[:-1]), first[-1]

    def fits(self, table: CandidateTable) -> bool:
        """Whether the table can be that of this model's taggers, all of them."""
        return table.posteriors.shape[1] == self.taggers and set(table.type_names) <= set(self.types)

    def best(self, table: CandidateTable, batch: Batch, threshold: float) -> MentionTable:
        table, evidence = self.describer.describe(table, batch)
        confidences, ranks = self.judge(evidence)
        return table.mentions(table.choose(confidences, threshold, ranks), confidences)

    def judge(self, evidence: Floats) -> tuple[Floats, Floats]:
        """Confidences, and ranks that say which of two overlapping spans to prefer."""
        outputs = probabilities(evidence, self._first, self._offsets, self._second, self._biases)
        outputs[is_ruled_out(evidence)] = -1  # below any threshold, so that a sound rival wins
        ranks = sum(weight * column for weight, column in zip(self._rank_weights, outputs.T, strict=True))
        return outputs[:, 0], np.asarray(ranks)
