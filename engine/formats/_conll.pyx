"""The rows of a CoNLL stream, to and from bytes. Cells are looked at once for each distinct row of them."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.string cimport memchr, memcpy

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *
from genepipe.core.output cimport *

import re

cdef object is_label = re.compile(r"[BIESLU](-[^\s\0]+)?|[BI]-").fullmatch  # IOB2, IOBES or BILOU; a type may be empty

cdef enum:
    FLUSH_BYTES = 1 << 18
    RUN = 32  # rows whose cells are looked up together, so that the waits for memory overlap
    BATCH_ROWS = 1 << 14  # about as many distinct ones as a batch has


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
    """In two chains, which the CPU works on side by side."""
    cdef uint64_t even = absorb(HASH_SEED, size), odd = HASH_SEED
    cdef uint64_t pieces[2]
    cdef const char *last = p + size - 16
    if size < 16:
        pieces[0] = pieces[1] = 0
        memcpy(pieces, p, size)
    else:
        while p < last:
            memcpy(pieces, p, 16)
            even, odd, p = absorb(even, pieces[0]), absorb(odd, pieces[1]), p + 16
        memcpy(pieces, last, 16)
    return absorb(absorb(absorb(even, pieces[0]), HASH_SEED), absorb(odd, pieces[1]))


@cython.final
cdef class CellTable:
    """The distinct rows of feature cells that have been read, as they are to be written: with a tab after each cell."""

    cdef Numbering numbering
    cdef Py_ssize_t width
    cdef object respell
    cdef dict labels  # those that have proved sound, by their bytes
    cdef readonly bytearray cells, starts

    def __init__(self, Py_ssize_t width, respell):
        """`respell` splits a row that is not plain ASCII with single tabs."""
        self.numbering, self.width, self.respell = Numbering(BATCH_ROWS if width else 0), width, respell
        self.cells, self.starts, self.labels = bytearray(), bytearray(8), {}

    cdef int code(self, uint64_t key, const char *p, const char *end) except -2:
        """-1 if the number of cells is wrong."""
        cdef int number = slot_of(self.numbering, key).number, tabs = 0
        cdef uint8_t odd = 0
        cdef int64_t i
        if number:
            return number - 1
        for i in range(end - p):  # a byte follows the last
            tabs += p[i] == 9
            odd |= ((p[i] < 33) & (p[i] != 9)) | (p[i] == 127) | ((p[i] == 9) & (p[i + 1] == 9))
        if odd:
            cells = self.respell(p[:end - p])
            tabs, row = len(cells) - 1, b"\t".join(cells)
            p = row
            end = p + len(row)
        if (tabs + 1 if p < end else 0) != self.width:
            return -1
        put(self.cells, p, end - p, 9)
        i = len(self.cells)
        append(self.starts, <const char *> &i, 8)
        return insert(self.numbering, key).number - 1


cdef struct Row:
    const char *start
    const char *end
    const char *cells
    const char *cells_end
    uint64_t key
    Py_ssize_t line


@cython.final
cdef class RowReader:
    """Takes one document's rows. A ValueError is about the line after the `lines` that have been read."""

    cdef str text
    cdef CellTable table
    cdef object unescape
    cdef readonly bytearray tokens, codes  # as int32: the start and end of each row, and the code of its cells
    cdef readonly list labels  # for each layer, the rows whose label is not O, each with that label
    cdef readonly Py_ssize_t lines
    cdef Py_ssize_t count

    def __init__(self, str text not None, CellTable table not None, Py_ssize_t layers, unescape):
        self.text, self.table, self.unescape = text, table, unescape
        self.tokens, self.codes, self.labels = bytearray(), bytearray(), [[] for _ in range(layers)]

    def read(self, bytes data not None, Py_ssize_t place, Py_ssize_t stop, Py_ssize_t lines):
        """Read from `place`, which follows that many `lines`, up to a comment or `stop`. Returns where that is."""
        self.lines = lines
        cdef const char *start = PyBytes_AS_STRING(data)
        cdef const char *p = start + place
        cdef const char *last = start + min(stop, len(data))
        cdef const char *end
        cdef Row rows[RUN]
        cdef int32_t tokens[RUN][2]
        cdef int32_t codes[RUN]
        cdef Py_ssize_t i, size = RUN
        while size == RUN:
            size = 0
            while size < RUN and p < last and not is_comment(p, last):
                end = <const char *> memchr(p, 10, last - p)
                end = end if end else last
                rows[size].start, rows[size].end, rows[size].line = past(p, end, True), before(p, end, True), self.lines
                if rows[size].start < rows[size].end:
                    self.read_row(&rows[size], tokens[size])
                    size, self.count = size + 1, self.count + 1
                p, self.lines = end + 1, self.lines + 1
            for i in range(size):
                codes[i] = self.table.width and self.code(&rows[i])
            append(self.tokens, <const char *> tokens, 8 * size)
            append(self.codes, <const char *> codes, 4 * size)
        return min(p, last) - start

    cdef int code(self, Row *row) except -1:
        cdef Py_ssize_t lines = self.lines
        self.lines = row.line
        cdef int code = self.table.code(row.key, row.cells, row.cells_end)
        if code < 0:
            raise self.fault(row, "a cell is empty")
        self.lines = lines
        return code

    cdef fault(self, Row *row, str cause):
        """A wrong number of columns explains any other fault."""
        count, width = len(row.start[:row.end - row.start].split()), 3 + self.table.width + len(self.labels)
        return ValueError(cause if count == width else f"{count} columns, where '# columns' names {width}")

    cdef int read_row(self, Row *row, int32_t *offsets) except -1:
        cdef const char *end = row.end
        cdef const char *word_end = past(row.start, end, False)
        cdef const char *p = word_end
        cdef const char *cell
        cdef Py_ssize_t k
        cdef bint sound = True
        for k in range(2):
            cell = past(p, end, True)
            p, offsets[k] = cell, 0
            while is_digit(p[0]) and p - cell < 9:  # a line ends in a gap or a NUL
                p, offsets[k] = p + 1, 10 * offsets[k] + (p[0] & 15)
            sound &= cell < p and (p == end or is_gap(p[0]))
        if not sound:
            raise self.fault(row, "an offset is no whole number")
        for k in range(len(self.labels) - 1, -1, -1):
            cell = before(p, end, False)
            if end - cell != 1 or cell[0] != 79:
                if (label := self.table.labels.get(cell[:end - cell])) is None:
                    if not is_label(label := cell[:end - cell].decode()):
                        raise self.fault(row, f"malformed label {label!r}; write O, B-type or I-type")
                    self.table.labels[cell[:end - cell]] = label
                self.labels[k].append((self.count, label))
            end = before(p, cell, True)
        row.cells, row.cells_end = past(p, end, True), end
        if self.table.width:
            row.key = hash_bytes(row.cells, end - row.cells)
            __builtin_prefetch(home_of(self.table.numbering, row.key))
        if row.cells < end and not self.table.width or not offsets[0] <= offsets[1] <= len(self.text) or self.count > len(self.text):
            raise self.fault(row, "offsets overlap or lie outside the text")
        return self.check_word(row.start, word_end - row.start, offsets[0], offsets[1])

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


