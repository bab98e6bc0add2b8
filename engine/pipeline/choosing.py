"""Learning how to choose among the taggers' candidates: the reranker, and the thresholds."""

from functools import partial
from typing import NamedTuple

import numpy as np

from genepipe.core import FOUND, Floats, Indices
from genepipe.core.batch import LayerTable
from genepipe.core.candidates import CandidateTable
from genepipe.entities import vetoes_of
from genepipe.errors import DataError
from genepipe.pipeline.components import THRESHOLD, Merge
from genepipe.pipeline.examples import Examples, exact_matches
from genepipe.pipeline.recipe import Form
from genepipe.tagging.reranking.evidence import Describer, feature_names
from genepipe.tagging.reranking.fitting import fit_network
from genepipe.tagging.reranking.reranker import Reranker
from genepipe.tagging.training.corpus import Mask, annotations

_THRESHOLDS = (THRESHOLD, 0.35, 0.45, 0.3, 0.5)  # the first wins a tie


class _Judged(NamedTuple):
    """Candidates, as rated by parts that had not seen their documents."""

    table: CandidateTable
    confidences: Floats
    ranks: Floats


def fit_choice(examples: Examples) -> tuple[Reranker | None, float, dict[str, float]]:
    """The reranker, if there is to be one, the threshold, and those of the types that have their own."""
    table, reranker, recipe = CandidateTable.join(examples.candidates), None, examples.recipe
    judged, thresholds = _Judged(table, table.average(), table.average()), dict[str, float]()
    if recipe.reranker and not examples.stopped:
        reranker, judged = _fit_reranker(examples, table, recipe.reranker.outputs)
    elif examples.base and (inherited := examples.base[Merge].reranker):
        reranker = Reranker(inherited.settings, inherited.arrays, examples.taggers)
        thresholds = dict(examples.base[Merge].thresholds)
    best = partial(_best_threshold, examples, judged, examples.corpus.spans(examples.types))
    threshold = best(~examples.training, examples.types) if recipe.threshold is None else recipe.threshold
    if reranker and recipe.reranker:
        for name in examples.types if recipe.threshold is None else ():
            thresholds[name] = best(examples.judged | ~examples.training, [name])
        table, confidences, ranks = judged
        found = table.mentions(table.choose(confidences, thresholds or threshold, ranks), confidences)
        examples.batch.add_layer(FOUND, LayerTable(lambda: found))
    return reranker, threshold, thresholds


def _fit_reranker(examples: Examples, table: CandidateTable, outputs: dict[Form, float]) -> tuple[Reranker, _Judged]:
    types = examples.types
    settings = {
        "features": feature_names(len(examples.candidates), types),
        "vetoes": {name: vetoes_of(name) for name in types},
        "rank_weights": [*outputs.values()],
    }
    table, described = Describer(examples.corpus.featurizer.resources, types).describe(table, examples.batch)
    evidence = described.rows(len(table.spans))
    answers = np.column_stack([_are_right(examples, table, form) for form in outputs])
    folds, conventions = examples.folds[table.owners()], examples.annotation.conventions[table.owners()]
    answered = examples.counted(table.spans_typed_as(types), examples.judged)

    def without(fold: int) -> Reranker:
        if not (rows := answered & (folds != fold)).any():
            raise DataError("the taggers found too few candidates for a reranker to learn from; give more documents")
        return Reranker(settings, fit_network(evidence[rows], answers[rows], conventions[rows]), examples.taggers)

    reranker, ratings = without(-1), np.zeros((2, len(evidence)), np.float32)
    for fold in set(folds.tolist()):
        np.copyto(ratings, (without(fold) if fold >= 0 else reranker).judge(table, evidence), where=folds == fold)
    return reranker, _Judged(table, *ratings)


def _are_right(examples: Examples, table: CandidateTable, form: str) -> Mask:
    rows: list[bool] = []
    for own, document in zip(table.by_text(), examples.batch.records, strict=True):
        right = {(mention.start, mention.end, mention.type) for mention in annotations(document, form)}
        rows += [(*span, kind) in right for span, kind in zip(own.spans.tolist(), own.types, strict=True)]
    return np.array(rows, np.bool_)


def _best_threshold(examples: Examples, judged: _Judged, gold: Indices, documents: Mask, types: list[str]) -> float:
    if not documents.any() or examples.recipe.by_best_path:
        return THRESHOLD
    spans = judged.table.spans_typed_as(examples.types)
    kinds = [examples.types.index(name) for name in types]

    def f1(least: float) -> float:
        both = spans[judged.table.choose(judged.confidences, least, judged.ranks)], gold
        return exact_matches(*(own[examples.counted(own, documents) & np.isin(own[:, 2], kinds)] for own in both)).f1

    return max(_THRESHOLDS, key=f1)
