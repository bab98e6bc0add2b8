"""Token columns, stored as codes into a list of values.

Documents of one batch share their `values` lists, and the columns that depend on the word alone share one `codes`
array. So a word type's features are stored, sent and scored once.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from genepipe.core import _columns, _hashing

Value = TypeVar("Value")
_MOST_COMBINATIONS = 1 << 22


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
    used, codes = _columns.renumbered(np.ascontiguousarray(column.codes), len(column.values))
    return Column([*map(column.values.__getitem__, used.tolist())], codes)


def sharing_codes(columns: Mapping[str, Column]) -> dict[str, Column]:
    """Each `compact`, but with one array of codes for all if they have few values. A stream is then far smaller."""
    sizes = [len(column.values) for column in columns.values()]
    if not columns or not 0 < math.prod(sizes) <= _MOST_COMBINATIONS:
        return {name: compact(column) for name, column in columns.items()}
    combined = reduce(lambda codes, own: codes * len(own.values) + own.codes, columns.values(), np.zeros(1, np.int32))
    used, codes = _columns.renumbered(combined, math.prod(sizes))
    parts = zip(columns.items(), np.unravel_index(used, sizes), strict=True)
    return {name: Column([own.values[code] for code in part.tolist()], codes) for (name, own), part in parts}


SEPARATOR = "\0"
Values = list[str] | bytes  # a column's values, or all of them joined by SEPARATOR, in UTF-8
StoredColumn = tuple[Values, NDArray[np.int32]]


def unpacked(stored: StoredColumn) -> Column:
    values, codes = stored
    return Column(values.decode().split(SEPARATOR) if isinstance(values, bytes) else values, codes)


def packed(values: Values) -> Values:
    """One string is far cheaper to send than many."""
    if isinstance(values, bytes):
        return values
    joined = SEPARATOR.join(values)
    return joined.encode() if joined.count(SEPARATOR) == len(values) - 1 else values


def hashed(values: Values) -> tuple[NDArray[np.uint64], Callable[[list[int]], list[str]]]:
    """Hashes that tell the values apart, and a function that picks some of the values."""
    if isinstance(values, bytes):
        hashes, starts = _columns.hash_cells(values)
        return hashes, partial(_columns.cells_at, values, starts)
    return _hashing.hash_cells(values), lambda rows: [values[row] for row in rows]


def distinct(stored: StoredColumn) -> Column:
    """With each value once. CoNLL's columns have one for each distinct row of cells."""
    values, codes = stored
    keys, pick = hashed(values)
    places, firsts = _hashing.Numbering().number(keys)
    return Column(pick(firsts.tolist()), codes if len(firsts) == len(keys) else places.take(codes))


class Block:
    """The columns of a whole batch. A stream's own kind of block decodes them only when they are read."""

    stored: Mapping[str, StoredColumn]

    def __init__(self, names: Iterable[str], bounds: list[int]) -> None:
        self.names = list(names)
        self.bounds = bounds  # each document's first token, then the number of tokens

    @classmethod
    def of(cls, stored: Mapping[str, StoredColumn], bounds: Sequence[int] = ()) -> Block:
        block = Block(stored, list(bounds))
        block.stored = stored
        return block

    def __reduce__(self) -> tuple[Any, ...]:
        return Block.of, (self.stored, self.bounds)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {name: unpacked(column) for name, column in self.stored.items()}


class DocumentColumns(Mapping[str, Column]):
    """One document's part of a block. It is cut out only when read."""

    __slots__ = ("_block", "_number", "_own")

    def __init__(self, block: Block, number: int) -> None:
        self._block, self._number = block, number
        self._own: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if not self._own:
            tokens, columns = slice(*self._block.bounds[self._number : self._number + 2]), self._block.columns
            views = {id(codes): codes[tokens] for _, codes in columns.values()}
            self._own = {own: Column(values, views[id(codes)]) for own, (values, codes) in columns.items()}
        return self._own[name]

    def __contains__(self, name: object) -> bool:
        return name in self._block.names

    def __iter__(self) -> Iterator[str]:
        return iter(self._block.names)

    def __len__(self) -> int:
        return len(self._block.names)


def joined(tables: Sequence[Mapping[str, Column]], names: Iterable[str]) -> dict[str, StoredColumn]:
    """The named columns of several documents, end to end. Only the values in use are kept. Shared codes stay shared."""
    whole: dict[str, StoredColumn] = {}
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
