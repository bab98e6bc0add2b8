"""What unlabelled text says about each word: its vector and its clusters."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.features import _hashing
from genepipe.features.context_attributes import ContextAttribute
from genepipe.features.key_index import KeyIndex
from genepipe.features.word_attributes import NONE
from genepipe.storage.container import Arrays, checked


class WordTable:
    """Gives a column for each of its fields. A field is a fixed number of ASCII characters for each word."""

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        self.settings, self.arrays = settings, arrays
        self._index = KeyIndex(arrays)
        self._fields = {name: checked(arrays, name, np.uint8, len(self._index), None) for name in settings["fields"]}
        self.word_attributes = {name: partial(self._cells, name) for name in self._fields}
        self.context_attributes: dict[str, ContextAttribute] = {}

    @classmethod
    def build(cls, words: list[str], fields: Mapping[str, NDArray[np.uint8]]) -> WordTable:
        """`words` are lower case, and `fields` have a row for each."""
        keys, rows = np.unique(_hashing.hash_cells(words), return_index=True)
        arrays = {name: field[rows] for name, field in fields.items()}
        return cls({"fields": list(fields)}, {**KeyIndex.build(keys).arrays(), **arrays})

    def rows(self, words: list[str]) -> NDArray[np.int32]:
        return self._index.find(_hashing.hash_cells([word.lower() for word in words]))

    def _cells(self, name: str, words: list[str]) -> list[str]:
        rows, field = self.rows(words), self._fields[name]
        if not len(field):
            return [NONE] * len(words)
        text, width = field[rows].tobytes().decode("latin-1"), field.shape[1]
        return [text[n * width : (n + 1) * width] if row >= 0 else NONE for n, row in enumerate(rows.tolist())]
