"""The distinct words that have been met, and what each step has worked out about them, in bounded memory."""

import marshal
import math
import threading
from collections.abc import Callable, Hashable
from typing import Any

from numpy.typing import NDArray

from genepipe.core._hashing import Numbering
from genepipe.core.memory import aligned_empty
from genepipe.core.text.normalize import normalize_all

Table = NDArray[Any]  # a row for each word type, and perhaps spare ones
Describe = Callable[[list[str]], Table]

BUDGET = 108 << 20  # bytes
_WORD_BYTES = 60  # of a word's spelling and its slots in the hash table
_OBJECT_BYTES = 250  # a guess, for a table of objects
_RESERVED_WORDS = 1 << 18
_WORDS_AT_ONCE = 1024  # their cells take far more room than their rows, and should stay in the CPU's cache


class WordTypes:
    """A word's type is its number in order of first sight. With no `budget`, it serves one batch and keeps no table."""

    def __init__(self, budget: int = 0) -> None:
        self.numbering, self._budget, self._row_bytes = Numbering(), budget, _WORD_BYTES
        self.recent: list[str] = []  # the last words, as written
        self._plain: list[str] = []  # the first of those, normalised
        self._packed: dict[int, bytes] = {}  # the earlier words, which are seldom needed again, by their first type
        self._tables: dict[Hashable, tuple[Table, int]] = {}  # and how many rows of each are filled

    @property
    def is_full(self) -> bool:
        return self.numbering.count * self._row_bytes > self._budget

    def pack(self) -> None:
        while len(self.recent) > 2 * _WORDS_AT_ONCE:
            self._packed[self.numbering.count - len(self.recent)] = marshal.dumps(self.recent[:_WORDS_AT_ONCE])
            del self.recent[:_WORDS_AT_ONCE], self._plain[:_WORDS_AT_ONCE]

    def words(self, types: slice = slice(0, None), plain: bool = False) -> list[str]:
        while types.start < (first := self.numbering.count - len(self.recent)):
            self.recent[:0], self._plain = marshal.loads(self._packed[first - _WORDS_AT_ONCE]), []
        if plain and len(self._plain) < len(self.recent):
            self._plain += normalize_all(self.recent[len(self._plain) :])
        return (self._plain if plain else self.recent)[types.start - first : types.stop and types.stop - first]

    def facts(self, describe: Describe) -> Table:
        """What `describe` makes of each word, normalised. It is asked about a word only once."""
        known = self._tables.get(describe)
        if known and known[1] == self.numbering.count:
            return known[0]
        return self.table(describe, lambda new: describe(self.words(new, True)))

    def table(self, owner: Hashable, describe: Callable[[slice], Table]) -> Table:
        """The owner's table, with rows added for the types that it lacks."""
        count = self.numbering.count
        table, filled = self._tables.get(owner) or (None, 0)
        while table is None or filled < count:
            after = min(filled + _WORDS_AT_ONCE, count)
            rows = describe(slice(filled, after))
            if table is None or len(table) < after:
                table = self._larger(table, rows, filled)
            table[filled:after], filled = rows, after
            if self._budget:
                self._tables[owner] = table, filled
        return table

    def _larger(self, table: Table | None, like: Table, filled: int) -> Table:
        if table is None:
            self._row_bytes += (_OBJECT_BYTES if like.dtype.hasobject else like.itemsize) * math.prod(like.shape[1:])
        # Untouched pages cost nothing, so the whole budget and a batch's overshoot are reserved at once.
        most = max(self.numbering.count, min(self._budget // self._row_bytes, _RESERVED_WORDS))
        larger = aligned_empty((most * 5 // 4, *like.shape[1:]), like.dtype)
        if table is not None:
            larger[:filled] = table[:filled]
        return larger


class WordCache(threading.local):
    """Each thread has its own, so that none waits. When full it starts afresh: frequent words are soon back."""

    def __init__(self, budget: int = BUDGET) -> None:
        self._budget, self._types = budget, WordTypes(budget)

    def current(self, afresh: bool = False) -> WordTypes:
        if afresh or self._types.is_full:
            self._types = WordTypes(self._budget)
        self._types.pack()
        return self._types
