"""Each token's summed weights: from raw tokens through a cache of word types, or from the columns of a stream."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, Floats, Indices, _hashing
from genepipe.core.columns import StoredColumn, distinct
from genepipe.core.key_index import Keys
from genepipe.core.memory import aligned
from genepipe.core.text.tokenizer import Tokens
from genepipe.core.text.word_types import WordCache
from genepipe.nn._kernels import Matrix
from genepipe.tagging._scores import WeightSums
from genepipe.tagging.decoding._network import IntegerNetwork
from genepipe.tagging.decoding.decoder import Decoder
from genepipe.tagging.decoding.network import OFFSETS, NetworkDecoder
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.features.templates import Conjunction, Window, seeds
from genepipe.tagging.network_layers import Head, network_layers
from genepipe.tagging.weights import WeightTable
from genepipe.tagging.word_rows import Coded, WordRows


class Unscored(NamedTuple):
    """Stands for the scores of a small network, whose spans can be had in integers without ever storing them."""

    spans: Callable[[float], Indices]  # from a floor
    scores: Callable[[], Floats]


Scores = Floats | Unscored


def floats(scores: Scores) -> Floats:
    return scores.scores() if isinstance(scores, Unscored) else scores


class _Windows:
    """The window templates over columns that share their codes. A value has one row for each set of offsets.

    In a network, the row for offset 0 becomes one for each offset of its window, and takes in those offsets' rows.
    """

    def __init__(self, templates: list[tuple[Window, int, float]], sums: WeightSums, spread: Matrix | None) -> None:
        self._sums = sums
        self._slots = sorted({template.offsets for template, _, _ in templates})
        self._spread = spread if (0,) in self._slots else None
        window = [(offset,) for offset in OFFSETS] if self._spread else []
        final = window + [own for own in self._slots if own not in window]
        self._places, self._final = [final.index(own) for own in self._slots], len(final)
        taps = sorted((offset, slot) for slot, offsets in enumerate(final) for offset in offsets)
        self.taps = np.array(taps, np.int32).reshape(-1, 2)
        targets: dict[tuple[str, int, tuple[int, int]], list[tuple[int, float, int]]] = {}
        for template, seed, step in templates:
            targets.setdefault(template.reading, []).append((seed, step, self._slots.index(template.offsets)))
        self._readings = [(*reading, own) for reading, own in targets.items()]

    def rows(self, cells: Mapping[str, list[str] | _hashing.Cells], count: int) -> NDArray[Any]:
        rows = self._sums.rows(cells, count, len(self._slots), self._readings)
        if not self._spread:
            return rows
        centre = self._slots.index((0,))
        spread = self._sums.spread(rows[:, centre], self._spread)
        if self._final > len(OFFSETS):
            spread = np.pad(spread, ((0, 0), (0, self._final - len(OFFSETS)), (0, 0)))
        for slot, place in enumerate(self._places):
            if slot != centre:
                spread[:, place] += rows[:, slot]
        return spread


class Scorer:
    """Both ways add the same numbers in the same order, so they agree to the last bit."""

    def __init__(self, featurizer: Featurizer, weights: WeightTable, decoders: Sequence[Decoder]) -> None:
        spread, head = network_layers(decoders, weights.width)
        self._head: Head | None = head
        self._featurizer = featurizer
        self._sums = WeightSums(weights)
        templates = list(featurizer.features.templates)
        entries = list(zip(templates, seeds(templates).tolist(), weights.steps.tolist(), strict=True))
        windows = [(template, seed, step) for template, seed, step in entries if isinstance(template, Window)]

        def windows_on(*names: str) -> _Windows:
            return _Windows([entry for entry in windows if entry[0].column in names], self._sums, spread)

        self._by_word = windows_on(*featurizer.word_attributes)
        others = dict.fromkeys(t.column for t, _, _ in windows if t.column not in featurizer.word_attributes)
        self._by_token = {name: windows_on(name) for name in others}
        joined = [(template, seed, step) for template, seed, step in entries if isinstance(template, Conjunction)]
        self._joined_columns = list(dict.fromkeys(name for template, _, _ in joined for name in template.columns))
        self._conjunctions = [
            (seed, step, [(self._joined_columns.index(name), offset) for name, offset in template.terms])
            for template, seed, step in joined
        ]
        first, *others_too = decoders
        taps = [own.taps.tolist() for own in (self._by_word, *self._by_token.values())]
        self.integers: IntegerNetwork | None = None
        if isinstance(first, NetworkDecoder) and first.has_lanes and weights.quantized and not (others_too or joined):
            self.integers = IntegerNetwork(first, self._sums.row_step) if IntegerNetwork.fits(first, taps) else None
        self._latest: dict[str, tuple[list[str], NDArray[Any]]] = {}
        self._hashers = {name: partial(self._hashes, name) for name in self._joined_columns}
        self._stream_words = WordCache()  # by all of a word's cells, since a stream may have been edited

    def from_tokens(self, tokens: Tokens, given: Mapping[str, Column]) -> Scores:
        """Shape (tokens, outputs padded)."""
        facts, columns = tokens.word_types.facts, {**given, **self._featurizer.context_columns(tokens)}
        hashed = {name: (facts(own), tokens.types) for name, own in self._hashers.items() if name not in columns}
        return self._sum(tokens.sentence_bounds, (facts(self._word_rows), tokens.types), columns, hashed)

    def from_columns(self, stored: Mapping[str, StoredColumn], bounds: Indices) -> Scores:
        by_word = self._featurizer.word_attributes
        words = WordRows({name: stored[name] for name in by_word}, int(bounds[-1]))
        rows = words.in_table(self._stream_words, self._by_word.rows)
        hashed = {name: words.hashed(name) for name in self._joined_columns if name in by_word}
        others = {name: distinct(column) for name, column in stored.items() if name not in by_word}
        return self._sum(bounds, rows, others, hashed)

    def _word_rows(self, words: list[str]) -> NDArray[Any]:
        return self._by_word.rows(
            {name: own(words) for name, own in self._featurizer.word_attributes.items()}, len(words)
        )

    def _hashes(self, name: str, words: list[str]) -> Keys:
        return _hashing.hash_cells([*self._featurizer.word_attributes[name](words)])

    def _value_rows(self, name: str, values: list[str]) -> NDArray[Any]:
        """Many columns have the same list of values in every batch, and that of a lexicon only grows."""
        latest, rows = self._latest.get(name, (None, None))
        if rows is None or latest is not values or len(rows) < len(values):
            known = [rows] if latest is values and rows is not None else []
            new = values[sum(map(len, known)) :]
            rows = aligned(np.concatenate([*known, self._by_token[name].rows({name: new}, len(new))]))
            self._latest[name] = values, rows
        return rows

    def _sum(self, bounds: Indices, words: Coded, columns: Mapping[str, Column], hashed: dict[str, Coded]) -> Scores:
        groups = [(*words, self._by_word.taps)]
        for name, windows in self._by_token.items():
            groups.append((self._value_rows(name, columns[name].values), columns[name].codes, windows.taps))
        joined = [
            hashed.get(name) or (_hashing.hash_cells(columns[name].values), columns[name].codes)
            for name in self._joined_columns
        ]
        scores = partial(self._sums.scores, bounds, groups, joined, self._conjunctions, self._head)
        return Unscored(partial(self.integers.spans, bounds, groups), scores) if self.integers else scores()
