"""A small network that turns the evidence for each candidate span into a calibrated confidence."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from genepipe.core.model_file import Arrays, checked
from genepipe.tagging.decoding.lattice import Floats
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.merging.candidates import CandidateTable
from genepipe.tagging.reranking import _network
from genepipe.tagging.reranking.evidence import Context, Describer, evidence_width, is_ruled_out

HIDDEN_GROUP = 32  # the kernel takes hidden units in groups of this size


class Rescored(NamedTuple):
    table: CandidateTable
    confidences: Floats
    ranks: Floats  # which of two overlapping spans to prefer


class Reranker:
    """The first output is the confidence. Spans are ranked by the mean of all outputs, weighted by `rank_weights`."""

    def __init__(self, settings: dict[str, Any], arrays: Arrays, resources: Sequence[object], taggers: int) -> None:
        self.settings, self.arrays = settings, arrays
        self.types, self.taggers = sorted(map(str, settings["types"])), taggers
        lexicons = [resource for resource in resources if isinstance(resource, Lexicon)]
        self.describer = Describer(lexicons[0], self.types)
        self._rank_weights = [np.float32(weight) for weight in settings["rank_weights"]]
        self._first = checked(arrays, "first", np.float32, evidence_width(taggers, len(self.types)) + 1, None)
        self._second = checked(arrays, "second", np.float32, len(self._rank_weights), self._first.shape[1])
        self._biases = checked(arrays, "biases", np.float32, len(self._second))
        if not self._second.size or self._first.shape[1] % HIDDEN_GROUP:
            raise ValueError("the reranker has an impossible size")

    def fits(self, table: CandidateTable) -> bool:
        """Whether the table can be that of this model's taggers, all of them."""
        return table.posteriors.shape[1] == self.taggers and set(table.type_names) <= set(self.types)

    def rescore(self, table: CandidateTable, context: Context) -> Rescored:
        table, evidence = self.describer.describe(table, context)
        return Rescored(table, *self.judge(evidence))

    def judge(self, evidence: Floats) -> tuple[Floats, Floats]:
        """Confidences and ranks."""
        outputs = _network.probabilities(evidence, self._first, self._second, self._biases)
        outputs[is_ruled_out(evidence)] = -1  # below any threshold, so that a sound rival wins
        ranks = sum(weight * column for weight, column in zip(self._rank_weights, outputs.T, strict=True))
        return outputs[:, 0], np.asarray(ranks)
