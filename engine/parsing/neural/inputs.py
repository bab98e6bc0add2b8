"""A word as the network's input: spelling features with learned vectors, and fixed vectors from unlabelled text."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np

from genepipe.core import Floats
from genepipe.core.trees.spelling import folded, last_part, plain, shape
from genepipe.nn.layers import Indices

ABSENT = 0  # the row of zeros in both tables
_MIN_WORD_COUNT = 2
_MIN_FEATURE_TYPES = 4
_CACHED_WORDS = 50_000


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
        f"1{key[-1:]}",
        f"2{key[-2:]}",
        f"3{key[-3:]}",
        f"4{key[-4:]}",
    ]


class WordInputs:
    def __init__(self, features: Sequence[str], words: Sequence[str], vectors: Floats) -> None:
        """`features` and `words` name the rows of their tables from 1."""
        self.features, self.words = (
            dict(zip(names, range(1, len(names) + 1), strict=True)) for names in (features, words)
        )
        self.vectors = vectors
        self._cached_rows = lru_cache(_CACHED_WORDS)(self._rows)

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
        rows = np.frombuffer(b"".join(map(self._cached_rows, words)), np.int64).reshape(len(words), -1)
        return rows[:, :-2], rows[:, -2:]

    def _rows(self, word: str) -> bytes:
        features = spelling_features(plain(word))
        key = features[0][1:]
        vectors = self.words.get(key, ABSENT), self.words.get(last_part(key), ABSENT)
        return array("q", [*map(self.features.get, features, repeat(ABSENT)), *vectors]).tobytes()
