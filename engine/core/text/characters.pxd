# Reading a str in place, and the classes of characters that tokens are made of.

from libc.stdint cimport uint8_t, uint16_t, uint32_t

cdef extern from "Python.h" nogil:
    int PyUnicode_KIND(object text)
    void *PyUnicode_DATA(object text)
    Py_UCS4 PyUnicode_READ(int kind, void *data, Py_ssize_t index)
    bint Py_UNICODE_ISALNUM(Py_UCS4 character)
    bint Py_UNICODE_ISSPACE(Py_UCS4 character)
    void __builtin_prefetch(const void *address)

ctypedef fused Character:
    uint8_t
    uint16_t
    uint32_t

cdef struct Text:
    void *data
    int kind
    Py_ssize_t size

cdef enum:
    SPACE
    WORD       # letters and digits, which run together
    SYMBOL     # a token of its own
    MARK       # a combining accent, which stays with the character before it
    INVISIBLE  # soft hyphens and zero-width characters, which neither start nor end a token


cdef inline Text view(str text) noexcept:
    return Text(PyUnicode_DATA(text), PyUnicode_KIND(text), len(text))


cdef inline Text view_in_turn(list texts, Py_ssize_t number) except *:
    """For a pass over many texts. The CPU cannot guess where the next one lies, so its start is fetched meanwhile."""
    cdef Text coming = view(texts[min(number + 1, len(texts) - 1)])
    cdef Py_ssize_t line
    for line in range(min(coming.size * coming.kind // 64, 24)):
        __builtin_prefetch(<char *> coming.data + 64 * line)
    return view(texts[number])


cdef inline unsigned int at(Text text, Py_ssize_t index) noexcept nogil:
    return <unsigned int> PyUnicode_READ(text.kind, text.data, index)


cdef inline bint is_digit(unsigned int c) noexcept nogil:
    return c - 48u < 10u


cdef inline bint is_upper(unsigned int c) noexcept nogil:
    return c - 65u < 26u


cdef inline bint is_lower(unsigned int c) noexcept nogil:
    return c - 97u < 26u


cdef inline bint is_ascii_word(unsigned int c) noexcept nogil:
    return is_lower(c | 32u) | is_digit(c)


cdef inline int nesting(unsigned int c) noexcept nogil:
    """1 for a round or square bracket that opens, and −1 for one that closes."""
    return (c in (40, 91)) - (c in (41, 93))


cdef inline int character_class(unsigned int c) noexcept nogil:
    if is_ascii_word(c):
        return WORD
    if Py_UNICODE_ISSPACE(c):
        return SPACE
    if c < 0xAA:
        return SYMBOL
    if c == 0xAD or 0x200B <= c <= 0x200F or 0x202A <= c <= 0x202E or 0x2060 <= c <= 0x2069 or c == 0xFEFF:
        return INVISIBLE
    if 0x300 <= c <= 0x36F or 0x1AB0 <= c <= 0x1AFF or 0x1DC0 <= c <= 0x1DFF or 0x20D0 <= c <= 0x20FF:
        return MARK
    if 0xFE00 <= c <= 0xFE0F:
        return MARK
    # Superscript digits are mostly citations, and East Asian scripts put no space around a Latin name.
    if c == 0xB2 or c == 0xB3 or c == 0xB9 or 0x2070 <= c <= 0x207F or 0x2E80 <= c <= 0xD7FF:
        return SYMBOL
    return WORD if Py_UNICODE_ISALNUM(c) else SYMBOL
