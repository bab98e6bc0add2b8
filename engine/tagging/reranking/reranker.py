"""A small network that turns the evidence for each candidate span into a calibrated confidence."""

from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from genepipe.core import Floats
from genepipe.core.batch import Batch
from genepipe.core.candidates import CandidateTable
from genepipe.core.mentions import MentionTable
from genepipe.core.model_file import Arrays, checked
from genepipe.tagging.reranking._judging import Judge
from genepipe.tagging.reranking.evidence import Describer, feature_names
from genepipe.tagging.taggers import Taggers

HIDDEN_GROUP = 32  # the kernel takes hidden units in groups of this size
_SPANS_AT_ONCE = 512  # their evidence stays in the cache
_VERSION_1_FEATURES = """
one_token tokens short very_short has_digit is_plural unpaired_bracket has_bracket has_list case0 case1 case2 case3
listed same_case sources0 sources1 sources2 sources3 sources4 sources5 sources6 sources7 sources8 sources9 sources10
sources11 hyphen_before hyphen_after bracketed bracket_after listed_after_one listed_before_one cover_before cover_after
nearby density longer_right longer_left shorter_right shorter_left around other_type least_cover most_cover best_rival
longer_agreed shorter_agreed longer_listed shorter_listed repeated repeats mean_elsewhere best_elsewhere cover_elsewhere
agreed agreed_odds case_repeated case_mean has_kin kin_mean kin_best is_short_form long_exact long_ending
long_last_cover long_mean_cover long_listed is_long_form short_agreed short_listed ends_long_form inside_long_form
holds_short_form held_long_cover
"""
_VERSION_1_VETOES = ["unpaired_bracket", "run_of_bases", "cited_author", "panel_label"]


class Reranker:
    """The first output is the confidence. Spans are ranked by the mean of all outputs, weighted by `rank_weights`.

    A type that it has not learned, since the taggers gained it later, keeps its posterior.
    """

    def __init__(self, settings: dict[str, Any], arrays: Arrays, taggers: Taggers) -> None:
        self.settings, self.arrays, self._taggers = settings, arrays, len(taggers.decoders)
        own = settings if "features" in settings else _from_version_1(settings, self._taggers)
        self._types = sorted({*taggers.types, *own["vetoes"]})
        self.describer = Describer(taggers.featurizer.resources, self._types, "typed_long" in own["features"])
        rank_weights = np.array(own["rank_weights"], np.float32)
        first = checked(arrays, "first", np.float32, len(own["features"]) + 1, None)
        second = checked(arrays, "second", np.float32, len(rank_weights), first.shape[1])
        biases = checked(arrays, "biases", np.float32, len(second))
        if not second.size or first.shape[1] % HIDDEN_GROUP:
            raise ValueError("the reranker has an impossible size")
        names = feature_names(self._taggers, self._types)
        placed = np.zeros((len(names), first.shape[1]), np.float32)
        placed[[names.index(name) for name in own["features"]]] = first[:-1]
        vetoes = np.zeros((len(self._types), names.index("one_token")), np.float32)
        for name, own_vetoes in own["vetoes"].items():
            vetoes[self._types.index(name), [names.index(veto) for veto in own_vetoes]] = 1
        learned = [name in own["vetoes"] for name in self._types]
        self._judge = Judge(placed, first[-1], second, biases, rank_weights, vetoes, learned)

    def fitting(self, table: CandidateTable) -> CandidateTable | None:
        """The table, if it can be that of this model's taggers, all of them. One tagger may have been run twice."""
        if self._taggers == 1 < table.posteriors.shape[1]:
            table = table._replace(posteriors=table.average()[:, None])
        is_own = table.type_names == self._types or set(table.type_names) <= set(self._types)
        return table if is_own and table.posteriors.shape[1] == self._taggers else None

    def best(
        self, table: CandidateTable, batch: Batch, thresholds: Mapping[str, float], shown: Container[str] | None = None
    ) -> MentionTable:
        """A span of a type that is not `shown` is judged only if it competes with one that is."""
        table, evidence = self.describer.describe(table, batch, shown)
        ratings = np.empty((2, len(table.spans)), np.float32)
        ratings.fill(-1)
        for first in range(0, len(evidence.wanted), _SPANS_AT_ONCE):
            places = evidence.wanted[first : first + _SPANS_AT_ONCE]
            self._judge.rate(evidence.rows(len(places)), places, table.spans, evidence.means, ratings)
        return table.mentions(table.choose(ratings[0], thresholds, ratings[1]), ratings[0])

    def judge(self, table: CandidateTable, evidence: Floats) -> Floats:
        """A row of confidences, and one of ranks that say which of two overlapping spans to prefer."""
        ratings = np.empty((2, len(evidence)), np.float32)
        self._judge.rate(evidence, np.arange(len(evidence), dtype=np.int32), table.spans, table.average(), ratings)
        return ratings


def _from_version_1(settings: dict[str, Any], taggers: int) -> dict[str, Any]:
    """Its features were known by their places. Its one column for all vetoes mattered only where one of them held."""
    names = feature_names(taggers, settings["types"])
    features = [*_VERSION_1_FEATURES.split(), *names[names.index("posterior") :]]
    return settings | {"features": features, "vetoes": dict.fromkeys(settings["types"], _VERSION_1_VETOES)}
