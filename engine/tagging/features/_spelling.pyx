"""The word columns that are slow in Python."""

from cpython.unicode cimport PyUnicode_FromKindAndData

import numpy as np

from genepipe.core.text.characters cimport *

cdef enum:
    SHAPE, BRIEF, STARRED


cdef list rewrite(list words, int style):
    cdef unsigned int[::1] out = np.empty(max(map(len, words), default=0) + 1, np.uint32)
    cdef list cells = []
    cdef Py_ssize_t i, size
    cdef unsigned int c, symbol, previous
    cdef Text text
    for word in words:
        text, size, previous = view(word), 0, 0
        for i in range(text.size):
            c = at(text, i)
            symbol = 49 if c - 48u < 10u else 0 if style == STARRED else 65 if c - 65u < 26u else 97 if c - 97u < 26u else 0
            if not symbol or symbol != previous or style == SHAPE:
                out[size] = c if not symbol else 42 if style == STARRED else symbol
                size += 1
            previous = symbol
        cells.append(PyUnicode_FromKindAndData(4, &out[0], size))
    return cells


def shapes(list words, bint brief):
    """`AbcD123` is `AaaA111`, or in brief `AaA1`."""
    return rewrite(words, BRIEF if brief else SHAPE)


def starred(list words):
    """`Abc123` is `Abc*`."""
    return rewrite(words, STARRED)


def cores(list words):
    """The first run of two or more ASCII letters, in lower case, or `_`."""
    cdef list cells = []
    cdef Py_ssize_t start, end
    cdef Text text
    for word in words:
        text, start, end = view(word), 0, 0
        while end - start < 2 and end < text.size:
            start = end + (end > 0 or (at(text, 0) | 32u) - 97u >= 26u)
            end = start
            while end < text.size and (at(text, end) | 32u) - 97u < 26u:
                end += 1
        cells.append((<str> word)[start:end].lower() if end - start >= 2 else "_")
    return cells


def affixes(Py_ssize_t size, list words):
    """Each word's first `size` characters, or its last if that is negative; `_` if it is too short."""
    cdef str word
    return ["_" if len(word) < abs(size) else word[:size] if size > 0 else word[len(word) + size:] for word in words]
