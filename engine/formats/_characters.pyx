"""A quick look at a text, which spares nearly all of them a regular expression."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND


def is_tame(str value not None):
    """Whether it has no control character, no line separator, and neither of XML's two non-characters."""
    cdef Py_ssize_t i, size = len(value)
    cdef const void *data = PyUnicode_DATA(value)
    cdef unsigned short c, wild = 0
    if PyUnicode_KIND(value) == 1:
        for i in range(size):
            c = (<const unsigned char *> data)[i]
            wild |= (c < 32) | (<unsigned short> (c - 127) < 33)
    elif PyUnicode_KIND(value) == 2:
        for i in range(size):
            c = (<const unsigned short *> data)[i]
            wild |= (c < 32) | (<unsigned short> (c - 127) < 33) | (c | 1 == 0x2029) | (c | 1 == 0xFFFF)
    else:
        return value.isprintable()
    return not wild
