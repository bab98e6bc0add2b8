"""Hashing cells and their parts, and numbering hashes."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdlib cimport calloc, free
from libc.string cimport memset

import numpy as np

from genepipe.core.text.characters cimport *

cdef enum:
    LONGEST_NGRAM_SOURCE = 64  # the rest of a longer word is no evidence, only cost


@cython.final
cdef class Numbering:
    """Numbers 64-bit keys in order of first sight. Every kernel that needs a hash table at run time uses this one."""

    def __cinit__(self, Py_ssize_t expected=0):
        self.restart(expected)

    def __dealloc__(self):
        free(self.slots)

    cdef int restart(self, Py_ssize_t expected) except -1 nogil:
        """Forget all keys. Only as much memory is used as the `expected` ones need, so that it stays in the cache."""
        cdef int bits = 6
        cdef Slot *larger
        while (<Py_ssize_t> 1 << bits) < 4 * expected:
            bits += 1
        cdef Py_ssize_t size = <Py_ssize_t> 1 << bits
        if size <= self.room:
            memset(self.slots, 0, size * sizeof(Slot))
        else:
            larger = <Slot *> calloc(size, sizeof(Slot))
            if not larger:
                raise MemoryError
            free(self.slots)
            self.slots, self.room = larger, size
        self.count, self.mask, self.shift = 0, size - 1, 64 - bits
        return 0

    cdef int grow(self) except -1 nogil:
        cdef Slot *old = self.slots
        cdef Py_ssize_t i, place, size = self.mask + 1
        cdef Slot *larger = <Slot *> calloc(2 * size, sizeof(Slot))
        if not larger:
            raise MemoryError
        prefer_huge_pages(larger, 2 * size * sizeof(Slot))
        self.slots, self.room, self.mask, self.shift = larger, 2 * size, 2 * size - 1, self.shift - 1
        for i in range(size):
            place = home_of(self, old[i].key) - larger
            while old[i].number:  # the earlier keys, which are mostly the frequent ones, stay nearest to their homes
                if not 0 < larger[place].number < old[i].number:
                    larger[place], old[i] = old[i], larger[place]
                place = (place + 1) & self.mask
        free(old)
        return 0

    def number(self, const uint64_t[::1] keys):
        """Each key's number from 0, and the place of each key that was not seen before."""
        cdef Py_ssize_t t, size = keys.shape[0], known = self.count
        result = np.empty(2 * size + 1, np.int32)
        cdef int32_t[::1] out = result
        with nogil:
            for t in range(size):
                __builtin_prefetch(home_of(self, keys[min(t + 16, size - 1)]))
                out[size + self.count - known] = t
                out[t] = insert(self, keys[t]).number - 1
        return result[:size], result[size:size + self.count - known]


cdef class Cells:
    """A column whose cells are spelled as they are read, so that a kernel needs no string for them."""

    cdef Text cell(self, Py_ssize_t place) except *:
        """It is good until the next one is asked for."""
        raise NotImplementedError

    def __len__(self):
        return self.count

    def __iter__(self):
        cdef Text text
        cdef list cells = []
        for place in range(self.count):
            text = self.cell(place)
            cells.append(PyUnicode_FromKindAndData(text.kind, text.data, text.size))
        return iter(cells)


@cython.final
cdef class Parts:
    """The parts of cells that make features: for each, the cell it is from, its hash and its value."""

    def __dealloc__(self):
        PyMem_Free(self.parts)

    cdef int add(self, Py_ssize_t owner, uint64_t key, float value) except -1:
        cdef Part *grown
        if self.count == self.capacity:
            grown = <Part *> PyMem_Realloc(self.parts, (2 * self.capacity + 256) * sizeof(Part))
            if grown == NULL:
                raise MemoryError
            self.parts, self.capacity = grown, 2 * self.capacity + 256
        self.parts[self.count] = Part(key, owner, value)
        self.count += 1
        return 0

    cdef int read(self, cells, Py_ssize_t first, Py_ssize_t after, int operator, int shortest, int longest) except -1:
        """Replace the parts by those of cells[first:after]."""
        cdef Py_ssize_t i
        cdef Text text
        cdef Cells unspelled = None if type(cells) is list else cells
        self.count = 0
        for i in range(first, after):
            text = view((<list> cells)[i]) if unspelled is None else unspelled.cell(i)
            if operator == WHOLE:
                self.add(i, hash_range(text, 0, text.size), 1)
            elif operator == NGRAMS:
                self.add_ngrams(i, text, shortest, longest)
            elif text.size == 1 and at(text, 0) == 95:  # `_` is the empty list, and no vector
                continue
            elif operator == EACH:
                self.add_items(i, text)
            else:
                self.add_dimensions(i, text)
        return 0

    cdef int add_ngrams(self, Py_ssize_t owner, Text text, int shortest, int longest) except -1:
        cdef Py_ssize_t start, end, size = min(text.size, LONGEST_NGRAM_SOURCE)
        cdef uint64_t state
        for start in range(size):
            state = HASH_SEED
            for end in range(start, min(start + longest, size)):
                state = absorb(state, at(text, end))
                if end - start + 1 >= shortest:
                    self.add(owner, state, 1)
        return 0

    cdef int add_items(self, Py_ssize_t owner, Text text) except -1:
        """A list is written `a|b`."""
        cdef Py_ssize_t start = 0, end
        for end in range(text.size + 1):
            if end == text.size or at(text, end) == 124:
                if end > start:
                    self.add(owner, hash_range(text, start, end), 1)
                start = end + 1
        return 0

    cdef int add_dimensions(self, Py_ssize_t owner, Text text) except -1:
        """A vector has a character for each dimension: `P` is 0, and each step from it is 1/32."""
        cdef Py_ssize_t i
        for i in range(text.size):
            self.add(owner, absorb(HASH_SEED, i), (<int> min(at(text, i), 127u) - 80) / <float> 32)
        return 0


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
