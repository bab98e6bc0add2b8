"""Word vectors from unlabelled text: the SVD of each word's positive PMI with its neighbours at ±1 and ±2."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from genepipe.core import Column, Floats

_OFFSETS = (-2, -1, 1, 2)
_CONTEXT_SMOOTHING = 0.75  # keeps rare neighbours from dominating, as in word2vec


class Plan(NamedTuple):
    dimensions: int
    neighbours: int  # how many of the commonest words count as context
    evenness: float  # at 1 each word's row has the same length, so that common words do not take all the dimensions
    emphasis: float  # the power of a dimension's singular value
    iterations: int
    most_words: int | None = None
    least_count: int = 4


def word_vectors(text: Column, plan: Plan, seed: int = 0) -> tuple[Sequence[str], Floats]:
    """The frequent words of a text whose values are distinct, commonest first, and a vector of length 1 for each."""
    from scipy import sparse
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    counts = np.bincount(text.codes, minlength=len(text.values))
    ranked = np.argsort(-counts, kind="stable")
    ranks = np.argsort(ranked).astype(np.int32)[text.codes]
    words = [text.values[word] for word in ranked[: np.count_nonzero(counts >= plan.least_count)][: plan.most_words]]
    if len(words) < 2:
        return [], np.zeros((0, plan.dimensions), np.float32)
    blocks = []
    for offset in _OFFSETS:
        neighbours = np.roll(ranks, -offset)
        known = (ranks < len(words)) & (neighbours < min(len(words), plan.neighbours))
        ones = np.ones(np.count_nonzero(known), np.float32)
        blocks.append(sparse.csr_array((ones, (ranks[known], neighbours[known])), (len(words), plan.neighbours)))
    table = sparse.hstack(blocks).tocoo()
    contexts = table.sum(axis=0) ** _CONTEXT_SMOOTHING
    expected = table.sum(axis=1)[table.row] * contexts[table.col] / contexts.sum()
    table.data = np.maximum(np.log(table.data / expected), 0).astype(np.float32)
    table.data /= (table.power(2).sum(axis=1) + 1e-6)[table.row] ** (plan.evenness / 2)
    table.eliminate_zeros()
    size = min(plan.dimensions, len(words))
    left, values, _ = randomized_svd(table.tocsr(), size, n_iter=plan.iterations, random_state=seed)
    vectors = np.pad(normalize(left * values**plan.emphasis), ((0, 0), (0, plan.dimensions - size)))
    return words, vectors.astype(np.float32)
