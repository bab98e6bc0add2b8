"""What is known of the word types seen so far, in bounded memory."""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Indices
from genepipe.core._hashing import Numbering
from genepipe.core.memory import aligned_empty
from genepipe.core.text.tokenizer import Tokens

Tables = dict[str, NDArray[Any]]  # a row for each word type

CACHE_BYTES = 80 << 20
_WORDS_AT_ONCE = 1024  # their cells take far more room than their rows, and should stay in the CPU's cache


class TypeCache(threading.local):
    """Each thread has its own, so that none waits. When full it starts afresh: frequent words are soon back."""

    def __init__(self, size: int = CACHE_BYTES) -> None:
        self._size = size
        self._clear()

    def _clear(self) -> None:
        self._numbering = Numbering()
        self._tables: Tables = {}
        self._filled = self._capacity = 0

    def of_words(self, tokens: Tokens, describe: Callable[[list[str]], Tables]) -> tuple[Indices, Tables]:
        """Each token's row in the tables. `describe` is given the words that are new."""
        rows, tables = self.of_keys(tokens.type_keys, lambda new: describe(tokens.spellings(new)))
        return rows.take(tokens.types), tables

    def of_keys(self, keys: NDArray[np.uint64], describe: Callable[[Indices], Tables]) -> tuple[Indices, Tables]:
        """Each key's row in the tables. `describe` is given the places of the keys that are new."""
        # The counts differ if the last call was interrupted.
        if self._filled > self._capacity or self._filled != self._numbering.count:
            self._clear()
        rows, new = self._numbering.number(keys)
        for first in range(0, max(len(new), not self._tables), _WORDS_AT_ONCE):
            some = new[first : first + _WORDS_AT_ONCE]
            self._append(describe(some), len(some))
        return rows, self._tables

    def _append(self, new: Tables, count: int) -> None:
        if not self._tables:
            row_bytes = sum(table.itemsize * int(np.prod(table.shape[1:])) for table in new.values())
            self._capacity = self._size // (row_bytes + 64)
        filled = self._filled + count
        for name, rows in new.items():
            table = self._tables.get(name, rows[:0])
            if len(table) < filled:
                # Untouched pages cost nothing, so the whole capacity and a batch's overshoot are reserved at once.
                grown = aligned_empty(
                    (max(self._numbering.count, self._capacity * 5 // 4), *rows.shape[1:]), rows.dtype
                )
                grown[: self._filled] = table[: self._filled]
                table = grown
            table[self._filled : filled] = rows
            self._tables[name] = table
        self._filled = filled
