"""Abbreviations and their long forms, after Schwartz and Hearst (2003).

A short form's letters must occur in order in the words before its bracket, the first at the start of a word. Every
look around a bracket is bounded, so the time is linear in the text.
"""

from libc.stdint cimport int32_t
from libc.string cimport memchr

import numpy as np

from genepipe.core.text.normalize import normalize

from genepipe.core.output cimport append
from genepipe.core.text.characters cimport *

cdef enum:
    LONGEST_SHORT = 15  # characters: "PPAR-gamma2" and "IL-1 receptor" pass
    LONGEST_LONG = 120
    LONGEST_NAME = 7    # of a Greek letter
    CAPACITY = LONGEST_LONG * LONGEST_NAME
    SPELLED = 0x400     # Latin and Greek letters lie below this
    WORD_ROOM = 16      # characters of long form for each of the short form
    MOST_SKIPPED = 2    # words of a long form that give no letter

# A stretch of text as lower-case ASCII letters and digits, with Greek letters spelled out.
cdef struct Letters:
    int size
    char letter[CAPACITY]
    char opens_word[CAPACITY]
    Py_ssize_t offset[CAPACITY]

cdef struct Forms:
    int32_t start, end, long_start, long_end

cdef Forms NOTHING = Forms(0, 0, 0, 0)
cdef char SPELLINGS[SPELLED][LONGEST_NAME + 1]


cdef fill_spellings():
    cdef int c, i
    cdef bytes spelling
    for c in (*range(0xB5, 0x180), *range(0x391, 0x3CA)):
        spelling = normalize(chr(c)).lower().encode()
        if spelling.isalpha():
            for i in range(len(spelling)):
                SPELLINGS[c][i] = spelling[i]


fill_spellings()


cdef inline bint is_space(unsigned int c) noexcept:
    return c == 32 or not 32 < c < 0x85 and Py_UNICODE_ISSPACE(c)


cdef Py_ssize_t find(Text text, unsigned int c, Py_ssize_t i) noexcept:
    """The first ASCII `c` from `i` on, or the text's size. In wide text, a byte of another character may look alike."""
    cdef const char *data = <const char *> text.data
    cdef const char *found
    cdef int shift = text.kind >> 1
    while i < text.size:
        found = <const char *> memchr(data + (i << shift), c, (text.size - i) << shift)
        if not found:
            break
        i = (found - data) >> shift
        if at(text, i) == c:
            return i
        i += 1
    return text.size


cdef void spell(Text text, Py_ssize_t start, Py_ssize_t end, Letters *letters) noexcept:
    cdef Py_ssize_t i
    cdef unsigned int c
    cdef int k, n = 0
    cdef bint opens = True
    for i in range(start, end):
        c = at(text, i)
        if is_ascii_word(c):
            letters.letter[n], letters.opens_word[n], letters.offset[n] = c | 32, opens, i
            n += 1
            opens = False
        elif c < SPELLED and SPELLINGS[c][0]:
            k = 0
            while SPELLINGS[c][k]:
                letters.letter[n], letters.opens_word[n], letters.offset[n] = SPELLINGS[c][k], opens, i
                n += 1
                k += 1
                opens = False
        elif c < 0xAD or character_class(c) not in (MARK, INVISIBLE):
            opens = True
    letters.size = n


cdef int match_initials(Letters *short, Letters *long) noexcept:
    """Where the last words of `long` begin, if their initials are `short`; else -1."""
    cdef int s, k = long.size
    for s in range(short.size - 1, -1, -1):
        k -= 1
        while k >= 0 and not long.opens_word[k]:
            k -= 1
        if k < 0 or long.letter[k] != short.letter[s]:
            return -1
    return k


cdef int match_letters(Letters *short, Letters *long, int spare_words) noexcept:
    """Where the shortest end of `long` that holds the letters of `short` begins, or -1."""
    cdef int k, s = short.size - 1, words = 0, length = 0
    for k in range(long.size - 1, -1, -1):
        length += 1
        if long.letter[k] == short.letter[s] and (s or long.opens_word[k]):
            if s == 0:
                # Taking the last place of each letter can pass over words that an earlier place would have used.
                return k if words < short.size + spare_words else -1
            s -= 1
        if long.opens_word[k]:
            words += length > 3  # "of", "and" and "1" are free
            length = 0
    return -1


cdef int unused_words(Letters *short, Letters *long, int first) noexcept:
    """How many words of four letters or more, from `first` on, open with no letter of `short`."""
    cdef int k, s, unused = 0, length = 0
    cdef bint used
    for k in range(long.size - 1, first - 1, -1):
        length += 1
        if long.opens_word[k]:
            used = length < 4
            for s in range(short.size):
                used |= short.letter[s] == long.letter[k]
            unused += not used
            length = 0
    return unused


cdef int capitals_of_short_form(Text text, Py_ssize_t start, Py_ssize_t end) noexcept:
    """How many capitals this holds, or -1 if it cannot be a short form."""
    cdef Py_ssize_t i
    cdef unsigned int c
    cdef int letters = 0, capitals = 0, spaces = 0
    if not 2 <= end - start <= LONGEST_SHORT or character_class(at(text, start)) != WORD:
        return -1
    for i in range(start, end):
        c = at(text, i)
        if c in (61, 60, 62, 37, 0xB1, 92):  # = < > % ± make it a measurement, and \ a sequence
            return -1
        capitals += is_upper(c)
        spaces += is_space(c)
        letters += not is_digit(c) and character_class(c) == WORD
    return capitals if letters and spaces <= (capitals > 0) else -1


