"""Writing the rows of `tsv` from a table of mentions straight into bytes."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport fabs, rint
from libc.stdint cimport int32_t

from genepipe.formats.output cimport put, put_number


def rows(table, list ids, dict deletions, escape):
    """`deletions` has a row of its own for some documents. `escape` is asked only about text that may need it."""
    cdef const int32_t[::1] bounds = table.bounds, concepts = table.concepts
    cdef const int32_t[:, ::1] spans = table.spans
    cdef const double[::1] scores = table.scores
    cdef list names = table.names, types = table.type_names, labels = table.labels
    cdef bytearray out = bytearray()
    cdef Py_ssize_t d, i
    for d in range(len(ids)):
        if deletions:
            out += deletions.get(d, b"")
        for i in range(bounds[d], bounds[d + 1]):
            put_cell(out, ids[d], escape, b"\t")
            put_number(out, spans[i, 0], 1, b"\t")
            put_number(out, spans[i, 1], 1, b"\t")
            put_cell(out, names[i], escape, b"\t")
            put_cell(out, types[spans[i, 2]], escape, b"\t")
            put_score(out, scores[i])
            concept = labels[concepts[i]]
            put_cell(out, ",".join(concept[0]), escape, b"\t")
            put_cell(out, concept[1] or "", escape, b"\n")
    return bytes(out)


cdef int put_cell(bytearray out, str text, escape, char ending) except -1:
    cdef Py_ssize_t size, i
    cdef const char *data = PyUnicode_AsUTF8AndSize(text, &size)
    cdef bint harmless = size == 0 or 48 <= data[0] <= 57 or data[0] >= 65
    for i in range(size):
        harmless &= 32 <= <unsigned char> data[i] < 127
    if not harmless:
        text = escape(text)
        data = PyUnicode_AsUTF8AndSize(text, &size)
    return put(out, data, size, ending)


cdef int put_score(bytearray out, double score) except -1:
    cdef double scaled = 10_000 * score
    if not 0 <= scaled <= 10_000 or fabs(scaled - rint(scaled)) > 0.4:  # rare, or near a tie in rounding
        out += b"\t" if score != score else f"{score:.4f}\t".encode()
        return 0
    put_number(out, <int> rint(scaled) // 10_000, 1, b".")
    return put_number(out, <int> rint(scaled) % 10_000, 4, b"\t")
