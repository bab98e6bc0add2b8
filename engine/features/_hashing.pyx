"""Hashing cells and their parts. Each `*_parts` function gives (the cell, the hash, the value) of every part."""

import numpy as np

include "../hashing.pxi"
include "../text/characters.pxi"

cdef enum:
    LONGEST_NGRAM_SOURCE = 64  # the rest of a longer word is no evidence, only cost


cdef inline uint64_t hash_range(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef uint64_t state = HASH_SEED
    cdef Py_ssize_t i
    for i in range(start, end):
        state = absorb(state, at(text, i))
    return state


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


cdef class Parts:
    cdef int32_t[::1] owners
    cdef uint64_t[::1] hashes
    cdef float[::1] values
    cdef Py_ssize_t count

    def __init__(self, Py_ssize_t capacity):
        self.owners, self.hashes = np.empty(capacity, np.int32), np.empty(capacity, np.uint64)
        self.values = np.empty(capacity, np.float32)

    cdef inline void add(self, Py_ssize_t owner, uint64_t key, float value) noexcept:
        self.owners[self.count], self.hashes[self.count], self.values[self.count] = owner, key, value
        self.count += 1

    cdef tuple arrays(self):
        return self.owners.base[:self.count], self.hashes.base[:self.count], self.values.base[:self.count]


def ngram_parts(list cells, int shortest, int longest):
    cdef Py_ssize_t i, start, end, size, capacity = 0
    cdef Text text
    cdef uint64_t state
    for i in range(len(cells)):
        capacity += min(len(<str?> cells[i]), LONGEST_NGRAM_SOURCE) * max(longest, 0)
    cdef Parts parts = Parts(capacity)
    for i in range(len(cells)):
        text = view(cells[i])
        size = min(text.size, LONGEST_NGRAM_SOURCE)
        for start in range(size):
            state = HASH_SEED
            for end in range(start, min(start + longest, size)):
                state = absorb(state, at(text, end))
                if end - start + 1 >= shortest:
                    parts.add(i, state, 1)
    return parts.arrays()


def listed_parts(list cells):
    """A cell is a list such as `a|b`, and `_` is the empty one."""
    cdef Py_ssize_t i, start, end
    cdef Text text
    cdef Parts parts = Parts(sum(map(len, cells)))
    for i in range(len(cells)):
        text, start = view(cells[i]), 0
        if text.size == 1 and at(text, 0) == 95:
            continue
        for end in range(text.size + 1):
            if end == text.size or at(text, end) == 124:
                if end > start:
                    parts.add(i, hash_range(text, start, end), 1)
                start = end + 1
    return parts.arrays()


def vector_parts(list cells):
    """A cell has a character for each dimension: `P` is 0, and each step from it is 1/32. `_` is no vector."""
    cdef Py_ssize_t i, dimension
    cdef Text text
    cdef Parts parts = Parts(sum(map(len, cells)))
    for i in range(len(cells)):
        text = view(cells[i])
        if text.size > 1:
            for dimension in range(text.size):
                parts.add(i, absorb(HASH_SEED, dimension), (<int> min(at(text, dimension), 127u) - 80) / <float> 32)
    return parts.arrays()
