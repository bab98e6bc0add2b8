"""Turning columns of cells into rows and back. In a series of cells, each is followed by one byte that none holds."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int64_t
from libc.string cimport memchr, memcpy

import numpy as np

from genepipe.core.output cimport put


def rows_of(list columns, Py_ssize_t count):
    """The first `count` rows of columns that are series with NUL, as a series with tabs, and where each row starts."""
    cdef Py_ssize_t row, k, size, width = len(columns)
    cdef int64_t[::1] starts = np.zeros(count + 1, np.int64), places = np.zeros(width, np.int64)
    cdef bytes joined = PyBytes_FromStringAndSize(NULL, sum(map(len, columns))), column
    cdef char *out = PyBytes_AS_STRING(joined)
    cdef const char *cell
    for row in range(count):
        starts[row + 1] = starts[row]
        for k in range(width):
            column = columns[k]
            cell = PyBytes_AS_STRING(column) + places[k]
            size = len(cell)
            if places[k] + size >= len(column):
                raise ValueError("a column lacks values")
            memcpy(out + starts[row + 1], cell, size)
            out[starts[row + 1] + size] = 9
            starts[row + 1] += size + 1
            places[k] += size + 1
    return joined, starts.base


def columns_of(bytes rows not None, Py_ssize_t width, char ending):
    """Each column of a series of rows, as one string with NUL between its cells."""
    cdef const char *p = rows
    cdef const char *end = p + len(rows)
    cdef const char *after
    cdef Py_ssize_t k = 0
    cdef list columns = [bytearray() for _ in range(width)]
    while p < end and width:
        after = <const char *> memchr(p, ending, end - p)
        if not after:
            raise ValueError("the last cell does not end")
        put(<bytearray> columns[k], p, after - p, 0)
        p, k = after + 1, k + 1 if k + 1 < width else 0
    return [str(memoryview(column)[:len(column) - 1], "utf-8") for column in columns]
