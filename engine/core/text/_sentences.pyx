"""Rule-based sentence boundaries for biomedical prose."""

from libc.stdint cimport int32_t

from genepipe.core.output cimport append
from genepipe.core.text.characters cimport *

# Never the end of a sentence.
cdef frozenset LEADING = frozenset(
    "e.g eg i.e ie cf vs viz approx ca Dr Drs Prof Mr Mrs Fig Figs fig figs FIG Eq Eqs eq eqs Eqn Ref Refs ref refs "
    "Suppl suppl Tab St Mt cv pv subsp ssp var Cat Proc Natl Acad Biol".split()
)
# An end only before a word that usually opens a sentence.
cdef frozenset AMBIGUOUS = frozenset(
    "al sp spp no No nos Nos vol Vol pp p Inc Ltd Co Corp Jr resp cat ed eds Chem Sci Mol Med Res Exp Immunol Virol "
    "Biochem Biophys Commun Clin Invest Eur Int Nat Genet Natl Physiol Pharmacol Lett Rev Am Soc Dev mol wt".split()
)
cdef frozenset OPENERS = frozenset(
    "A After Also Although An As At Based Because Both But By Consistent During Each Finally First For From Further "
    "Furthermore Given Here However If In Indeed Interestingly It Its Moreover Most No On Once One Other Our Second "
    "Several Similarly Since Some Such Taken That The Their Then There Therefore These They This Those Thus To "
    "Together Two Unlike Upon Using We When Whereas While With".split()
)

cdef enum:
    LONGEST_ASIDE = 250  # brackets further apart than this are taken for a typing error
    LONGEST_WORD = 24

cdef uint8_t NOTABLE[256]  # by low byte: the characters at which `split` has something to decide
for character in "()[].?!\n\r\u2029":
    NOTABLE[ord(character) & 255] = True


cdef extern from *:
    int __builtin_ctz(unsigned int bits)


cdef inline Py_ssize_t skip(const Character *characters, Py_ssize_t i, Py_ssize_t end) noexcept:
    cdef unsigned int bits, k
    while i + 8 <= end:
        bits = 0
        for k in range(8):
            bits |= NOTABLE[characters[i + k] & 255] << k
        if bits:
            return i + __builtin_ctz(bits)
        i += 8
    return i


cdef inline Py_ssize_t next_notable(Text text, Py_ssize_t i, Py_ssize_t end) noexcept:
    """It may stop early, but not late."""
    if text.kind == 4:
        return i
    return skip(<const uint8_t *> text.data, i, end) if text.kind == 1 else skip(<const uint16_t *> text.data, i, end)


cdef inline bint is_gap(unsigned int c) noexcept:
    return not is_ascii_word(c) and character_class(c) in (SPACE, INVISIBLE)


cdef inline bint is_closer(unsigned int c) noexcept:
    return c in (41, 93, 34, 39, 0x2019, 0x201D)  # ) ] " ' and curly quotes


cdef Py_ssize_t end_of_aside(Text text, Py_ssize_t opening, Py_ssize_t end) noexcept:
    """Where the bracket at `opening` closes, or `opening` if it does not close soon."""
    cdef Py_ssize_t i = opening, limit = min(end, opening + LONGEST_ASIDE)
    cdef unsigned int left = at(text, opening), right = 41 if left == 40 else 93
    cdef int depth = 1
    while (i := next_notable(text, i + 1, limit)) < limit:
        depth += (at(text, i) == left) - (at(text, i) == right)
        if depth == 0:
            return i
    return opening


