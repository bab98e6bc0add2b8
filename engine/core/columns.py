"""Token columns, stored as codes into a list of values.

Documents of one batch share their `values` lists, and the columns that depend on the word alone share one `codes`
array. So a word type's features are stored, sent and scored once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Column(NamedTuple):
    values: list[str]
    codes: NDArray[np.int32]  # shape (tokens,)

    @classmethod
    def of(cls, cells: Iterable[str]) -> Column:
        listed = list(cells)
        index = {cell: code for code, cell in enumerate(dict.fromkeys(listed))}
        return cls(list(index), np.fromiter(map(index.__getitem__, listed), np.int32, len(listed)))

    def cells(self) -> list[str]:
        values = self.values
        return [values[code] for code in self.codes.tolist()]


SEPARATOR = "\0"
Values = list[str] | str  # a column's values, or all of them joined by SEPARATOR
StoredColumn = tuple[Values, NDArray[np.int32]]


def unpacked(stored: StoredColumn) -> Column:
    values, codes = stored
    return Column(values.split(SEPARATOR) if isinstance(values, str) else values, codes)


def packed(values: Values) -> Values:
    """One string is far cheaper to send than many."""
    if isinstance(values, str):
        return values
    joined = SEPARATOR.join(values)
    return joined if joined.count(SEPARATOR) == len(values) - 1 else values


class Block:
    """The columns of a whole batch. Packed values stay packed until somebody reads them."""

    def __init__(self, stored: Mapping[str, StoredColumn], bounds: Sequence[int]) -> None:
        self.stored, self.bounds = stored, bounds
        self._columns: dict[str, Column] = {}

    def column(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = unpacked(self.stored[name])
        return self._columns[name]

    def shares(self) -> list[Share]:
        return [Share(self, number) for number in range(len(self.bounds) - 1)]


class Share(MutableMapping[str, Column]):
    """One document's part of a block. It is cut out only when read, so a stage pays nothing to pass it on."""

    __slots__ = ("_own", "block", "number")

    def __init__(self, block: Block, number: int) -> None:
        self.block: Block | None = block  # None once it has been changed
        self.number = number
        self._own: dict[str, Column] = {}

    def _cut(self) -> dict[str, Column]:
        if self.block and not self._own:
            tokens = slice(*self.block.bounds[self.number : self.number + 2])
            views = {id(codes): codes[tokens] for _, codes in self.block.stored.values()}
            columns = {name: self.block.column(name) for name in self.block.stored}
            self._own = {name: Column(values, views[id(codes)]) for name, (values, codes) in columns.items()}
        return self._own

    def __getitem__(self, name: str) -> Column:
        return self._cut()[name]

    def __setitem__(self, name: str, column: Column) -> None:
        self._cut()[name], self.block = column, None

    def __delitem__(self, name: str) -> None:
        del self._cut()[name]
        self.block = None

    def __iter__(self) -> Iterator[str]:
        return iter(self.block.stored if self.block else self._own)

    def __len__(self) -> int:
        return len(self.block.stored if self.block else self._own)


def block_of(table: Mapping[str, Column]) -> Block | None:
    return table.block if type(table) is Share else None


def whole_block(tables: Sequence[Mapping[str, Column]]) -> Block | None:
    """The block that `tables` are, if they are all of it, in order and unchanged."""
    block = block_of(tables[0]) if tables else None
    if block is None or len(tables) != len(block.bounds) - 1:
        return None
    intact = all(type(t) is Share and t.block is block and t.number == n for n, t in enumerate(tables))
    return block if intact else None


def concatenate(tables: Sequence[Mapping[str, Column]], names: Iterable[str]) -> dict[str, Column]:
    """Join the named columns of several documents, keeping only used values. Shared codes stay shared."""
    joined: dict[str, Column] = {}
    done: dict[tuple[tuple[int, ...], tuple[int, ...]], tuple[list[int], NDArray[np.int32]]] = {}
    for name in names:
        parts = [table[name] for table in tables]
        values: list[str] = []
        starts: dict[int, int] = {}
        for part in parts:
            if id(part.values) not in starts:
                starts[id(part.values)] = len(values)
                values += part.values
        shifts = tuple([starts[id(part.values)] for part in parts])
        key = (tuple([id(part.codes) for part in parts]), shifts)
        if key not in done:
            codes = np.concatenate([part.codes for part in parts])
            codes += np.repeat(np.array(shifts, dtype=np.int32), [len(part.codes) for part in parts])
            used = np.bincount(codes) > 0
            done[key] = np.flatnonzero(used).tolist(), (np.cumsum(used, dtype=np.int32) - 1)[codes]
        kept, codes = done[key]
        joined[name] = Column(values if len(kept) == len(values) else [values[i] for i in kept], codes)
    return joined
