"""The rows of a CoNLL stream, to and from bytes. Cells are split or joined once for each distinct row of them."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.string cimport memchr, memcpy

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *
from genepipe.formats.output cimport *

cdef enum:
    FLUSH_BYTES = 1 << 18


cdef inline bint is_gap(char c) noexcept:
    return c == 32 or 9 <= c <= 13


cdef inline const char *past(const char *p, const char *end, bint gaps) noexcept:
    """Past the gaps, or else past the cell."""
    while p < end and is_gap(p[0]) == gaps:
        p += 1
    return p


cdef inline const char *before(const char *start, const char *p, bint gaps) noexcept:
    while p > start and is_gap((p - 1)[0]) == gaps:
        p -= 1
    return p


cdef inline bint is_plain(Text text, Py_ssize_t start, Py_ssize_t end) noexcept:
    """Whether these characters are their own bytes in a cell."""
    cdef Py_ssize_t i
    for i in range(start, end):
        if at(text, i) - 33u > 93u or at(text, i) == 92:
            return False
    return start < end


cdef uint64_t hash_bytes(const char *p, Py_ssize_t size) noexcept:
    cdef uint64_t state = absorb(HASH_SEED, size), piece = 0
    while size >= 8:
        memcpy(&piece, p, 8)
        state, p, size = absorb(state, piece), p + 8, size - 8
    memcpy(&piece, p, size)
    return absorb(state, piece)


@cython.final
cdef class CellTable:
    """The distinct rows of feature cells that have been read, as a NUL-terminated series for each column."""

    cdef Numbering numbering
    cdef readonly list columns

    def __init__(self, Py_ssize_t width):
        self.numbering, self.columns = Numbering(), [bytearray() for _ in range(width)]

    cdef int code(self, const char *p, const char *end) except -2:
        """-1 if the number of cells is wrong."""
        cdef uint64_t key = hash_bytes(p, end - p)
        cdef int number = slot_of(self.numbering, key).number
        cdef const char *cell = p
        cdef Py_ssize_t cells = 0
        if number:
            return number - 1
        while cell < end:
            cell, cells = past(past(cell, end, False), end, True), cells + 1
        if cells != len(self.columns):
            return -1
        if "\0" in PyUnicode_DecodeUTF8(p, end - p, NULL):
            raise ValueError("a cell holds a NUL character")
        for column in self.columns:
            cell = past(p, end, False)
            put(column, p, cell - p, 0)
            p = past(cell, end, True)
        return insert(self.numbering, key).number - 1


@cython.final
cdef class RowReader:
    """Takes one document's rows. A ValueError is about the line after the `lines` that have been read."""

    cdef str text
    cdef CellTable table
    cdef object unescape
    cdef bytearray numbers  # for each row: start, end, the code of its cells, and its line
    cdef readonly list labels  # a list for each layer
    cdef readonly Py_ssize_t lines

    def __init__(self, str text not None, CellTable table not None, Py_ssize_t layers, unescape):
        self.text, self.table, self.unescape = text, table, unescape
        self.numbers, self.labels = bytearray(), [[] for _ in range(layers)]

    def rows(self):
        return np.frombuffer(self.numbers, np.int32).reshape(-1, 4)

    def read(self, bytes data not None, Py_ssize_t place, Py_ssize_t lines):
        """Read from `place`, which follows that many `lines`, up to a comment. Returns where that is."""
        self.lines = lines
        cdef const char *start = PyBytes_AS_STRING(data)
        cdef const char *p = start + place
        cdef const char *last = start + len(data)
        cdef const char *end
        while p < last and not is_comment(p, last):
            end = <const char *> memchr(p, 10, last - p)
            end = end if end else last
            self.read_row(past(p, end, True), before(p, end, True))
            self.lines += 1
            p = end + 1
        return min(p, last) - start

    cdef int read_row(self, const char *word, const char *end) except -1:
        cdef const char *line_end = end
        cdef const char *word_end = past(word, end, False)
        cdef const char *p = word_end
        cdef const char *cell
        cdef int32_t row[4]
        cdef Py_ssize_t k, used = len(self.numbers)
        cdef bint sound = True
        if word >= end:
            return 0
        for k in range(2):
            cell = past(p, end, True)
            p, row[k] = past(cell, end, False), 0
            sound &= 0 < p - cell < 10
            while cell < p and sound:
                sound, row[k], cell = is_digit(cell[0]), 10 * row[k] + (cell[0] & 15), cell + 1
        for k in range(len(self.labels) - 1, -1, -1):
            cell = before(p, end, False)
            sound &= cell < end
            (<list> self.labels[k]).append("O" if end - cell == 1 and cell[0] == 79 else PyUnicode_DecodeUTF8(cell, end - cell, NULL))
            end = before(p, cell, True)
        row[2] = self.table.code(past(p, end, True), end) if sound else -1
        if row[2] < 0:
            count, width = len(word[:line_end - word].split()), 3 + len(self.table.columns) + len(self.labels)
            raise ValueError(f"{count} columns, where '# columns' names {width}" if count != width else "an offset is no whole number")
        if not row[0] <= row[1] <= len(self.text) or used > <Py_ssize_t> sizeof(row) * len(self.text):
            raise ValueError("offsets overlap or lie outside the text")
        self.check_word(word, word_end - word, row[0], row[1])
        row[3] = min(self.lines + 1, 0x7FFFFFFF)
        PyByteArray_Resize(self.numbers, used + sizeof(row))
        memcpy(PyByteArray_AS_STRING(self.numbers) + used, row, sizeof(row))
        return 0

    cdef int check_word(self, const char *word, Py_ssize_t size, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Text text = view(self.text)
        cdef Py_ssize_t i = 0
        if size == end - start and is_plain(text, start, end):
            while i < size and <unsigned char> word[i] == at(text, start + i):
                i += 1
        if i < size and self.unescape(written := PyUnicode_DecodeUTF8(word, size, NULL)) != self.text[start:end]:
            raise ValueError(f"the word is {written!r}, but the text has {self.text[start:end]!r} at its offsets")
        return 0


cdef inline bint is_comment(const char *p, const char *end) noexcept:
    """It opens with # and a space, and is not the word # once awk has put spaces between the columns."""
    cdef int k
    if end - p >= 3 and <unsigned char> p[0] == 0xEF and <unsigned char> p[1] == 0xBB and <unsigned char> p[2] == 0xBF:
        return end - p >= 5 and p[3] == 35 and p[4] == 32  # `cat` leaves a byte order mark where each file began
    if end - p < 2 or p[0] != 35 or p[1] != 32:
        return False
    p += 1
    for k in range(2):
        if p == end or p[0] != 32:
            return True
        while p < end and p[0] == 32:
            p += 1
        if p == end or not is_digit(p[0]):
            return True
        while p < end and is_digit(p[0]):
            p += 1
    return p < end and not is_gap(p[0])


def needs_escapes(str packed not None):
    """Whether any of the cells that NUL characters separate is empty, or holds what a cell cannot."""
    cdef Text text = view(packed)
    cdef Py_ssize_t i
    cdef unsigned int c, previous = 0
    for i in range(text.size + 1):  # a str ends in a NUL of its own
        c = at(text, i)
        if not c | previous or c - 1u < 32u or c == 92 or c >= 127 and (c < 160 or Py_UNICODE_ISSPACE(c)):
            return True
        previous = c
    return False


def join_cells(list columns, Py_ssize_t count):
    """The first `count` rows of some columns, each a NUL-terminated series, and where each row starts."""
    cdef Py_ssize_t row, k, size, width = len(columns)
    cdef int64_t[::1] starts = np.zeros(count + 1, np.int64), places = np.zeros(width, np.int64)
    cdef bytes joined = PyBytes_FromStringAndSize(NULL, sum(map(len, columns))), column
    cdef char *out = PyBytes_AS_STRING(joined)
    cdef const char *cell
    for row in range(count):
        starts[row + 1] = starts[row]
        for k in range(width):
            column = columns[k]
            cell = PyBytes_AS_STRING(column) + places[k]
            size = len(cell)
            if places[k] + size >= len(column):
                raise ValueError("a column lacks values")
            memcpy(out + starts[row + 1], cell, size)
            out[starts[row + 1] + size] = 9
            starts[row + 1] += size + 1
            places[k] += size + 1
    return joined, starts.base


cdef struct Group:  # columns that share their codes
    const char *cells
    const int64_t *starts
    const int32_t *codes


def write_rows(
    str text not None, const int32_t[:, ::1] tokens, const int32_t[:, ::1] sentences, list groups, Py_ssize_t origin,
    list labels, escape, write,
):
    """A group is what `join_cells` gave, and the codes, among which this document's begin at `origin`."""
    cdef Py_ssize_t t, k, size, s = 0, count = tokens.shape[0], width = len(groups)
    cdef uint8_t[::1] memory = bytearray((width + 1) * sizeof(Group))
    cdef Group *own = <Group *> &memory[0]
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] codes
    cdef bytearray out = bytearray()
    cdef Text units = view(text)
    cdef char row[96]
    cdef char *first
    cdef const char *data
    for k in range(width if count else 0):
        cells, starts, codes = groups[k]
        if origin + count > codes.shape[0]:
            raise ValueError("a column does not fit the tokens")
        own[k] = Group(PyBytes_AS_STRING(cells), &starts[0], &codes[origin])
    for t in range(count):
        # The word and its offsets are put together backwards, so that `out` grows once for the three.
        first = digits_before(&row[96], tokens[t, 1], 1) - 1
        first[0] = 9
        first = digits_before(first, tokens[t, 0], 1)
        size = tokens[t, 1] - tokens[t, 0]
        if size <= 64 and 0 <= tokens[t, 0] <= tokens[t, 1] <= units.size and is_plain(units, tokens[t, 0], tokens[t, 1]):
            first -= size + 1
            for k in range(size):
                first[k] = at(units, tokens[t, 0] + k)
            first[size] = 9
        else:
            cell = escape(text[tokens[t, 0]:tokens[t, 1]])
            data = PyUnicode_AsUTF8AndSize(cell, &size)
            put(out, data, size, 9)
        put(out, first, &row[96] - first, 9)
        for k in range(width):
            data, size = own[k].cells + own[k].starts[own[k].codes[t]], own[k].starts[own[k].codes[t] + 1]
            put(out, data, own[k].cells + size - 1 - data, 9)
        for layer in labels:
            data = PyUnicode_AsUTF8AndSize((<list> layer)[t], &size)
            put(out, data, size, 9)
        PyByteArray_AS_STRING(out)[len(out) - 1] = 10
        while s < sentences.shape[0] and sentences[s, 1] <= tokens[t, 0]:
            s += 1
        if t + 1 == count or s < sentences.shape[0] and sentences[s, 1] <= tokens[t + 1, 0]:
            put(out, NULL, 0, 10)
        if t + 1 == count or len(out) > FLUSH_BYTES:
            write(out)
            out = bytearray()
