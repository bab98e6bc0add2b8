"""Word vectors and clusters from unlabelled text: the PPMI of a word's neighbours, reduced by SVD."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize as unit_rows
from sklearn.utils.extmath import randomized_svd

from genepipe.core import Column, Document
from genepipe.core.batching import batches
from genepipe.core.text.normalize import normalize
from genepipe.core.text.tokenizer import Vocabulary, scan
from genepipe.errors import DataError
from genepipe.tagging.features.word_table import VECTOR_LEVELS, WordTable

CLUSTERS = (64, 256, 1024)
_OFFSETS = (-2, -1, 1, 2)
_CONTEXT_WORDS = 12_000
_CONTEXT_SMOOTHING = 0.75  # keeps rare neighbours from dominating, as in word2vec
_LEVELS_PER_DEVIATION = 8 / 3


def learn(documents: Iterable[Document], dimensions: int = 48, min_count: int = 4, seed: int = 0) -> WordTable:
    words, tokens = _lower_case_tokens(documents)
    counts = np.bincount(tokens, minlength=len(words))
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    if len(ranked) < max(CLUSTERS):
        raise DataError(f"only {len(ranked)} words occur {min_count} times; word vectors need far more text")
    ranks = np.full(len(words), len(ranked), np.int32)
    ranks[ranked] = np.arange(len(ranked))
    left, singular, _ = randomized_svd(_ppmi(ranks[tokens], len(ranked)), 2 * dimensions, n_iter=3, random_state=seed)
    vectors = unit_rows(left * np.sqrt(singular))
    short = unit_rows(vectors[:, :dimensions])
    deviations = (short - short.mean(axis=0)) * np.sqrt(dimensions)
    levels = np.clip(np.floor(deviations * _LEVELS_PER_DEVIATION + VECTOR_LEVELS / 2), 0, VECTOR_LEVELS - 1)
    fields = {}
    for size in CLUSTERS:
        means = MiniBatchKMeans(size, batch_size=4096, n_init=1, max_iter=15, init="random", random_state=seed)
        clusters = means.fit_predict(vectors)
        fields[f"cluster{size}"] = np.column_stack([ord("A") + clusters // 40, ord("0") + clusters % 40]).astype(
            np.uint8
        )
    return WordTable.build([words[word] for word in ranked], levels.astype(np.uint8), fields)


def _lower_case_tokens(documents: Iterable[Document]) -> tuple[list[str], NDArray[np.int32]]:
    vocabulary, words, parts = Vocabulary(), list[str](), [np.empty(0, np.int32)]
    for batch in batches(documents):
        types, new = scan(batch).word_types(vocabulary)
        words += new
        parts.append(types)
    lower = Column.of(normalize(word).lower() for word in words)
    return lower.values, lower.codes[np.concatenate(parts)]


def _ppmi(tokens: NDArray[np.int32], size: int) -> sparse.csr_array:
    """Rows are the `size` frequent words; a token numbered `size` is a rare one."""
    blocks = []
    for offset in _OFFSETS:
        word, neighbour = (tokens[:-offset], tokens[offset:]) if offset > 0 else (tokens[-offset:], tokens[:offset])
        kept = (word < size) & (neighbour < min(size, _CONTEXT_WORDS))
        ones = np.ones(np.count_nonzero(kept), np.float32)
        blocks.append(sparse.csr_array((ones, (word[kept], neighbour[kept])), shape=(size, _CONTEXT_WORDS)))
    counts = sparse.hstack(blocks).tocoo()
    contexts = counts.sum(axis=0) ** _CONTEXT_SMOOTHING
    expected = counts.sum(axis=1)[counts.row] * contexts[counts.col] / contexts.sum()
    counts.data = np.maximum(np.log(counts.data / expected), 0).astype(np.float32)
    return unit_rows(counts.tocsr())
