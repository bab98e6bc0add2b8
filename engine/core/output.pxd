# Appending to a bytearray, for the kernels that write rows.

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_GET_SIZE, PyByteArray_Resize
from libc.string cimport memcpy


cdef inline char *room(bytearray out, Py_ssize_t size) except NULL:
    """Makes `out` longer by `size`, and returns where that starts."""
    PyByteArray_Resize(out, PyByteArray_GET_SIZE(out) + size)
    return PyByteArray_AS_STRING(out) + PyByteArray_GET_SIZE(out) - size


cdef inline int append(bytearray out, const char *data, Py_ssize_t size) except -1:
    memcpy(room(out, size), data, size)
    return 0


cdef inline int put(bytearray out, const char *data, Py_ssize_t size, char ending) except -1:
    """`data`, and then `ending`."""
    (<char *> memcpy(room(out, size + 1), data, size))[size] = ending
    return 0


cdef inline char *digits_before(char *end, unsigned int value, int least_digits) noexcept:
    """Writes a number so that it ends at `end`, and returns where it starts."""
    cdef char *first = end
    while value or end - first < least_digits:
        first -= 1
        first[0], value = 48 + value % 10, value // 10
    return first


cdef inline int put_number(bytearray out, unsigned int value, int least_digits, char ending) except -1:
    cdef char digits[16]
    cdef char *first = digits_before(&digits[16], value, least_digits)
    return put(out, first, &digits[16] - first, ending)
