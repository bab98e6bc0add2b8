"""Packed columns: their cells in UTF-8, with NUL between them. In a row, each cell is followed by a byte that none holds."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memcpy

import numpy as np

from genepipe.core._hashing cimport *

cdef extern from "core/scanning.h":
    int64_t count_byte(const char *p, int64_t size, char wanted)
    int __builtin_ctzll(uint64_t bits)


def rows_of(list columns, Py_ssize_t count):
    """The first `count` rows of packed columns, with tabs."""
    cdef Py_ssize_t k, size, width = len(columns)
    cdef int64_t[::1] places = np.zeros(width, np.int64)
    cdef bytes scratch = PyBytes_FromStringAndSize(NULL, sum(map(len, columns)) + width), column
    cdef char *first = PyBytes_AS_STRING(scratch)
    cdef char *out
    cdef list rows = []
    for _ in range(count):
        out = first
        for k in range(width):
            column = columns[k]
            if places[k] > len(column):
                raise ValueError("a column lacks values")
            size = len(PyBytes_AS_STRING(column) + places[k])
            memcpy(out, PyBytes_AS_STRING(column) + places[k], size)
            out[size], out, places[k] = 9, out + size + 1, places[k] + size + 1
        rows.append(first[:out - first])
    return rows


def columns_of(list rows, Py_ssize_t width, char ending):
    """The inverse of `rows_of`."""
    cdef bytes series = b"".join(rows), scratch = PyBytes_FromStringAndSize(NULL, len(series) + 8)
    cdef int64_t[::1] places = np.cumsum([0, *map(len, rows)], dtype=np.int64)  # of each row's next cell
    cdef const char *first = series
    cdef const char *end = first + len(series)
    cdef const char *cell
    cdef char *start = PyBytes_AS_STRING(scratch)
    cdef char *out
    cdef Py_ssize_t row, size
    cdef uint64_t eight
    cdef list columns = []
    for _ in range(width):
        out = start
        for row in range(len(rows)):
            cell, size = first + places[row], 8
            while size == 8:
                size = take(cell, end, ending, &eight)
                if out + size >= start + len(series):
                    raise ValueError("a row lacks cells")
                memcpy(out, &eight, 8)
                cell, out = cell + size, out + size
            out, places[row] = out + 1, cell + 1 - first
        columns.append(start[:max(out - start - 1, 0)])
    return columns


cdef inline Py_ssize_t take(const char *p, const char *end, char ending, uint64_t *eight) noexcept:
    """Up to eight bytes of a cell, filled up with NUL. Returns their number."""
    cdef uint64_t ones = 0x0101010101010101, endings = ones * <uint8_t> ending, ends
    if end - p >= 8:
        memcpy(eight, p, 8)
    else:
        eight[0] = endings
        memcpy(eight, p, max(end - p, 0))
    ends = ((eight[0] ^ endings) - ones) & ~(eight[0] ^ endings) & (ones << 7)
    if not ends:
        return 8
    eight[0] &= ((ends & -ends) >> 7) - 1
    return __builtin_ctzll(ends) >> 3


def count_cells(bytes column not None):
    return count_byte(column, len(column), 0) + 1


def hash_cells(bytes column not None):
    """A hash of each cell, and where each cell starts, and one more."""
    cdef Py_ssize_t i, size, count = count_cells(column)
    cdef uint64_t[::1] hashes = np.empty(count, np.uint64)
    cdef int64_t[::1] starts = np.zeros(count + 1, np.int64)
    cdef const char *first = column
    cdef const char *p = first
    cdef uint64_t state, eight
    for i in range(count):
        state, size = HASH_SEED, 8
        while size == 8:
            size = take(p, first + len(column), 0, &eight)
            state, p = absorb(absorb(state, eight), 0), p + size
        p += 1
        hashes[i], starts[i + 1] = state, p - first
    return hashes.base, starts.base


def cells_at(bytes column not None, const int64_t[::1] starts, list rows):
    cdef const char *first = column
    cdef Py_ssize_t row
    return [first[starts[row]:starts[row + 1] - 1].decode() for row in rows]
