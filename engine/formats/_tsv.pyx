"""Writing a table's rows straight into bytes."""

from cpython.long cimport PyLong_AsLongAndOverflow
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport fabs, rint

from genepipe.core.output cimport put, put_number


def rows(list columns, char separator, escape):
    """A tuple is a mention's ids. `escape` is asked about text that may need it, and about values of other kinds."""
    cdef Py_ssize_t i, j, last = len(columns) - 1
    cdef bytearray out = bytearray()
    cdef char ending
    (size,) = {len(<list?> column) for column in columns}
    for i in range(size):
        for j in range(last + 1):
            value, ending = (<list> columns[j])[i], separator if j < last else 10
            if type(value) is str:
                put_text(out, value, separator, escape, ending)
            elif type(value) is int:
                put_whole(out, value, ending)
            elif type(value) is float:
                put_decimal(out, value, ending)
            elif value is None:
                put(out, b"", 0, ending)
            elif type(value) is tuple:
                put_text(out, ",".join(value), separator, escape, ending)
            else:
                put_as_it_is(out, escape(value), ending)
    return bytes(out)


cdef int put_as_it_is(bytearray out, str text, char ending) except -1:
    cdef Py_ssize_t size
    cdef const char *data = PyUnicode_AsUTF8AndSize(text, &size)
    return put(out, data, size, ending)


cdef int put_text(bytearray out, str text, char separator, escape, char ending) except -1:
    cdef Py_ssize_t size, i
    cdef const unsigned char *data = <const unsigned char *> PyUnicode_AsUTF8AndSize(text, &size)
    cdef bint harmless = size == 0 or 48 <= data[0] <= 57 or data[0] >= 65, commas = separator == 44
    for i in range(size):
        harmless &= (32 <= data[i]) & (data[i] < 127) & (not commas & ((data[i] == 34) | (data[i] == 44) | (data[i] == 59)))
    return put(out, <const char *> data, size, ending) if harmless else put_as_it_is(out, escape(text), ending)


cdef int put_whole(bytearray out, value, char ending) except -1:
    cdef int overflow
    cdef long number = PyLong_AsLongAndOverflow(value, &overflow)  # -1 if it does
    return put_number(out, number, 1, ending) if 0 <= number < 1 << 30 else put_as_it_is(out, str(value), ending)


cdef int put_decimal(bytearray out, double value, char ending) except -1:
    cdef double scaled = 10_000 * value
    if value != value:
        return put(out, b"", 0, ending)
    if not 0 <= scaled <= 10_000 or fabs(scaled - rint(scaled)) > 0.4:  # rare, or near a tie in rounding
        return put_as_it_is(out, f"{value:.4f}", ending)
    put_number(out, <int> rint(scaled) // 10_000, 1, b".")
    return put_number(out, <int> rint(scaled) % 10_000, 4, ending)
