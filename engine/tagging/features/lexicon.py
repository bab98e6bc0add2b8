"""Lists of names, matched by their letters and digits alone: `IL-2`, `IL 2` and `il2` are one name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column
from genepipe.core.key_index import KeyIndex, Keys
from genepipe.core.model_file import Arrays, checked
from genepipe.core.text.normalize import normalize, normalize_all
from genepipe.core.text.tokenizer import Tokens
from genepipe.errors import UsageError
from genepipe.tagging.features.word_attributes import NONE, WordAttribute
from genepipe.vocabulary import _matching

MAX_SOURCES = 12
_PIECE = re.compile(r"[A-Z]+(?![a-z]{3})|[A-Z]?[a-z]+|[0-9]+")  # where text may put a space or hyphen in a name
_KEYS_PER_FILTER_WORD = 8


class Lexicon:
    """Gives the column `lexicon`: where the token stands in the longest match, and what is known of that name.

    The column `listed` tells the same of the word by itself, which a longer match would hide.
    """

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        self.settings, self.arrays = settings, arrays
        self.sources = [str(name) for name in settings["sources"]]
        self.index = KeyIndex(arrays)
        self.entries = checked(arrays, "entries", np.uint16, len(self.index))
        if not len(bloom := checked(arrays, "bloom", np.uint64, None)):
            raise ValueError("the lexicon has no filter")
        describe = partial(_cell, self.sources)
        self._matcher = _matching.Matcher(self.index, self.entries, bloom, describe)
        self._own_cell = cache(lambda own: "|".join(describe(own).split("|")[2:]) or NONE)
        self.word_attributes: dict[str, WordAttribute] = {"listed": self._listed}
        self.context_attributes = {"lexicon": self._column}

    @classmethod
    def build(cls, sources: Mapping[str, Iterable[str]]) -> Lexicon:
        if len(sources) > MAX_SOURCES:
            raise UsageError(f"{len(sources)} lexicons is past the limit of {MAX_SOURCES}; join some of the files")
        keys, flags, prefixes = [], [], set[str]()
        for number, listed in enumerate(sources.values()):
            names = [normalize(name) for name in listed]
            own_keys, cases = _matching.keys_and_cases(_matching.word_facts(names))
            keys.append(own_keys)
            flags.append(np.uint16(16 << number) | np.uint16(1) << cases)
            prefixes.update(name[: piece.start()] for name in names for piece in _PIECE.finditer(name))
        distinct, rows = np.unique(np.concatenate(keys), return_inverse=True)
        entries = np.zeros(len(distinct), np.uint16)
        np.bitwise_or.at(entries, rows, np.concatenate(flags))
        arrays = {
            **KeyIndex.build(distinct).arrays(),
            "entries": entries,
            "bloom": _bloom_filter(list(prefixes), distinct),
        }
        return cls({"sources": list(sources)}, arrays)

    def facts(self, tokens: Tokens) -> Keys:
        return tokens.word_types.facts(self._matcher.facts)

    def lists_as_written(self, words: list[str]) -> NDArray[np.bool_]:
        return np.array([cell.startswith("S=") for cell in self._listed(normalize_all(words))], np.bool_)

    def _listed(self, words: list[str]) -> list[str]:
        codes = self._matcher.facts(words).view(np.uint32)[:, 7]  # the upper half of OWN: the word's code as a name
        return [*map(self._own_cell, codes.tolist())]

    def _column(self, tokens: Tokens) -> Column:
        codes = self._matcher.longest_matches(tokens.sentence_bounds, tokens.types, self.facts(tokens))
        return Column(self._matcher.cells, codes)


def _cell(sources: list[str], match: int) -> str:
    if not match:
        return NONE
    code = match - 1
    place, case, size = "SEBI"[code & 3], "=~"[not code & 4], ("2", "3", "4-6", "7+")[code >> 3 & 3]
    listing = [name for number, name in enumerate(sources) if code >> 5 + number & 1]
    return "|".join([place, f"{place}{case}{size}", *(f"{place}{case}{name}" for name in listing)])


def _bloom_filter(prefixes: list[str], names: Keys) -> NDArray[np.uint64]:
    """Small enough to stay in the cache, where it answers nearly every question; see `passes` in the kernel."""
    starts = np.unique(_matching.keys_and_cases(_matching.word_facts(prefixes))[0])
    words = np.zeros((len(starts) + len(names)) // _KEYS_PER_FILTER_WORD + 1, np.uint64)
    for keys, shifts in ((starts, (0, 6, 12)), (names, (14, 20, 26))):
        for shift in shifts:
            np.bitwise_or.at(words, (keys >> 32) * len(words) >> 32, np.uint64(1) << (keys >> shift & 63))
    return words
