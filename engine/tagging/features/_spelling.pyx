"""The word columns that are slow in Python."""

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *

cpdef enum Style:
    SHAPE    # `AbcD123` is `AaaA111`
    BRIEF    # and `AaA1`
    STARRED  # and `AbcD*`
    PADDED   # and `^abcd123$`
    CORE     # the first run of two or more ASCII letters, in lower case
    AFFIX    # the first `size` characters, or the last if that is negative

cdef Text NONE = view("_")


cdef class Respelled(Cells):
    cdef list words
    cdef int style, size

    def __init__(self, int style, int size, list words not None):
        self.words, self.count, self.style, self.size, self.room = words, len(words), style, size, bytearray(256)

    cdef Text cell(self, Py_ssize_t place) except *:
        cdef str word = self.words[place]
        cdef Text text = view(word)
        cdef Py_ssize_t i, start = 0, size = 0
        if self.style == AFFIX:
            start, size = text.size + self.size if self.size < 0 else 0, abs(self.size)
            return NONE if text.size < size else Text(<char *> text.data + start * text.kind, text.kind, size)
        if self.style == PADDED and not word.isascii():
            text = view(word := word.lower())
        if len(self.room) < 4 * (text.size + 2):
            self.room = bytearray(8 * (text.size + 2))
        cdef uint32_t *out = <uint32_t *> <char *> self.room
        cdef unsigned int c, symbol, previous = 0
        if self.style == PADDED:
            out[0], out[text.size + 1], size = 94, 36, text.size + 2
            for i in range(text.size):
                out[i + 1] = at(text, i) + 32 * is_upper(at(text, i))
        elif self.style == CORE:
            for i in range(text.size):
                if is_lower(at(text, i) | 32u):
                    out[size], size = at(text, i) | 32u, size + 1
                elif size >= 2:
                    break
                else:
                    size = 0
            if size < 2:
                return NONE
        else:
            for i in range(text.size):
                c = at(text, i)
                symbol = 49 * is_digit(c) + (65 * is_upper(c) + 97 * is_lower(c)) * (self.style != STARRED)
                out[size] = c if not symbol else 42 if self.style == STARRED else symbol
                size, previous = size + ((symbol == 0) | (symbol != previous) | (self.style == SHAPE)), symbol
        return Text(out, 4, size)


cdef class Stored(Cells):
    """Some rows of a table, in which each byte stands for its row of one or two `characters`; `_` for the row −1."""

    cdef const uint8_t[:, ::1] field, characters
    cdef const int32_t[::1] rows

    def __init__(self, field, rows, characters):
        self.field, self.rows, self.characters, self.count = field, rows, characters, len(rows)
        self.room = bytearray(self.field.shape[1] * self.characters.shape[1])

    cdef Text cell(self, Py_ssize_t place) except *:
        cdef Py_ssize_t i, last = self.characters.shape[1] - 1
        cdef const uint8_t *characters
        cdef char *out = self.room
        if self.rows[place] < 0:
            return NONE
        __builtin_prefetch(&self.field[max(self.rows[min(place + 8, self.count - 1)], 0), 0])
        for i in range(self.field.shape[1]):
            characters = &self.characters[self.field[self.rows[place], i], 0]
            out[i << last], out[(i << last) + last] = characters[0], characters[last]
        return Text(out, 1, len(self.room))
