"""Each token's summed weights: from raw tokens through a cache of word types, or from the columns of a stream."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, _hashing
from genepipe.core.columns import StoredColumn, unpacked
from genepipe.core.text.normalize import normalize_all
from genepipe.core.text.tokenizer import Indices, TokenBatch
from genepipe.core.text.type_cache import TypeCache
from genepipe.tagging._scores import Summer
from genepipe.tagging.decoding.lattice import Floats
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.features.templates import Conjunction, Window, seeds
from genepipe.tagging.weights import WeightTable
from genepipe.tagging.word_rows import WordRows

WordFacts = Callable[[list[str]], NDArray[np.uint64]]
_ROWS, _FACTS = " rows", " facts"  # no column can have these names


class Scored(NamedTuple):
    scores: Floats  # (tokens, outputs padded)
    types: Indices
    facts: NDArray[np.uint64] | None  # for each type


class _Windows:
    """The window templates over columns that share their codes. A value has one row for each set of offsets."""

    def __init__(self, templates: list[tuple[Window, int, float]], summer: Summer) -> None:
        self._summer = summer
        self._slots = sorted({template.offsets for template, _, _ in templates})
        taps = sorted((offset, slot) for slot, offsets in enumerate(self._slots) for offset in offsets)
        self.taps = np.array(taps, np.int32).reshape(-1, 2)
        targets: dict[tuple[str, int, tuple[int, int]], list[tuple[int, float, int]]] = {}
        for template, seed, step in templates:
            targets.setdefault(template.reading, []).append((seed, step, self._slots.index(template.offsets)))
        self._readings = [(*reading, own) for reading, own in targets.items()]

    def rows(self, cells: Mapping[str, list[str]], count: int) -> NDArray[Any]:
        return self._summer.rows(cells, count, len(self._slots), self._readings)


class Scorer:
    """Both ways add the same numbers in the same order, so they agree to the last bit."""

    def __init__(self, featurizer: Featurizer, weights: WeightTable, facts: WordFacts | None = None) -> None:
        """`facts` is worked out for each word type too, and cached with the rest."""
        self._featurizer, self._facts = featurizer, facts
        self._summer = Summer(weights)
        templates = list(featurizer.features.templates)
        entries = list(zip(templates, seeds(templates).tolist(), weights.steps.tolist(), strict=True))
        windows = [(template, seed, step) for template, seed, step in entries if isinstance(template, Window)]

        def windows_on(*names: str) -> _Windows:
            return _Windows([entry for entry in windows if entry[0].column in names], self._summer)

        self._by_word = windows_on(*featurizer.word_attributes)
        others = dict.fromkeys(t.column for t, _, _ in windows if t.column not in featurizer.word_attributes)
        self._by_token = {name: windows_on(name) for name in others}
        joined = [(template, seed, step) for template, seed, step in entries if isinstance(template, Conjunction)]
        self._joined_columns = list(dict.fromkeys(name for template, _, _ in joined for name in template.columns))
        self._conjunctions = [
            (seed, step, [(self._joined_columns.index(name), offset) for name, offset in template.terms])
            for template, seed, step in joined
        ]
        self._cache = TypeCache()
        self._stream_cache = TypeCache()  # by all of a word's cells, since a stream may have been edited

    def from_tokens(self, batch: TokenBatch, given: Mapping[str, Column]) -> Scored:
        types, known = self._cache.lookup(batch, self._describe)
        columns = {**given, **self._featurizer.context_columns(batch, types, known)}
        return Scored(self._sum(batch.sentence_bounds, types, known, columns), types, known.get(_FACTS))

    def from_columns(self, stored: Mapping[str, StoredColumn], bounds: Indices) -> Floats:
        by_word = self._featurizer.word_attributes
        words = WordRows({name: stored[name] for name in by_word}, int(bounds[-1]))
        numbers, known = self._stream_cache.lookup_keys(
            words.keys, lambda rows: self._sum_words(words.cells(rows), len(rows))
        )
        others = {name: unpacked(column) for name, column in stored.items() if name not in by_word}
        return self._sum(bounds, numbers[words.types], known, others)

    def _describe(self, words: list[str]) -> dict[str, NDArray[Any]]:
        plain = normalize_all(words)
        cells, facts = self._featurizer.describe_words(plain)
        return facts | self._sum_words(cells, len(words)) | ({_FACTS: self._facts(plain)} if self._facts else {})

    def _sum_words(self, cells: Mapping[str, list[str]], count: int) -> dict[str, NDArray[Any]]:
        hashes = {name: _hashing.hash_cells(cells[name]) for name in self._joined_columns if name in cells}
        return {_ROWS: self._by_word.rows(cells, count), **hashes}

    def _sum(
        self, bounds: Indices, types: Indices, known: Mapping[str, NDArray[Any]], columns: Mapping[str, Column]
    ) -> Floats:
        groups = [(known[_ROWS], types, self._by_word.taps)]
        for name, windows in self._by_token.items():
            values, codes = columns[name]
            groups.append((windows.rows({name: values}, len(values)), codes, windows.taps))
        hashed = [
            (known[name], types)
            if name in self._featurizer.word_attributes
            else (_hashing.hash_cells(columns[name].values), columns[name].codes)
            for name in self._joined_columns
        ]
        return self._summer.scores(bounds, groups, hashed, self._conjunctions)
