"""Writing the rows of `tsv` straight into bytes."""

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_GET_SIZE, PyByteArray_Resize
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport fabs, rint
from libc.string cimport memcpy


@cython.final
cdef class Rows:
    cdef bytearray buffer
    cdef Py_ssize_t size
    cdef object escape  # asked only about text that is not plainly harmless

    def __init__(self, escape):
        self.buffer, self.escape = bytearray(), escape

    def content(self):
        return PyByteArray_AS_STRING(self.buffer)[:self.size]

    def add_text(self, str text):
        cdef bytes data = text.encode()
        self.put(data, len(data), 0)

    def add_mentions(self, str name, list mentions):
        for mention in mentions:
            self.put_cell(name, b"\t")
            self.put_number(mention.start, 1, b"\t")
            self.put_number(mention.end, 1, b"\t")
            self.put_cell(mention.text, b"\t")
            self.put_cell(mention.type, b"\t")
            self.put_score(mention.score)
            self.put_cell(",".join(mention.ids), b"\t")
            self.put_cell(mention.symbol or "", b"\n")

    cdef int put(self, const char *data, Py_ssize_t size, char ending) except -1:
        if self.size + size + 1 > PyByteArray_GET_SIZE(self.buffer):
            PyByteArray_Resize(self.buffer, 2 * (self.size + size) + 256)
        memcpy(PyByteArray_AS_STRING(self.buffer) + self.size, data, size)
        PyByteArray_AS_STRING(self.buffer)[self.size + size] = ending
        self.size += size + (ending != 0)
        return 0

    cdef int put_cell(self, str text, char ending) except -1:
        cdef Py_ssize_t size, i
        cdef const char *data = PyUnicode_AsUTF8AndSize(text, &size)
        cdef bint harmless = size == 0 or 48 <= data[0] <= 57 or data[0] >= 65
        for i in range(size):
            harmless &= 32 <= <unsigned char> data[i] < 127
        if not harmless:
            text = self.escape(text)
            data = PyUnicode_AsUTF8AndSize(text, &size)
        return self.put(data, size, ending)

    cdef int put_number(self, unsigned long long value, int least_digits, char ending) except -1:
        cdef char digits[24]
        cdef int first = 24
        while value or 24 - first < least_digits:
            first -= 1
            digits[first], value = 48 + value % 10, value // 10
        return self.put(&digits[first], 24 - first, ending)

    cdef int put_score(self, score) except -1:
        cdef double scaled = -1 if score is None else 10_000 * <double> score
        if not 0 <= scaled <= 10_000 or fabs(scaled - rint(scaled)) > 0.4:  # rare, or near a tie in rounding
            self.add_text("\t" if score is None else f"{score:.4f}\t")
            return 0
        self.put_number(<int> rint(scaled) // 10_000, 1, b".")
        return self.put_number(<int> rint(scaled) % 10_000, 4, b"\t")
