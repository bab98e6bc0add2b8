"""Learning a tagger's word vectors and clusters from unlabelled text."""

from collections.abc import Iterable

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.preprocessing import normalize as unit_rows

from genepipe.core import Column, Document
from genepipe.core.batching import batches
from genepipe.core.text.normalize import normalize
from genepipe.core.text.tokenizer import cut_tokens
from genepipe.core.text.word_types import WordTypes
from genepipe.errors import DataError
from genepipe.nn.word_vectors import Plan, word_vectors
from genepipe.tagging.features.word_table import VECTOR_LEVELS, WordTable

CLUSTERS = (64, 256, 1024)
_VECTORS = Plan(dimensions=96, neighbours=12_000, evenness=1, emphasis=0.5, iterations=3)
_LEVELS_PER_DEVIATION = 8 / 3


def learn_word_table(
    documents: Iterable[Document], seed: int = 0, size: int = 48, most: int | None = None
) -> WordTable:
    """For the `most` common words. It keeps `size` dimensions, though the clusters see all of them."""
    words, vectors = word_vectors(lower_case_tokens(documents), _VECTORS._replace(most_words=most), seed)
    if len(words) < max(CLUSTERS):
        raise DataError(f"only {len(words)} words occur {_VECTORS.least_count} times; word vectors need far more text")
    short = unit_rows(vectors[:, :size])
    deviations = (short - short.mean(axis=0)) * np.sqrt(size)
    levels = np.clip(np.floor(deviations * _LEVELS_PER_DEVIATION + VECTOR_LEVELS / 2), 0, VECTOR_LEVELS - 1)
    fields = {}
    for size in CLUSTERS:
        means = MiniBatchKMeans(size, batch_size=4096, n_init=1, max_iter=15, init="random", random_state=seed)
        high, low = np.divmod(means.fit_predict(vectors), 40)
        fields[f"cluster{size}"] = np.column_stack([ord("A") + high, ord("0") + low]).astype(np.uint8)
    return WordTable.build(words, levels.astype(np.uint8), fields)


def lower_case_tokens(documents: Iterable[Document]) -> Column:
    types = WordTypes()
    parts = [np.empty(0, np.int32), *(cut_tokens(batch, None, types).types.copy() for batch in batches(documents))]
    lower = Column.of(normalize(word).lower() for word in types.words())
    return Column(lower.values, lower.codes[np.concatenate(parts)])