cdef Py_ssize_t long_form(Text text, Py_ssize_t start, Py_ssize_t end, Py_ssize_t first, Py_ssize_t last) noexcept:
    """Where in text[first:last] the long form of text[start:end] begins, or -1. It ends at `last`."""
    cdef Letters short, long
    cdef int k, spare
    spell(text, start, end, &short)
    if short.size < 2:
        return -1
    spell(text, first, last, &long)
    k = match_initials(&short, &long)
    if k < 0:
        # An ordinary word such as "(left)" is spelled by chance in any long enough phrase.
        spare = MOST_SKIPPED if capitals_of_short_form(text, start, end) > 1 else 0
        k = match_letters(&short, &long, spare)
        if k < 0 or unused_words(&short, &long, k) > spare or repeats(&short, &long, k):
            return -1
    return long.offset[k] if long.size - k > short.size else -1


cdef bint repeats(Letters *short, Letters *long, int first) noexcept:
    """Whether the long form only opens with the short form as a word of its own, as in "p53 levels (p53)"."""
    cdef int s
    for s in range(short.size):
        if long.letter[first + s] != short.letter[s]:
            return False
    return first + short.size == long.size or long.opens_word[first + short.size]


cdef Py_ssize_t end_of_item(Text text, Py_ssize_t start) noexcept:
    """Where the first item inside a bracket ends, or -1 if that is too far."""
    cdef Py_ssize_t i
    cdef unsigned int c
    cdef int depth = 0
    for i in range(start, min(text.size, start + LONGEST_LONG)):
        c = at(text, i)
        if c > 93:
            continue
        if nesting(c) > 0:
            depth += 1
        elif nesting(c) < 0:
            if depth == 0:
                return i
            depth -= 1
        elif depth == 0 and (c == 59 or (c == 44 or c == 58) and i + 1 < text.size and is_space(at(text, i + 1))):
            return i
    return -1


cdef Py_ssize_t start_of_clause(Text text, Py_ssize_t end, Py_ssize_t reach) noexcept:
    """How far back from `end` a long form may reach: not past a full stop, a semicolon or a bracket left open."""
    cdef Py_ssize_t i, limit = max(0, end - min(reach, LONGEST_LONG)), first = end
    cdef unsigned int c
    cdef int depth = 0
    for i in range(end - 1, limit - 1, -1):
        c = at(text, i)
        if is_ascii_word(c):
            continue
        if nesting(c) < 0:
            if is_space(at(text, i + 1)):  # an aside, unlike the bracket of "poly(A)-binding"
                return i + 1
            depth += 1
        elif nesting(c) > 0:
            if depth == 0:
                return i + 1
            depth -= 1
        elif c == 59 or c == 9 or c in (46, 58, 63, 33) and is_space(at(text, i + 1)):
            return i + 1
        elif is_space(c):
            first = i
    return 0 if limit == 0 else first


cdef bint is_citation(Text text, Py_ssize_t end) noexcept:
    """Whether ", 1999" follows."""
    cdef Py_ssize_t i
    if at(text, end) != 44 or end + 6 > text.size:
        return False
    for i in range(end + 2, end + 6):
        if not is_digit(at(text, i)):
            return False
    return True


cdef inline bint names_figure(Text text, Py_ssize_t start) noexcept:
    """The commonest bracket of all: "(Figure 2)", "(Fig. 2)". The gene Fig4 has a digit next."""
    if start + 4 > text.size or at(text, start) != 70 or at(text, start + 1) != 105 or at(text, start + 2) != 103:
        return False
    return not is_digit(at(text, start + 3))


cdef inline bint opens_alike(Text text, Py_ssize_t short, Py_ssize_t long) noexcept:
    return at(text, short) | 32 == at(text, long) | 32 or at(text, short) | at(text, long) > 127


cdef Forms definition_at(Text text, Py_ssize_t bracket) noexcept:
    cdef Py_ssize_t start = bracket + 1, before = bracket, first
    if names_figure(text, start):
        return NOTHING
    cdef Py_ssize_t end = end_of_item(text, start)
    if end - start < 2 or is_citation(text, end):
        return NOTHING
    while start < end and is_space(at(text, start)):
        start += 1
    while start < end and is_space(at(text, end - 1)):
        end -= 1
    while before > max(0, bracket - 3) and is_space(at(text, before - 1)):
        before -= 1
    if before == 0 or is_space(at(text, before - 1)):
        return NOTHING
    if capitals_of_short_form(text, start, end) >= 0:
        first = long_form(text, start, end, start_of_clause(text, before, WORD_ROOM * (end - start + 1)), before)
        if first >= 0:
            return Forms(start, end, first, before)
    first = before
    while first > max(0, before - LONGEST_SHORT - 1) and not is_space(at(text, first - 1)):
        if at(text, first - 1) in (40, 91, 47):  # ( [ /
            break
        first -= 1
    if before < bracket and opens_alike(text, first, start) and capitals_of_short_form(text, first, before) > 0:
        if long_form(text, first, before, start, end) == start:
            return Forms(first, before, start, end)
    return NOTHING


def find_abbreviations(list texts):
    """The fields of `Abbreviations`. A text's definitions are in the order of their brackets."""
    cdef int32_t[::1] bounds = np.zeros(len(texts) + 1, np.int32)
    cdef bytearray forms = bytearray()
    cdef Py_ssize_t d, round, square
    cdef Forms found
    cdef Text text
    for d in range(len(texts)):
        text = view_in_turn(texts, d)
        round, square = find(text, 40, 0), find(text, 91, 0)
        while round != square:
            found = definition_at(text, min(round, square))
            if found.end:
                append(forms, <char *> &found, sizeof(Forms))
            if round < square:
                round = find(text, 40, round + 1)
            else:
                square = find(text, 91, square + 1)
        bounds[d + 1] = len(forms) // sizeof(Forms)
    return np.ndarray((bounds[len(texts)], 4), np.int32, forms), bounds.base
