"""Cutting sentences into tokens, and numbering their word types, with no Python object per token."""

cimport cython

import numpy as np

include "core/hashing.pxi"
include "core/text/characters.pxi"


cdef Py_ssize_t cut(
    Text text, Py_ssize_t i, Py_ssize_t end, int32_t *spans, uint64_t *keys, Py_ssize_t count
) noexcept nogil:
    """Append the tokens of text[i:end] and a hash of each. Returns the new count."""
    cdef unsigned int c
    cdef int kind, next_kind
    cdef uint64_t key
    cdef Py_ssize_t stop
    while i < end:
        c = at(text, i)
        i += 1
        if c == 32:
            continue
        kind = character_class(c)
        if kind == SPACE or kind == INVISIBLE:
            continue
        spans[2 * count] = i - 1
        key, stop = absorb(HASH_SEED, c), i
        while i < end:
            c = at(text, i)
            if kind != WORD or not is_ascii_word(c):
                if c < 128:
                    break
                next_kind = character_class(c)
                if next_kind == INVISIBLE:
                    i += 1
                    continue
                if next_kind != MARK and not (next_kind == WORD and kind == WORD):
                    break
            key = absorb(key, c)
            i += 1
            stop = i
        spans[2 * count + 1] = stop
        keys[count] = key
        count += 1
    return count


def cut_ranges(list texts, const int32_t[:, ::1] ranges, const int32_t[::1] text_ranges, bint whole):
    """Tokenize ranges[text_ranges[d]:text_ranges[d + 1]] of each text d, or take each range `whole` as one token.

    Returns the tokens' offsets, their hashes, and the index of each range's first token (and of the end).
    """
    cdef Py_ssize_t d, r, i, count = 0, capacity = 1
    cdef Text text
    cdef uint64_t key
    for d in range(len(texts)):
        text = view(texts[d])
        for r in range(text_ranges[d], text_ranges[d + 1]):
            if not 0 <= ranges[r, 0] <= ranges[r, 1] <= text.size:
                raise ValueError("a range lies outside its text")
            capacity += 1 if whole else ranges[r, 1] - ranges[r, 0]
    # Pages of the spare capacity are never touched, so they cost nothing.
    span_array, key_array = np.empty((capacity, 2), np.int32), np.empty(capacity, np.uint64)
    first_array = np.empty(ranges.shape[0] + 1, np.int32)
    cdef int32_t[:, ::1] spans = span_array
    cdef uint64_t[::1] keys = key_array
    cdef int32_t[::1] firsts = first_array
    for d in range(len(texts)):
        text = view(texts[d])
        for r in range(text_ranges[d], text_ranges[d + 1]):
            firsts[r] = count
            if whole:
                key = HASH_SEED
                for i in range(ranges[r, 0], ranges[r, 1]):
                    key = absorb(key, at(text, i))
                spans[count, 0], spans[count, 1], keys[count] = ranges[r, 0], ranges[r, 1], key
                count += 1
            else:
                count = cut(text, ranges[r, 0], ranges[r, 1], &spans[0, 0], &keys[0], count)
    firsts[ranges.shape[0]] = count
    return span_array[:count], key_array[:count], first_array


@cython.final
cdef class Vocabulary:
    """Numbers word types in order of first sight. It keeps their 64-bit hashes only, so a huge word costs no more."""

    cdef uint64_t[:, ::1] slots  # hash (0 when free), number
    cdef Py_ssize_t size

    def __init__(self):
        self.slots = np.zeros((1024, 2), np.uint64)

    def __len__(self):
        return self.size

    cdef inline Py_ssize_t find(self, uint64_t key) noexcept:
        cdef Py_ssize_t mask = self.slots.shape[0] - 1, slot = (key >> 20) & mask
        while self.slots[slot, 0] != key and self.slots[slot, 0] != 0:
            slot = (slot + 1) & mask
        return slot

    cdef grow(self):
        cdef uint64_t[:, ::1] old = self.slots
        cdef Py_ssize_t i, slot
        self.slots = np.zeros((old.shape[0] * 2, 2), np.uint64)
        for i in range(old.shape[0]):
            if old[i, 0]:
                slot = self.find(old[i, 0])
                self.slots[slot, 0], self.slots[slot, 1] = old[i, 0], old[i, 1]

    def number(self, const uint64_t[::1] keys):
        """Each key's number, and the place of each key that was not seen before."""
        type_array = np.empty(keys.shape[0], np.int32)
        cdef int32_t[::1] types = type_array
        cdef list new = []
        cdef Py_ssize_t t, slot
        for t in range(keys.shape[0]):
            if t + 16 < keys.shape[0]:
                __builtin_prefetch(&self.slots[(keys[t + 16] >> 20) & (self.slots.shape[0] - 1), 0])
            slot = self.find(keys[t] | 1)
            if self.slots[slot, 0]:
                types[t] = self.slots[slot, 1]
                continue
            self.slots[slot, 0], self.slots[slot, 1] = keys[t] | 1, self.size
            types[t] = self.size
            new.append(t)
            self.size += 1
            if 2 * self.size > self.slots.shape[0]:
                self.grow()
        return type_array, new


def words_at(list texts, const int32_t[::1] text_tokens, const int32_t[:, ::1] spans, list tokens):
    """The text of each of `tokens`, which are in order."""
    cdef Py_ssize_t d = 0, t
    cdef list words = []
    for t in tokens:
        while text_tokens[d + 1] <= t:
            d += 1
        words.append((<str> texts[d])[spans[t, 0]:spans[t, 1]])
    return words
