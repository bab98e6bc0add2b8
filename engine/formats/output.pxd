# Appending to a bytearray, for the kernels that write rows.

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_GET_SIZE, PyByteArray_Resize
from libc.string cimport memcpy


cdef inline int put(bytearray out, const char *data, Py_ssize_t size, char ending) except -1:
    """`data`, and then `ending`."""
    cdef Py_ssize_t used = PyByteArray_GET_SIZE(out)
    PyByteArray_Resize(out, used + size + 1)
    memcpy(PyByteArray_AS_STRING(out) + used, data, size)
    PyByteArray_AS_STRING(out)[used + size] = ending
    return 0


cdef inline int put_number(bytearray out, unsigned int value, int least_digits, char ending) except -1:
    cdef char digits[16]
    cdef int first = 16
    while value or 16 - first < least_digits:
        first -= 1
        digits[first], value = 48 + value % 10, value // 10
    return put(out, &digits[first], 16 - first, ending)
