"""Quick looks at a text, which spare nearly all of them a regular expression."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint16_t, uint32_t

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t


cdef bint holds(const Unit *text, Py_ssize_t size, bint spaces) noexcept:
    cdef Py_ssize_t i
    cdef Unit found = 0
    for i in range(size if spaces else 0):  # a str ends in a NUL of its own
        found |= (text[i] < 32) | ((text[i] == 32) & (text[i + 1] == 32))
    for i in range(0 if spaces else size):
        found |= (text[i] < 32) | (<Unit> (text[i] - 127) < 33) | (text[i] | 1 == 0x2029) | (text[i] | 1 == 0xFFFF)
    return found


cdef bint look(str text, bint spaces) noexcept:
    cdef const void *data = PyUnicode_DATA(text)
    if PyUnicode_KIND(text) == 1:
        return holds(<const uint8_t *> data, len(text), spaces)
    if PyUnicode_KIND(text) == 2:
        return holds(<const uint16_t *> data, len(text), spaces)
    return holds(<const uint32_t *> data, len(text), spaces)


def is_tame(str text not None):
    """Whether it has no control character, no line separator, and neither of XML's two non-characters."""
    return not look(text, False)


def has_loose_space(str text not None):
    """Whether it has two spaces in a row, or a character below the space."""
    return look(text, True)
