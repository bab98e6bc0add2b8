"""Word vectors from unlabelled text: the SVD of each word's positive PMI with its neighbours at ±1 and ±2."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from genepipe.core.trees.spelling import folded, plain
from genepipe.parsing.neural.layers import Floats

DIMENSIONS = 64
_WORDS = 36_000
_NEIGHBOURS = 4_000
_MIN_COUNT = 4
_EDGE = ""


def word_vectors(sentences: Iterable[Sequence[str]]) -> tuple[list[str], Floats]:
    """The commonest folded words, and a vector of length √DIMENSIONS / 2 for each."""
    from scipy.sparse import coo_array, hstack
    from sklearn.utils.extmath import randomized_svd

    spellings: dict[str, int] = defaultdict(count().__next__)
    text = np.fromiter((spellings[word] for sentence in sentences for word in (*sentence, _EDGE)), np.int32)
    keys, key_of = np.unique(
        np.array([word and folded(plain(word)) for word in spellings], object), return_inverse=True
    )
    counts = np.bincount(key_of[text], minlength=len(keys))
    ranked = np.argsort(-counts, kind="stable")
    text = np.argsort(ranked).astype(np.int32)[key_of][text]
    size = min(_WORDS, int((counts >= _MIN_COUNT).sum()))
    if size < 2:
        return [], np.zeros((0, DIMENSIONS), np.float32)
    blocks = []
    for offset in (-2, -1, 1, 2):
        neighbours = np.roll(text, offset)
        known = (text < size) & (neighbours < _NEIGHBOURS)
        pairs = coo_array((np.ones(known.sum(), np.float32), (text[known], neighbours[known])), (size, _NEIGHBOURS))
        blocks.append(pairs.tocsr())
    table = hstack(blocks).tocoo()
    smoothed = table.sum(axis=0) ** 0.75
    lift = np.log(table.data / table.sum(axis=1)[table.row] / smoothed[table.col] * smoothed.sum())
    table.data = np.maximum(lift, 0).astype(np.float32)
    table = table.tocsr()
    table.eliminate_zeros()
    # Rows of equal length keep the commonest words from taking all the dimensions.
    table = table.multiply(1 / np.sqrt(table.power(2).sum(axis=1) + 1e-6)[:, None] ** 0.5).tocsr()
    left, values, _ = randomized_svd(table, min(DIMENSIONS, size), n_iter=5, random_state=0)
    vectors = np.pad(left * values**0.25, ((0, 0), (0, DIMENSIONS - len(values))))
    vectors *= DIMENSIONS**0.5 / 2 / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return keys[ranked[:size]].tolist(), vectors.astype(np.float32)
