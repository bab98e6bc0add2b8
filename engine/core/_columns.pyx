"""Packed columns: their cells in UTF-8, with NUL between them. In a row, each cell is followed by a byte that none holds."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memcpy

import numpy as np

from genepipe.core._hashing cimport *

cdef extern from "core/scanning.h":
    int64_t count_byte(const char *p, int64_t size, char wanted)
    int __builtin_ctzll(uint64_t bits)


def rows_of(list columns, Py_ssize_t count):
    """The first `count` rows of packed columns, end to end with tabs, and where each starts, and one more."""
    cdef Py_ssize_t row, k, size, width = len(columns)
    cdef int64_t[::1] starts = np.zeros(count + 1, np.int64), places = np.zeros(width, np.int64)
    cdef bytes series = PyBytes_FromStringAndSize(NULL, sum(map(len, columns)) + width), column
    cdef char *out = PyBytes_AS_STRING(series)
    for row in range(count):
        for k in range(width):
            column = columns[k]
            if places[k] > len(column):
                raise ValueError("a column lacks values")
            size = len(PyBytes_AS_STRING(column) + places[k])
            memcpy(out, PyBytes_AS_STRING(column) + places[k], size)
            out[size], out, places[k] = 9, out + size + 1, places[k] + size + 1
        starts[row + 1] = out - PyBytes_AS_STRING(series)
    return series, starts.base


def end_to_end(list rows):
    """Rows as `rows_of` gives them."""
    cdef int64_t[::1] starts = np.zeros(len(rows) + 1, np.int64)
    cdef Py_ssize_t row
    for row in range(len(rows)):
        starts[row + 1] = starts[row] + len(<bytes?> rows[row])
    return b"".join(rows), starts.base


def columns_of(bytes series not None, starts, Py_ssize_t width, char ending):
    """The inverse of `rows_of`."""
    cdef int64_t[::1] places = np.array(starts)  # of each row's next cell
    cdef bytes scratch = PyBytes_FromStringAndSize(NULL, len(series) + 8)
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
        for row in range(places.shape[0] - 1):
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


def renumbered(const int32_t[::1] codes, Py_ssize_t size):
    """The distinct codes, which are below `size`, in order of first sight, and each code's place among them."""
    cdef int32_t[::1] numbers = np.zeros(size, np.int32), used = np.empty(codes.shape[0] + 1, np.int32)
    cdef int32_t[::1] places = np.empty(codes.shape[0], np.int32)
    cdef Py_ssize_t i, count = 0
    for i in range(codes.shape[0]):
        if not 0 <= codes[i] < size:
            raise ValueError("a column lacks values")
        if not numbers[codes[i]]:
            used[count], numbers[codes[i]], count = codes[i], count + 1, count + 1
        places[i] = numbers[codes[i]] - 1
    return used.base[:count], places.base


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
