"""A word as the network's input: spelling features with learned vectors, and fixed vectors from unlabelled text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from genepipe.core import Floats
from genepipe.core.trees.spelling import folded, last_part, shape
from genepipe.nn.layers import Indices

ABSENT = 0  # the row of zeros in both tables
_MIN_WORD_COUNT = 2
_MIN_FEATURE_TYPES = 4


def spelling_features(word: str) -> list[str]:
    """The first feature is the word itself."""
    key = folded(word)
    first, hyphen, _ = key.partition("-")
    return [
        f"w{key}",
        f"h{shape(word)}",
        f"c{word[0].isupper():d}{word[1:].islower():d}{word[-1].islower():d}{min(len(word), 6)}",
        f"f{first if hyphen else ''}",
        f"l{last_part(key) if hyphen else ''}",
        f"p{key[:3]}",
        *(f"{size}{key[-size:]}" for size in range(1, 5)),
    ]


class WordInputs:
    def __init__(self, features: Sequence[str], words: Sequence[str], vectors: Floats) -> None:
        """`features` and `words` name the rows of their tables from 1."""
        self.features = {feature: row for row, feature in enumerate(features, 1)}
        self.words = {word: row for row, word in enumerate(words, 1)}
        self.vectors = vectors

    @classmethod
    def of(cls, counts: Mapping[str, int], words: Sequence[str], vectors: Floats) -> WordInputs:
        """The inputs for the words of a treebank. What is too rare to learn from is left out."""
        tokens: Counter[str] = Counter()
        types: Counter[str] = Counter()
        for word, count in counts.items():
            identity, *others = spelling_features(word)
            tokens[identity] += count
            types.update(others)
        kept = [feature for feature, count in tokens.items() if count >= _MIN_WORD_COUNT]
        kept += [feature for feature, count in types.items() if count >= _MIN_FEATURE_TYPES]
        return cls(sorted(kept), words, np.pad(vectors, ((1, 0), (0, 0))))

    def rows(self, words: Sequence[str]) -> tuple[Indices, Indices]:
        """For each word, its rows of the feature table, and the vector rows of itself and of its last part."""
        feature, vector = self.features.get, self.words.get
        features = [[feature(name, ABSENT) for name in spelling_features(word)] for word in words]
        vectors = [(vector(key, ABSENT), vector(last_part(key), ABSENT)) for key in map(folded, words)]
        return np.array(features, np.int64), np.array(vectors, np.int64)