cdef struct Group:  # columns that share their codes
    const char *cells
    const int64_t *starts
    const int32_t *codes


@cython.final
cdef class RowWriter:
    """A group is some rows of cells, where each starts, and the row of each token, for one document after another."""

    cdef object groups, escape, send
    cdef bytearray own, out
    cdef Py_ssize_t origin, tokens, used

    def __init__(self, list groups, escape, send):
        cdef const int64_t[::1] starts
        cdef const int32_t[::1] codes
        cdef Group group
        self.groups, self.escape, self.send, self.own, self.out = groups, escape, send, bytearray(), bytearray()
        self.tokens = min([len(own[2]) for own in groups], default=1 << 60)
        for cells, starts, codes in groups if self.tokens else ():
            group = Group(cells, &starts[0], &codes[0])
            append(self.own, <const char *> &group, sizeof(Group))

    def flush(self):
        self.send(memoryview(self.out)[:self.used])
        self.used = 0

    cdef inline int put(self, const char *data, Py_ssize_t size) except -1:
        if self.used + size > len(self.out):
            self.out = self.out[:self.used] + bytes(self.used + size + 4096)
        memcpy(PyByteArray_AS_STRING(self.out) + self.used, data, size)
        self.used += size
        return 0

    def write(
        self, bytes comments not None, str text not None, const int32_t[:, ::1] tokens, const int32_t[:, ::1] sentences, list labels
    ):
        """`labels` are as `RowReader` gives them."""
        cdef Py_ssize_t t, k, size, s = 0, count = tokens.shape[0], width = len(self.own) // sizeof(Group)
        cdef const Group *own = <Group *> PyByteArray_AS_STRING(self.own)
        cdef list waiting = [[(-1, ""), *reversed(layer)] for layer in labels]
        cdef bytearray places = bytearray(8 * len(labels))
        cdef int64_t *due = <int64_t *> PyByteArray_AS_STRING(places)  # each layer's next token whose label is not O
        cdef Text units = view(text)
        cdef char row[96]
        cdef char *first
        cdef const char *data
        cdef bytes cells
        cdef const int64_t *start
        if self.origin + count > self.tokens:
            raise ValueError("a column does not fit the tokens")
        for k in range(len(labels)):
            due[k] = waiting[k][len(waiting[k]) - 1][0]
        self.put(comments, len(comments))
        for t in range(count):
            # The word and its offsets are put together backwards.
            first = digits_before(&row[95], tokens[t, 1], 1) - 1
            row[95] = first[0] = 9
            first = digits_before(first, tokens[t, 0], 1) - 1
            first[0] = 9
            size = tokens[t, 1] - tokens[t, 0]
            if size <= 64 and 0 <= tokens[t, 0] <= tokens[t, 1] <= units.size and is_plain(units, tokens[t, 0], tokens[t, 1]):
                first -= size
                for k in range(size):
                    first[k] = at(units, tokens[t, 0] + k)
            else:
                cell = self.escape(text[tokens[t, 0]:tokens[t, 1]])
                data = PyUnicode_AsUTF8AndSize(cell, &size)
                self.put(data, size)
            self.put(first, &row[96] - first)
            for k in range(width):
                start = own[k].starts + own[k].codes[self.origin + t]
                self.put(own[k].cells + start[0], start[1] - start[0])
            for k in range(len(labels)):
                if due[k] == t:
                    cells = f"{waiting[k].pop()[1]}\t".encode()
                    due[k] = waiting[k][len(waiting[k]) - 1][0]
                    self.put(cells, len(cells))
                else:
                    self.put(b"O\t", 2)
            PyByteArray_AS_STRING(self.out)[self.used - 1] = 10
            while s < sentences.shape[0] and sentences[s, 1] <= tokens[t, 0]:
                s += 1
            if t + 1 == count or s < sentences.shape[0] and sentences[s, 1] <= tokens[t + 1, 0]:
                self.put(b"\n", 1)
            if self.used > FLUSH_BYTES:
                self.flush()
        self.origin += count
