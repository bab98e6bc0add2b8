"""Writing a table's rows straight into bytes."""

from cpython.memoryview cimport PyMemoryView_Check, PyMemoryView_GET_BUFFER
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport fabs, rint
from libc.stdint cimport int32_t

from genepipe.core.output cimport digits_before, put, put_number


cdef struct Numbers:  # a column that is a memoryview
    const char *first
    Py_ssize_t stride
    bint are_whole


def rows(list columns, char separator, escape):
    """A column is a list, or a memoryview of int32 or doubles. A tuple is a mention's ids.

    `escape` is asked about text that may need it, and about values of other kinds.
    """
    cdef Py_ssize_t i, j, last = len(columns) - 1
    cdef bytearray out = bytearray(), room = bytearray(len(columns) * sizeof(Numbers))
    cdef Numbers *numbers = <Numbers *> <char *> room
    cdef const Py_buffer *view
    cdef char ending
    (size,) = {len(column) for column in columns}
    for j, column in enumerate(columns):
        if type(column) is not list:
            if not PyMemoryView_Check(column) or column.format not in ("i", "d"):
                raise TypeError("a column is neither a list nor numbers")
            view = PyMemoryView_GET_BUFFER(column)
            numbers[j] = Numbers(<const char *> view.buf, view.strides[0], column.format == "i")
    for i in range(size):
        for j in range(last + 1):
            ending = separator if j < last else 10
            if numbers[j].are_whole:
                put_whole(out, (<const int32_t *> (numbers[j].first + i * numbers[j].stride))[0], ending)
            elif numbers[j].first:
                put_decimal(out, (<const double *> (numbers[j].first + i * numbers[j].stride))[0], ending)
            else:
                put_value(out, (<list> columns[j])[i], separator, escape, ending)
    return bytes(out)


cdef inline int put_value(bytearray out, value, char separator, escape, char ending) except -1:
    if type(value) is str:
        return put_text(out, value, separator, escape, ending)
    if type(value) is tuple:
        return put_text(out, (<tuple> value)[0] if len(<tuple> value) == 1 else ",".join(value), separator, escape, ending)
    if type(value) is float:
        return put_decimal(out, value, ending)
    if value is None:
        return put(out, b"", 0, ending)
    return put_as_it_is(out, str(value) if type(value) is int else escape(value), ending)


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


cdef int put_whole(bytearray out, int32_t number, char ending) except -1:
    return put_number(out, number, 1, ending) if number >= 0 else put_as_it_is(out, str(number), ending)


cdef int put_decimal(bytearray out, double value, char ending) except -1:
    cdef double scaled = 10_000 * value
    if value != value:
        return put(out, b"", 0, ending)
    if not 0 <= scaled <= 10_000 or fabs(scaled - rint(scaled)) > 0.4:  # rare, or near a tie in rounding
        return put_as_it_is(out, f"{value:.4f}", ending)
    cdef char digits[6]
    digits_before(&digits[6], <int> rint(scaled), 5)
    digits[0], digits[1] = digits[1], b"."
    return put(out, digits, 6, ending)