cdef bint ends_sentence(str string, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t following, Py_ssize_t end) except -1:
    """Whether the full stop at `stop` ends the sentence that began at `start`, given the word at `following`."""
    cdef Text text = view(string)
    cdef Py_ssize_t first = stop, after = following
    cdef unsigned int initial = at(text, following)
    cdef bint plain = True  # the next word is letters only, and lower case after its first
    if initial in (44, 59, 58, 41, 93, 46, 61, 38):  # , ; : ) ] . = &
        return False
    while first > max(start, stop - LONGEST_WORD) and (
        character_class(at(text, first - 1)) == WORD or at(text, first - 1) == 46
    ):
        first -= 1
    while after < min(end, following + LONGEST_WORD) and (is_ascii_word(at(text, after)) or at(text, after) == 45):
        plain = plain and (after == following or is_lower(at(text, after)))
        after += 1
    cdef bint lower = plain and is_lower(initial)
    if stop - first > 8:
        return True
    cdef str word = string[first:stop]
    if word in LEADING or (first == start and len(word) <= 2 and word.isalnum()):  # "2." numbers a list
        return False
    if word in AMBIGUOUS or ("." in word and word.replace(".", "").isalpha() and at(text, stop - 2) == 46):
        return string[following:after] in OPENERS and not (after < end and at(text, after) == 46)
    if len(word) == 1 and is_upper(at(text, first)):
        # "E. coli" and "J. Smith" go on; "kappa B. Both" does not.
        if is_lower(initial) and after - following > 2 and string[following:following + 3].islower():
            return not string[following:following + 4].isalpha() and not plain
        if after < end and at(text, after) == 46 and plain:
            return False
        if plain and after < end and at(text, after) == 44 and (first == start or at(text, first - 1) != 45):
            return string[following:after] in OPENERS or string[following:after].endswith("ly")
        return not lower
    return not lower or len(word) > 4


cdef bint closes_title(str string, Py_ssize_t bracket, Py_ssize_t end) except -1:
    """MEDLINE puts translated titles and editorial notes in square brackets, with no full stop after them."""
    cdef Text text = view(string)
    if bracket + 3 >= end or not is_gap(at(text, bracket + 1)) or not is_upper(at(text, bracket + 2)):
        return False
    cdef str word = string[bracket + 2:min(end, bracket + LONGEST_WORD)].split()[0]
    return word != "A" and word.rstrip(",") in OPENERS


cdef inline int add_sentence(bytearray edges, int32_t start, int32_t end) except -1:
    cdef int32_t[2] pair = [start, end]
    return append(edges, <char *> pair, sizeof(pair))


def split(str string not None, list sections, bytearray edges not None):
    """Append the start and end of each sentence to `edges`. A blank line or a section's edge always ends one."""
    cdef list cuts = [0, len(string)]
    cdef Py_ssize_t i
    for section in sections:
        cuts += section.start, section.end
    cuts.sort()
    for i in range(len(cuts) - 1):
        split_range(string, cuts[i], cuts[i + 1], edges)


cdef int split_range(str string, Py_ssize_t start, Py_ssize_t end, bytearray edges) except -1:
    cdef Text text = view(string)
    cdef Py_ssize_t i, stop, following, aside = -1
    cdef unsigned int c
    cdef int breaks
    if not 0 <= start <= end <= text.size:
        raise ValueError("the range lies outside the text")
    while start < end and is_gap(at(text, start)):
        start += 1
    while start < end and is_gap(at(text, end - 1)):
        end -= 1
    i = start
    while (i := next_notable(text, i, end)) < end:
        c = at(text, i)
        if nesting(c) > 0:
            if i > aside:
                aside = end_of_aside(text, i, end)
        elif c == 93 and i == aside and closes_title(string, i, end):
            add_sentence(edges, start, i + 1)
            start = i + 2
        elif c == 46 or c == 63 or c == 33 or c == 10 or c == 13 or c == 0x2029:
            stop = i + 1
            if c > 13 and c != 0x2029:
                while stop < end and is_closer(at(text, stop)):
                    stop += 1
            else:
                while stop > start and is_gap(at(text, stop - 1)):
                    stop -= 1
            following, breaks = stop, 0
            while following < end and is_gap(at(text, following)):
                breaks += line_breaks(text, following, end)
                following += 1
            if stop < following < end and (
                breaks > 1
                or stop > aside and (
                    c == 46 and ends_sentence(string, start, i, following, end)
                    or (c == 63 or c == 33) and not is_lower(at(text, following))
                )
            ):
                add_sentence(edges, start, stop)
                start, aside = following, -1
            i = following - 1
        i += 1
    if start < end:
        add_sentence(edges, start, end)


cdef inline int line_breaks(Text text, Py_ssize_t i, Py_ssize_t end) noexcept:
    cdef unsigned int c = at(text, i)
    if c == 13:
        return not (i + 1 < end and at(text, i + 1) == 10)
    return 2 if c == 0x2029 else c == 10
