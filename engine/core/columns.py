"""Token columns, stored as codes into a list of values.

Documents of one batch share their `values` lists, and the columns that depend on the word alone share one `codes`
array. So a word type's features are stored, sent and scored once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from genepipe.core import _hashing

Value = TypeVar("Value")


def numbered(items: list[Value]) -> tuple[list[Value], NDArray[np.int32]]:
    """The distinct items in order of first sight, and the place of each item among them."""
    index = {item: code for code, item in enumerate(dict.fromkeys(items))}
    return list(index), np.fromiter(map(index.__getitem__, items), np.int32, len(items))


class Column(NamedTuple):
    values: list[str]
    codes: NDArray[np.int32]  # shape (tokens,)

    @classmethod
    def of(cls, cells: Iterable[str]) -> Column:
        return cls(*numbered(list(cells)))

    def cells(self) -> list[str]:
        values = self.values
        return [values[code] for code in self.codes.tolist()]


def compact(column: Column) -> Column:
    """With only the values that are used, in order of first sight."""
    codes, firsts = _hashing.Numbering(min(len(column.codes) // 2, 4096)).number(column.codes.astype(np.uint64))
    return Column([*map(column.values.__getitem__, column.codes[firsts].tolist())], codes)


SEPARATOR = "\0"
Values = list[str] | str  # a column's values, or all of them joined by SEPARATOR
StoredColumn = tuple[Values, NDArray[np.int32]]


def unpacked(stored: StoredColumn) -> Column:
    values, codes = stored
    return Column(values.split(SEPARATOR) if isinstance(values, str) else values, codes)


def distinct(stored: StoredColumn) -> Column:
    """With each value once. CoNLL's columns have one for each distinct row of cells."""
    values, codes = stored
    if not isinstance(values, str):
        return Column(values, codes)
    keys, starts = _hashing.hash_packed(values)
    places, firsts = _hashing.Numbering().number(keys)
    kept = _hashing.cells_at(values, starts, firsts.tolist())
    return Column(kept, codes if len(kept) == len(keys) else places.take(codes))


def packed(values: Values) -> Values:
    """One string is far cheaper to send than many."""
    if isinstance(values, str):
        return values
    joined = SEPARATOR.join(values)
    return joined if joined.count(SEPARATOR) == len(values) - 1 else values


class Block:
    """The columns of a whole batch. Packed values stay packed until somebody reads them."""

    def __init__(self, names: Iterable[str], bounds: list[int], stored: Mapping[str, StoredColumn]) -> None:
        self.names = list(names)
        self.bounds = bounds  # each document's first token, then the number of tokens
        self._stored = stored
        self._columns: dict[str, Column] = {}

    @property
    def stored(self) -> Mapping[str, StoredColumn]:
        """A stream's own kind of block decodes them only now."""
        return self._stored

    def __reduce__(self) -> tuple[Any, ...]:
        return Block, (self.names, self.bounds, self.stored)

    def columns(self) -> dict[str, Column]:
        stored = self.stored
        if not self._columns:
            self._columns = {name: unpacked(column) for name, column in stored.items()}
        return self._columns


class DocumentColumns(Mapping[str, Column]):
    """One document's part of a block. It is cut out only when read, so a stage pays nothing to pass it on."""

    __slots__ = ("_own", "block", "number")

    def __init__(self, block: Block, number: int) -> None:
        self.block, self.number = block, number
        self._own: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if not self._own:
            tokens, columns = slice(*self.block.bounds[self.number : self.number + 2]), self.block.columns()
            views = {id(codes): codes[tokens] for _, codes in columns.values()}
            self._own = {own: Column(values, views[id(codes)]) for own, (values, codes) in columns.items()}
        return self._own[name]

    def __contains__(self, name: object) -> bool:
        return name in self.block.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.block.names)

    def __len__(self) -> int:
        return len(self.block.names)


def by_document(block: Block) -> list[DocumentColumns]:
    return [DocumentColumns(block, number) for number in range(len(block.bounds) - 1)]


def block_of(table: Mapping[str, Column]) -> Block | None:
    return table.block if type(table) is DocumentColumns else None


def whole_block(tables: Sequence[Mapping[str, Column]]) -> Block | None:
    """The block, if these are just its documents, in order."""
    block = block_of(tables[0]) if tables else None
    numbers = [own.number for own in tables if type(own) is DocumentColumns and own.block is block]
    return block if block and len(numbers) == len(tables) and numbers == [*range(len(block.bounds) - 1)] else None


def joined(tables: Sequence[Mapping[str, Column]], names: Iterable[str]) -> dict[str, StoredColumn]:
    """The named columns of several documents, end to end. Those of a whole block are given as they are stored."""
    if block := whole_block(tables):
        return {name: block.stored[name] for name in names}
    return dict(_concatenate(tables, names))


def _concatenate(tables: Sequence[Mapping[str, Column]], names: Iterable[str]) -> dict[str, Column]:
    """Only the values in use are kept. Shared codes stay shared."""
    whole: dict[str, Column] = {}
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
        whole[name] = Column(values if len(kept) == len(values) else [values[i] for i in kept], codes)
    return whole
