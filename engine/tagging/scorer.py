"""Each token's summed weights: from raw tokens through a cache of word types, or from the columns of a stream."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.decoding.lattice import Floats
from genepipe.features import _hashing
from genepipe.features.featurizer import Featurizer
from genepipe.features.templates import Conjunction, Window, seeds
from genepipe.records import Column
from genepipe.tagging._scores import Summer
from genepipe.text.type_cache import TypeCache
from genepipe.tagging.weights import WeightTable
from genepipe.text.tokenizer import Indices, TokenBatch

_ROWS = " rows"  # no column can have this name


class _Windows:
    """The window templates over columns that share their codes. A value has one row for each set of offsets."""

    def __init__(self, templates: list[tuple[Window, int, float]], summer: Summer) -> None:
        self._summer = summer
        self._slots = sorted({template.offsets for template, _, _ in templates})
        taps = sorted((offset, slot) for slot, offsets in enumerate(self._slots) for offset in offsets)
        self._taps = np.array(taps, np.int32).reshape(-1, 2)
        targets: dict[tuple[str, int, tuple[int, int]], list[tuple[int, float, int]]] = {}
        for template, seed, step in templates:
            targets.setdefault(template.reading, []).append((seed, step, self._slots.index(template.offsets)))
        self._readings = [(*reading, own) for reading, own in targets.items()]

    def rows(self, cells: Mapping[str, list[str]], count: int) -> NDArray[Any]:
        return self._summer.rows(cells, count, len(self._slots), self._readings)

    def add(self, scores: Floats, rows: NDArray[Any], codes: Indices, bounds: Indices) -> None:
        self._summer.add_rows(scores, rows, codes, bounds, self._taps)


class Scorer:
    """Both ways add the same numbers in the same order, so they agree to the last bit."""

    def __init__(self, featurizer: Featurizer, weights: WeightTable) -> None:
        self._featurizer, self._width = featurizer, weights.width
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

    def from_tokens(self, batch: TokenBatch, given: Mapping[str, Column]) -> tuple[Floats, dict[str, Column]]:
        """The scores, and the columns that do not depend on the word alone."""
        types, known = self._cache.lookup(batch, self._describe)
        columns = {**given, **self._featurizer.context_columns(batch, types, known)}
        return self._sum(batch.sentence_bounds, types, known, columns), columns

    def from_columns(self, columns: Mapping[str, Column], bounds: Indices) -> Floats:
        names = list(self._featurizer.word_attributes)
        types, cells = _distinct_rows([columns[name] for name in names], int(bounds[-1]))
        known = self._sum_words(dict(zip(names, cells, strict=True)), len(cells[0]) if cells else 1)
        return self._sum(bounds, types, known, columns)

    def _describe(self, words: list[str]) -> dict[str, NDArray[Any]]:
        cells, facts = self._featurizer.describe_words(words)
        return facts | self._sum_words(cells, len(words))

    def _sum_words(self, cells: Mapping[str, list[str]], count: int) -> dict[str, NDArray[Any]]:
        hashes = {name: _hashing.hash_cells(cells[name]) for name in self._joined_columns if name in cells}
        return {_ROWS: self._by_word.rows(cells, count), **hashes}

    def _sum(
        self, bounds: Indices, types: Indices, known: Mapping[str, NDArray[Any]], columns: Mapping[str, Column]
    ) -> Floats:
        scores = np.zeros((len(types), self._width), np.float32)
        self._by_word.add(scores, known[_ROWS], types, bounds)
        for name, windows in self._by_token.items():
            values, codes = columns[name]
            windows.add(scores, windows.rows({name: values}, len(values)), codes, bounds)
        hashes = np.empty((len(self._joined_columns), len(types)), np.uint64)
        for row, name in zip(hashes, self._joined_columns, strict=True):
            if name in self._featurizer.word_attributes:
                known[name].take(types, out=row, mode="clip")
            else:
                _hashing.hash_cells(columns[name].values).take(columns[name].codes, out=row, mode="clip")
        self._summer.add_conjunctions(scores, hashes, bounds, self._conjunctions)
        return scores


def _distinct_rows(columns: list[Column], tokens: int) -> tuple[Indices, list[list[str]]]:
    """Each token's number among the distinct rows of `columns`, and those rows' cells by column."""
    if columns and all(c.codes is columns[0].codes and len(c.values) == len(columns[0].values) for c in columns):
        return columns[0].codes, [column.values for column in columns]
    keys = np.zeros(tokens, np.uint64)
    for values, codes in columns:
        keys = _hashing.combine(keys, _hashing.hash_cells(values)[codes])
    _, firsts, types = np.unique(keys, return_index=True, return_inverse=True)
    return types.astype(np.int32), [Column(values, codes[firsts]).cells() for values, codes in columns]
