"""What unlabelled text says about each word: its vector and its clusters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import _hashing
from genepipe.core.key_index import KeyIndex
from genepipe.core.model_file import Arrays, checked
from genepipe.tagging.features import _spelling
from genepipe.tagging.features.context_attributes import ContextAttribute

VECTOR = "vector"
VECTOR_LEVELS = 16
# A stored byte is two dimensions. In a cell each is a character, 3/32 apart; see `Parts` in core/_hashing.pyx.
_CHARACTERS = (ord("P") - 22 + 3 * np.array([divmod(byte, VECTOR_LEVELS) for byte in range(256)])).astype(np.uint8)
_AS_THEY_ARE = np.arange(256, dtype=np.uint8)[:, None]


class WordTable:
    """Gives a column for each of its fields. A field is a fixed number of ASCII characters for each word."""

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        self.settings, self.arrays = settings, arrays
        self.index = KeyIndex(arrays)
        self._fields = {name: checked(arrays, name, np.uint8, len(self.index), None) for name in settings["fields"]}
        if not len(self.index):
            raise ValueError("the word table is empty")
        self._latest: tuple[list[str], NDArray[np.int32]] = ([], np.empty(0, np.int32))
        self.word_attributes = {name: partial(self._cells, name) for name in self._fields}
        self.context_attributes: dict[str, ContextAttribute] = {}

    @classmethod
    def build(cls, words: Sequence[str], vectors: NDArray[np.uint8], fields: Arrays) -> WordTable:
        """`words` are lower case. `vectors` has an even number of levels below VECTOR_LEVELS for each."""
        keys, rows = np.unique(_hashing.hash_cells(list(words)), return_index=True)
        packed = {VECTOR: vectors[:, ::2] * np.uint8(VECTOR_LEVELS) + vectors[:, 1::2], **fields}
        arrays = {name: field[rows] for name, field in packed.items()}
        return cls({"fields": list(arrays)}, {**KeyIndex.build(keys).arrays(), **arrays})

    def _cells(self, name: str, words: list[str]) -> _hashing.Cells:
        latest, rows = self._latest
        if latest is not words:  # every field is asked about the same list in turn
            _, rows = self._latest = words, self.index.find(_hashing.hash_cells([*map(str.lower, words)]))
        return _spelling.Stored(self._fields[name], rows, _CHARACTERS if name == VECTOR else _AS_THEY_ARE)
