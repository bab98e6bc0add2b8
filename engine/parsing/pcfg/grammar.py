"""A binary PCFG as a parser: the most probable derivation, or else the best few partial parses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genepipe.core.model_file import Arrays, ModelFile, checked
from genepipe.core.trees.tree import Tree
from genepipe.parsing.fallback import fallback_tree
from genepipe.parsing.pcfg._cky import IMPOSSIBLE, Chart
from genepipe.parsing.pcfg.emissions import Emissions
from genepipe.parsing.sentence import Sentence, check_labels, pack_names, unpack_names
from genepipe.parsing.transforms import CHAIN, PARTIAL, Transform, without_ancestors

Ints = NDArray[np.int32]

MAX_WORDS = 200
UNITS_PER_NAT = 1 << 14
_MAX_COST = 50 * UNITS_PER_NAT  # keeps the sum over any derivation below IMPOSSIBLE
_CHART_BYTES = 600_000_000


def as_costs(probabilities: ArrayLike) -> Ints:
    with np.errstate(divide="ignore"):
        costs = -np.log(probabilities) * UNITS_PER_NAT
    return np.where(np.isinf(costs), IMPOSSIBLE, np.rint(np.minimum(costs, _MAX_COST))).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Grammar:
    """Symbols are numbered tags first, then phrases, then the root, then partial phrases. `Chart` has the shapes."""

    symbols: Sequence[str]
    tags: int
    priors: Ints  # the cost of each symbol before the root, out of context
    binary: Ints
    unary: Ints
    emissions: Emissions

    @property
    def root(self) -> int:
        return len(self.priors)

    @property
    def max_words(self) -> int:
        return min(MAX_WORDS, int((_CHART_BYTES / 2 / len(self.symbols)) ** 0.5))

    def __str__(self) -> str:
        return f"{len(self.symbols):,} symbols and {len(self.binary) + len(self.unary):,} rules"

    def chart(self, sentence: Sentence) -> Chart:
        tags = as_costs([self.emissions.likelihoods(word) for word in sentence.words])
        return Chart(self.binary, self.unary, tags, len(self.symbols), self.root + 1, sentence.allowed().view(np.uint8))

    def parse(self, sentences: Sequence[Sentence]) -> list[Tree]:
        return [self._parse(sentence) for sentence in sentences]

    def _parse(self, sentence: Sentence) -> Tree:
        chart, words = self.chart(sentence), sentence.words
        if chart.cost(self.root, 0, len(words)) < IMPOSSIBLE:
            return Transform.undo(self.derivation(chart, words, self.root, 0, len(words)))
        return fallback_tree(
            Transform.undo(self.derivation(chart, words, *part)) for part in self._cover(chart, len(words))
        )

    def derivation(self, chart: Chart, words: Sequence[str], symbol: int, start: int, end: int) -> Tree:
        if symbol < self.tags:
            return Tree(self.symbols[symbol], word=words[start])
        children = [self.derivation(chart, words, *child) for child in chart.children(symbol, start, end)]
        return Tree(self.symbols[symbol], children)

    def _cover(self, chart: Chart, length: int) -> list[tuple[int, int, int]]:
        """The fewest phrases and tags that cover the words, and of those the likeliest."""
        best: list[tuple[int, int, list[tuple[int, int, int]]]] = [(0, 0, [])]
        for end in range(1, length + 1):
            options = []
            for start, (count, total, parts) in enumerate(best):
                cost, symbol = chart.cheapest(self.priors, start, end)
                if cost < IMPOSSIBLE:
                    options.append((count + 1, total + cost, [*parts, (symbol, start, end)]))
            best.append(min(options))
        return best[-1][2]

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {"priors": self.priors, "binary": self.binary, "unary": self.unary, "entries": self.emissions.entries}
        names = {"symbols": pack_names(self.symbols), "words": pack_names(self.emissions.words)}
        return {"method": "pcfg", "tags": self.tags}, {**arrays, **names}

    @classmethod
    def load(cls, file: ModelFile) -> Grammar:
        arrays, tags = file.arrays, int(file.settings["tags"])
        symbols, words = unpack_names(arrays, "symbols"), unpack_names(arrays, "words")
        priors = checked(arrays, "priors", np.int32, None)
        binary, unary, entries = (
            checked(arrays, name, np.int32, None, width)
            for name, width in (("binary", 4), ("unary", 3), ("entries", 3))
        )
        check_labels([without_ancestors(part) for symbol in symbols for part in symbol.split(CHAIN)])
        size, root, costs = len(symbols), len(priors), _MAX_COST + 1
        sound = (
            0 < tags <= root < size
            and all(symbol.startswith(PARTIAL) == (number > root) for number, symbol in enumerate(symbols))
            and _within(priors, 0, costs)
            and _within(binary, (tags, 0, 0, 0), (size, root, size, costs))
            and _within(unary, (tags, 0, 0), (root + 1, root, costs))
            and _within(entries, (0, 0, 1), (len(words), tags, 1 << 31))
            and bool((np.diff(unary[:, 0]) >= 0).all())
            and bool(((unary[:, 1] < tags) | (unary[:, 0] == root)).all())
            and all(words)
        )
        if not sound:
            raise ValueError("a rule or a word is out of range")
        return cls(symbols, tags, priors, binary, unary, Emissions(symbols[:tags], words, entries))


def _within(table: Ints, low: ArrayLike, high: ArrayLike) -> bool:
    return bool(((table >= np.asarray(low)) & (table < np.asarray(high))).all())
