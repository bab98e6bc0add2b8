"""Finding where a msgpack value ends, without building it."""

from libc.stdint cimport int64_t, uint8_t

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
