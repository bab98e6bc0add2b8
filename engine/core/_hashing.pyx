"""Hashing cells and their parts."""

cimport cython

import numpy as np

include "core/hashing.pxi"
include "core/text/characters.pxi"
include "parts.pxi"


def hash_cells(list cells):
    result = np.empty(len(cells), np.uint64)
    cdef uint64_t[::1] hashes = result
    cdef Py_ssize_t i
    cdef Text text
    for i in range(len(cells)):
        text = view(cells[i])
        hashes[i] = hash_range(text, 0, text.size)
    return result


def hash_packed(str packed):
    """`hash_cells` of the cells that NUL characters separate, and the start of each cell and of one more."""
    cdef Text text = view(packed)
    cdef Py_ssize_t i, count = 0
    hash_array, start_array = np.empty(text.size + 1, np.uint64), np.empty(text.size + 2, np.int64)
    cdef uint64_t[::1] hashes = hash_array
    cdef int64_t[::1] starts = start_array
    cdef uint64_t state = HASH_SEED
    cdef unsigned int c
    starts[0] = 0
    for i in range(text.size + 1):  # a str ends in a NUL of its own
        c = at(text, i)
        hashes[count], starts[count + 1] = state, i + 1
        count += c == 0
        state = absorb(state, c) if c else HASH_SEED
    return hash_array[:count], start_array[:count + 1]


def cells_at(str packed, const int64_t[::1] starts, list rows):
    cdef Py_ssize_t row
    return [packed[starts[row]:starts[row + 1] - 1] for row in rows]


def combine(const uint64_t[::1] states, const uint64_t[::1] values):
    if states.shape[0] != values.shape[0]:
        raise ValueError("the arrays differ in length")
    result = np.empty(states.shape[0], np.uint64)
    cdef uint64_t[::1] keys = result
    cdef Py_ssize_t i
    for i in range(states.shape[0]):
        keys[i] = absorb(states[i], values[i])
    return result


def find(index, const uint64_t[::1] keys):
    cdef KeyTable table = key_table(index)
    result = np.empty(keys.shape[0], np.int32)
    cdef int32_t[::1] positions = result
    if keys.shape[0]:
        with nogil:
            find_keys(&table, &keys[0], &positions[0], keys.shape[0])
    return result


def parts_of(list cells, int operator, int shortest, int longest):
    cdef Parts found = Parts()
    found.read(cells, 0, len(cells), operator, shortest, longest)
    table = np.frombuffer((<char *> found.parts)[:found.count * sizeof(Part)], "u8, i4, f4")
    return table["f1"].copy(), table["f0"].copy(), table["f2"].copy()
