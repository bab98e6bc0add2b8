"""Hashing cells and their parts."""

cimport cython

import numpy as np

include "../hashing.pxi"
include "../text/characters.pxi"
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
