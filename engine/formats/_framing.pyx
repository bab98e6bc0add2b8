"""Finding where a msgpack value ends, and reading long lists into arrays, with no object for an item."""

import numpy as np

from genepipe.core._hashing cimport *

# For the codes from 0xc0: the bytes of the length, and the bytes that follow besides those that it counts.
cdef const char *WIDTHS = b"\0\0\0\0\1\2\4\1\2\4\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\2\4\2\4\2\4"
cdef const char *FIXED = b"\0\0\0\0\0\0\0\1\1\1\4\10\1\2\4\10\1\2\4\10\2\3\5\11\21\0\0\0\0\0\0\0"


cdef (int64_t, int64_t) past(const uint8_t *data, int64_t size, int64_t at, int64_t due) noexcept:
    cdef int64_t length, width, i
    cdef uint8_t code
    while due and at < size and due < 1LL << 40:
        code, length = data[at], 0
        width = WIDTHS[code - 0xC0] if 0xC0 <= code < 0xE0 else 0
        if at + width >= size:
            break
        for i in range(width):
            length = length << 8 | data[at + 1 + i]
        at, due = at + 1 + width, due - 1
        if 0x80 <= code < 0xA0:
            due += (code & 15) * (2 if code < 0x90 else 1)
        elif 0xA0 <= code < 0xC0:
            at += code & 31
        elif 0xDC <= code < 0xE0:
            due += length * (2 if code > 0xDD else 1)
        elif 0xC0 <= code < 0xDC:
            at += length + FIXED[code - 0xC0]
    return at, due


def skip(const uint8_t[::1] data, int64_t at, int64_t due):
    """Go past `due` values, as far as the data tells. Returns the new place, which may lie beyond it, and how many are left."""
    return past(&data[0], data.shape[0], at, due) if data.shape[0] else (at, due)


def is_whole(bytes data not None):
    cdef int64_t at, due
    at, due = past(data, len(data), 0, 1)
    return at == len(data) and not due


cdef inline int64_t take(const uint8_t **p, uint8_t fixed, uint8_t room, uint8_t first, uint8_t last) except -1:
    """The number in a value's header: in its code, if that is from `fixed` on, or else after a code from `first` on."""
    cdef uint8_t code = p[0][0]
    cdef int64_t number = 0, i, width
    p[0] += 1
    if fixed <= code < fixed + room:
        return code - fixed
    if not first <= code <= last:
        raise ValueError("a list holds, or is, a value of the wrong kind")
    width = WIDTHS[code - 0xC0] + FIXED[code - 0xC0]
    for i in range(width):
        number = number << 8 | p[0][i]
        if number >> 31 or 0xD0 <= code <= 0xD3 and p[0][0] >> 7:
            raise ValueError("a number is negative or too large")
    p[0] += width
    return number


def integers(bytes lists not None, Py_ssize_t count):
    """The items of `count` whole lists that follow each other, and each list's length."""
    cdef const uint8_t *p = lists
    cdef int32_t[::1] items = np.empty(len(lists), np.int32)
    cdef Py_ssize_t filled = 0
    cdef list lengths = []
    for _ in range(count):
        lengths.append(take(&p, 0x90, 16, 0xDC, 0xDD))
        for filled in range(filled + 1, filled + 1 + <Py_ssize_t> lengths[len(lengths) - 1]):
            items[filled - 1] = take(&p, 0, 128, 0xCC, 0xD3)
    return items.base[:filled], lengths


def strings(bytes lists not None, list lengths):
    """The distinct strings in whole lists that follow each other, and each item's place among them. A string stands
    for a list that repeats it."""
    cdef const uint8_t *p = lists
    cdef int32_t[::1] places = np.empty(sum(lengths), np.int32)
    cdef Numbering numbering = Numbering()
    cdef Py_ssize_t length, item, size, i, filled = 0
    cdef uint64_t key
    cdef int32_t place
    cdef list distinct = []
    cdef bint is_list
    for length in lengths:
        is_list = 0x90 <= p[0] < 0xA0 or 0xDC <= p[0] <= 0xDD
        if is_list and take(&p, 0x90, 16, 0xDC, 0xDD) != length:
            raise ValueError("a list has the wrong length")
        for item in range(length if is_list else 1):
            key = size = take(&p, 0xA0, 32, 0xD9, 0xDB)
            for i in range(size):
                key = (key ^ p[i]) * 0x100000001B3ULL
            place = insert(numbering, key).number - 1 if length else 0
            if numbering.count > len(distinct):
                distinct.append(p[:size].decode())
            for i in range(1 if is_list else length):
                places[filled], filled = place, filled + 1
            p += size
    return distinct, places.base
