# The hash function, the stored table of keys, the table that is filled at run time, and the parts of cells.

cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from genepipe.core.text.characters cimport Text, __builtin_prefetch, at

cdef extern from "core/hashing.h" nogil:
    const uint64_t HASH_SEED
    ctypedef struct Part:
        uint64_t hash
        int32_t owner
        float value
    ctypedef struct KeyTable:
        const uint32_t *directory
        const uint32_t *fingerprints
        int shift
    void prefer_huge_pages(void *start, size_t size)
    uint64_t absorb(uint64_t state, uint64_t value)
    int64_t find_key(const KeyTable *table, uint64_t key)
    void find_keys(const KeyTable *table, const uint64_t *keys, int32_t *positions, int64_t count)


cdef inline KeyTable key_table(object index):
    """A view of a `KeyIndex`, which has checked its arrays and must outlive the view."""
    cdef const uint32_t[::1] directory = index.directory, fingerprints = index.fingerprints
    return KeyTable(&directory[0], &fingerprints[0], index.shift)


cdef inline uint64_t hash_range(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef uint64_t state = HASH_SEED
    cdef Py_ssize_t i
    for i in range(start, end):
        state = absorb(state, at(text, i))
    return state


cdef struct Slot:
    uint64_t key
    int32_t number  # 0 when free
    int32_t note    # the caller's own; 0 for a new key


@cython.final
cdef class Numbering:
    cdef Slot *slots
    cdef readonly Py_ssize_t count
    cdef Py_ssize_t mask, room
    cdef int shift

    cdef int restart(self, Py_ssize_t expected) except -1 nogil
    cdef int grow(self) except -1 nogil


cdef inline Slot *home_of(Numbering table, uint64_t key) noexcept nogil:
    return table.slots + (key * 0x9E3779B97F4A7C15ULL >> table.shift)


cdef inline Slot *slot_of(Numbering table, uint64_t key) noexcept nogil:
    """The key's slot, or else the free one that it would take."""
    cdef Slot *slot = home_of(table, key)
    while slot.key != key and slot.number:
        slot = table.slots + ((slot - table.slots + 1) & table.mask)
    return slot


cdef inline Slot *insert(Numbering table, uint64_t key) except NULL nogil:
    """The key's slot, which is good until the next insertion. A new key gets the next number, counting from 1."""
    cdef Slot *slot = slot_of(table, key)
    if not slot.number:
        if 2 * table.count > table.mask:
            table.grow()
            slot = slot_of(table, key)
        table.count += 1
        slot.key, slot.number = key, table.count
    return slot


cdef enum:
    WHOLE, EACH, VECTOR, NGRAMS  # in the order of templates.OPERATORS


cdef class Cells:
    cdef Py_ssize_t count
    cdef bytearray room

    cdef Text cell(self, Py_ssize_t place) except *


@cython.final
cdef class Parts:
    cdef Part *parts
    cdef Py_ssize_t count, capacity

    cdef int read(self, cells, Py_ssize_t first, Py_ssize_t after, int operator, int shortest, int longest) except -1
    cdef int add(self, Py_ssize_t owner, uint64_t key, float value) except -1
    cdef int add_ngrams(self, Py_ssize_t owner, Text text, int shortest, int longest) except -1
    cdef int add_items(self, Py_ssize_t owner, Text text) except -1
    cdef int add_dimensions(self, Py_ssize_t owner, Text text) except -1
