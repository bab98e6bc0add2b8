"""Feature induction for a CRF (McCallum 2003), as MALLET offers it.

Each round trains briefly, finds the tokens that are still doubtful, and adds the conjunctions of highest gain there.
A conjunction joins two tests of the form "this cell has this value", or a test and an earlier conjunction. Unlike
MALLET, which starts from nothing, this keeps all of the feature set's own features.
"""

from collections.abc import Callable

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from genepipe.core import Floats, Indices, _hashing
from genepipe.tagging.decoding.states import neighbours
from genepipe.tagging.features.templates import Conjunction, Template, Window, seeds
from genepipe.tagging.learners.design import FeatureIndex
from genepipe.tagging.learners.interface import Options, Problem, fit
from genepipe.tagging.training.corpus import Corpus, Mask

Cell = tuple[str, int]  # column, offset
Test = tuple[Cell, str]
Feature = tuple[Test, ...]  # sorted

_ITERATIONS_BETWEEN_ROUNDS = 20
MAX_TEMPLATES = 64  # each costs a look-up for every token that is tagged
_DOUBTFUL = 0.99  # a token whose true label is likelier than this has nothing to teach
_PARENTS = 300
_MAX_TESTS = 4
_LEAST_SUPPORT = 3


class Induction(msgspec.Struct, frozen=True):
    rounds: int = 3
    features_per_round: int = 1000


def induce(
    corpus: Corpus, problem_of: Callable[[Corpus], Problem], types: list[str], training: Mask, settings: Induction
) -> Corpus:
    """The corpus with the induced features. A corpus's problem is that of its `training` documents."""
    cells, spans, taught = _Cells(corpus), corpus.spans(types), corpus.of_tokens(training)
    bounds, own = corpus.design.bounds, corpus.featurizer.features.templates
    induced: dict[Feature, Indices] = {}  # with the tokens that have it
    templates: dict[Template, int] = {}
    extended = corpus
    for _ in range(settings.rounds if cells.codes else 0):
        fitted = fit(problem_of(extended), Options(iterations=_ITERATIONS_BETWEEN_ROUNDS))
        lattice = fitted.decoder.lattice(fitted.scores(extended.design), bounds)
        gold, marginals = lattice.chain.states.encode(spans, bounds), lattice.expectations().marginals
        tokens = np.flatnonzero(taught & (marginals[np.arange(len(gold)), gold] < _DOUBTFUL))
        gains = _Gains(gold[tokens], marginals[tokens])
        candidates, matrix = cells.tests(tokens)
        candidates += induced
        matrix = sparse.hstack([matrix, _indicators(list(induced.values()), len(gold))[tokens]], format="csc")
        parents = np.argsort(-gains.of_features(matrix), kind="stable")[:_PARENTS]
        wanted = len(induced) + settings.features_per_round
        for first, second in gains.best_pairs(matrix[:, parents]):
            feature = tuple(sorted({*candidates[parents[first]], *candidates[parents[second]]}))
            template = _template(feature)
            has_room = template in templates or len(templates) < MAX_TEMPLATES
            if has_room and len(feature) <= _MAX_TESTS and template not in own and feature not in induced:
                induced[feature] = cells.tokens_with(feature)
                templates.setdefault(template, len(templates))
                if len(induced) == wanted:
                    break
        numbers = np.array([templates[_template(feature)] for feature in induced], np.int32)
        index = FeatureIndex(np.array(list(map(_key, induced)), np.uint64), numbers, np.ones(len(induced), np.float32))
        matrix = _indicators(list(induced.values()), len(gold))
        extended = corpus.extended(dict.fromkeys(templates, 1.0), matrix, index)
    return extended


class _Gains:
    """How far a new feature would raise the likelihood while all else stays fixed.

    To second order that is Σ over labels of (observed − expected)² / (variance + 1/σ²), with σ² = 1.
    """

    def __init__(self, gold: Indices, marginals: Floats) -> None:
        self._residuals = np.eye(marginals.shape[1])[gold] - marginals
        self._variances = marginals * (1 - marginals)

    def of_features(self, matrix: sparse.csc_array) -> Floats:
        gains: Floats = ((matrix.T @ self._residuals) ** 2 / (matrix.T @ self._variances + 1)).sum(axis=1)
        return gains

    def best_pairs(self, matrix: sparse.csc_array) -> list[list[int]]:
        """The pairs of columns whose conjunction gains more than either alone, best first."""

        def sums(per_token: NDArray[np.floating]) -> Floats:
            table: Floats = (matrix.T @ (sparse.diags_array(per_token) @ matrix)).toarray()
            return table

        labels = zip(self._residuals.T, self._variances.T, strict=True)
        gains = np.sum([sums(residuals) ** 2 / (sums(variances) + 1) for residuals, variances in labels], axis=0)
        alone, support = gains.diagonal(), (matrix.T @ matrix).toarray()
        useful = np.triu((gains > 1.001 * np.maximum.outer(alone, alone)) & (support >= _LEAST_SUPPORT))
        pairs: list[list[int]] = np.argwhere(useful)[np.argsort(-gains[useful], kind="stable")].tolist()
        return pairs


class _Cells:
    """The cells that the feature set reads whole, as numbers of their distinct values; −1 is beyond the sentence."""

    def __init__(self, corpus: Corpus) -> None:
        featurizer, columns = corpus.featurizer, corpus.columns()
        self.codes: dict[Cell, Indices] = {}
        self._numbers: dict[str, dict[str, int]] = {}
        for template in featurizer.features.templates:
            if isinstance(template, Window) and len(template.offsets) == 1 and template.operator in ("", "each"):
                numbers, (values, codes) = self._numbers.setdefault(template.column, {}), columns[template.column]
                distinct = np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int32)[codes]
                (offset,) = template.offsets
                self.codes[template.column, offset] = neighbours(distinct, corpus.design.bounds, offset, -1)

    def tests(self, tokens: NDArray[np.intp]) -> tuple[list[Feature], sparse.csc_array]:
        """Every test that enough of the `tokens` pass, and which of them do."""
        features: list[Feature] = []
        members = []
        for cell, codes in self.codes.items():
            values, own = list(self._numbers[cell[0]]), codes[tokens]
            order = np.argsort(own, kind="stable").astype(np.int32)
            for code, first, count in zip(*np.unique(own[order], return_index=True, return_counts=True), strict=True):
                if code >= 0 and count >= _LEAST_SUPPORT:
                    features.append(((cell, values[code]),))
                    members.append(order[first : first + count])
        return features, _indicators(members, len(tokens)).tocsc()

    def tokens_with(self, feature: Feature) -> Indices:
        passed = [self.codes[cell] == self._numbers[cell[0]][value] for cell, value in feature]
        return np.flatnonzero(np.logical_and.reduce(passed)).astype(np.int32)


def _indicators(members: list[Indices], height: int) -> sparse.csr_array:
    rows = np.concatenate([np.empty(0, np.int32), *members])
    starts = np.cumsum([0, *map(len, members)])
    return sparse.csc_array((np.ones(len(rows), np.float32), rows, starts), (height, len(members))).tocsr()


def _template(feature: Feature) -> Conjunction:
    return Conjunction(tuple(cell for cell, _ in feature))


def _key(feature: Feature) -> int:
    key = seeds([_template(feature)])
    for _, value in feature:
        key = _hashing.combine(key, _hashing.hash_cells([value]))
    return int(key[0])
