"""The word columns that are slow in Python."""

from cpython.unicode cimport PyUnicode_FromKindAndData
from libc.stdint cimport int32_t, uint8_t

from genepipe.core.text.characters cimport *

cdef enum:
    SHAPE, BRIEF, STARRED


cdef list rewrite(list words, int style):
    cdef Py_ssize_t i, size, longest = 0
    for word in words:
        longest = max(longest, len(<str?> word))
    cdef bytearray room = bytearray(4 * longest)
    cdef unsigned int *out = <unsigned int *> <char *> room
    cdef list cells = []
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
        cells.append(PyUnicode_FromKindAndData(4, out, size))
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


def stored(const uint8_t[:, ::1] field, const int32_t[::1] rows, const uint8_t[:, ::1] characters):
    """Some rows of a table as text, in which each byte stands for its row of `characters`; `_` for the row −1."""
    cdef Py_ssize_t w, i, width = characters.shape[1]
    cdef bytearray room = bytearray(field.shape[1] * width)
    cdef char *out = room
    cdef list cells = ["_"] * rows.shape[0]
    for w in range(rows.shape[0]):
        if rows[w] >= 0:
            __builtin_prefetch(&field[max(rows[min(w + 8, rows.shape[0] - 1)], 0), 0])
            for i in range(field.shape[1]):  # one or two characters
                out[i * width], out[i * width + width - 1] = characters[field[rows[w], i], 0], characters[field[rows[w], i], width - 1]
            cells[w] = out[:len(room)].decode("latin-1")
    return cells
