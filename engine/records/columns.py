"""Token columns, stored as codes into a list of values.

Documents of one batch share their `values` lists, and the columns that depend on the word alone share one `codes`
array. So a word type's features are stored, sent and scored once.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Column(NamedTuple):
    values: list[str]
    codes: NDArray[np.int32]  # shape (tokens,)

    @classmethod
    def of(cls, cells: Iterable[str]) -> Column:
        index: dict[str, int] = {}
        codes = np.array([index.setdefault(cell, len(index)) for cell in cells], dtype=np.int32)
        return cls(list(index), codes)

    def cells(self) -> list[str]:
        values = self.values
        return [values[code] for code in self.codes.tolist()]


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


def split(columns: Mapping[str, Column], bounds: Sequence[int]) -> list[dict[str, Column]]:
    """Cut a batch's columns at token `bounds`: the inverse of `concatenate`."""
    arrays = {id(column.codes): column.codes for column in columns.values()}
    plan = [(name, column.values, id(column.codes)) for name, column in columns.items()]
    tables = []
    for position in range(len(bounds) - 1):
        views = {key: codes[bounds[position] : bounds[position + 1]] for key, codes in arrays.items()}
        tables.append({name: Column(values, views[key]) for name, values, key in plan})
    return tables
