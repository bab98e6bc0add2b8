"""P(word | tag), for known and unknown words alike.

A word's tags are first guessed from its spelling: from all word types, then those of its shape, then those that
also share its last one to five letters, each step smoothed by the one before. Its own counts then refine the guess.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from genepipe.core.trees.spelling import folded, plain
from genepipe.parsing.transforms import without_ancestors

Doubles = NDArray[np.float64]

_SUFFIX_LETTERS = 5
_SPELLING_WEIGHT = 4.0  # how many word types the previous step of the guess counts for
_GUESS_WEIGHT = 0.5  # how many occurrences the guess counts for, against a word's own tags
_CONTEXT_WEIGHT = 4.0  # the same for the ancestors of those tags
_UNLIKELY = 1e-4  # of the likeliest tag's probability


def signatures(word: str) -> list[str]:
    """Ever narrower classes of spelling."""
    capitals = (
        "U" if word.isupper() else "C" if word[0].isupper() and word[1:].islower() else "l" if word.islower() else "m"
    )
    kind = capitals + "-" * ("-" in word) + "a" * any(map(str.isalpha, word))
    key = folded(word)
    return ["", kind, *(f"{kind} {key[-size:]}" for size in range(1, min(len(key), _SUFFIX_LETTERS) + 1))]


class Emissions:
    def __init__(self, tags: Sequence[str], words: Sequence[str], entries: NDArray[np.int32]) -> None:
        """`entries` has a row (word, tag, count) for each pair that was seen."""
        self.words, self.entries = words, entries
        self._plain_tag = np.unique([without_ancestors(tag) for tag in tags], return_inverse=True)[1]
        self._totals = np.bincount(entries[:, 1], entries[:, 2], len(tags)) + 1e-9
        self._seen: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        self._spelled: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for word, tag, count in entries.tolist():
            self._seen[words[word]][tag] += count
        for word, counts in self._seen.items():
            total = sum(counts.values())
            for signature in signatures(word):
                for tag, count in counts.items():
                    self._spelled[signature][tag] += count / total

    def _vector(self, counts: dict[int, float]) -> Doubles:
        vector = np.zeros(len(self._totals))
        vector[list(counts)] = list(counts.values())
        return vector

    def _merged(self, vector: Doubles) -> Doubles:
        """For each tag, the sum over all tags that differ from it only in their ancestors."""
        return np.asarray(np.bincount(self._plain_tag, vector)[self._plain_tag], np.float64)

    def likelihoods(self, word: str) -> Doubles:
        """P(word | tag) for every tag, up to a factor that is the same for all."""
        word = plain(word)
        guess = self._totals / self._totals.sum()
        for signature in signatures(word):
            if signature in self._spelled:
                counts = self._vector(self._spelled[signature])
                guess = (counts + _SPELLING_WEIGHT * guess) / (counts.sum() + _SPELLING_WEIGHT)
        counts = self._vector(self._seen.get(word, {}))
        # A capital may only mean that the word comes first, or stands in a title.
        if word != word.lower() and word[1:] == word[1:].lower() and word.lower() in self._seen:
            lower = self._vector(self._seen[word.lower()])
            guess = (lower + _GUESS_WEIGHT * guess) / (lower.sum() + _GUESS_WEIGHT)
        merged_counts, merged_guess = self._merged(counts), self._merged(guess)
        plain_tags = merged_counts + _GUESS_WEIGHT * merged_guess
        plain_tags[plain_tags < _UNLIKELY * plain_tags.max()] = 0
        contexts = (counts + _CONTEXT_WEIGHT * guess / merged_guess) / (merged_counts + _CONTEXT_WEIGHT)
        likelihoods: Doubles = plain_tags * contexts / self._totals
        likelihoods /= likelihoods.max()
        return likelihoods
