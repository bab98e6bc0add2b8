# Finding the words that tell a species.

cdef enum:
    FILTER_BITS = 14
    MOST_CUES = 1024
    LONGEST_CUE = 20
    STRENGTHS = 4  # outright, hint, trace, topic

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t

cdef struct CueWord:
    int slot, strength
    bint capitals

cdef struct Cue:
    Py_ssize_t start, end
    int slot, strength

cdef uint8_t FOLDED[256]  # a letter in lower case, a digit, or 0
FOLDED[:] = [ord(chr(c).lower()) if chr(c).isascii() and chr(c).isalnum() else 0 for c in range(256)]


cdef inline uint8_t folded(unsigned int c) noexcept:
    return FOLDED[min(c, 255u)]


cdef inline size_t filter_slot(uint64_t window) noexcept:
    """Of the last five characters read: a gap, and the four that open a word."""
    return ((window << 24) * 0x9E3779B97ULL) >> (64 - FILTER_BITS)


cdef inline Py_ssize_t next_opening(
    const Unit *units, Py_ssize_t i, Py_ssize_t size, const uint8_t *openings, uint64_t *last
) noexcept:
    """Read on from `i`, to just past four characters that may open a cue. One branch a character, rarely taken."""
    cdef uint64_t window = last[0]
    while i < size:
        window = window << 8 | folded(units[i])
        i += 1
        if openings[filter_slot(window)]:
            break
    last[0] = window
    return i


@cython.final
cdef class CueFinder:
    cdef uint8_t openings[1 << FILTER_BITS]
    cdef Numbering numbers
    cdef CueWord words[MOST_CUES + 1]
    cdef tuple reagent_words, disowning_words
    cdef bytes no_reagent

    def __init__(self, cues):
        """`cues` holds (word, slot, strength). Words have three characters or more."""
        cdef bytes word
        if len(cues) > MOST_CUES:
            raise ValueError("too many species words")
        self.numbers, self.no_reagent = Numbering(MOST_CUES), organisms.NO_REAGENT.encode()
        self.reagent_words = tuple(map(str.encode, organisms.REAGENT_WORDS))
        self.disowning_words = tuple(map(str.encode, organisms.DISOWNING_WORDS))
        for text, slot, strength in cues:
            word = text.lower().encode()
            self.words[insert(self.numbers, extend_by(SEED, word)).number] = CueWord(slot, strength, text.isupper())
            self.openings[filter_slot(int.from_bytes(word[:4].ljust(4, b"\0"), "big"))] = 1

    def find(self, str text not None):
        """Each cue in a text, as a dict of its start, end, slot and strength."""
        cdef Pool cues = Pool(sizeof(Cue))
        self.scan(view(text), cues)
        return [(<Cue *> cues.data)[i] for i in range(cues.count)]

    cdef int scan(self, Text text, Pool cues) except -1:
        cdef Py_ssize_t i = 0
        cdef uint64_t window = 0
        while i < text.size:
            if text.kind == 1:
                i = next_opening(<uint8_t *> text.data, i, text.size, self.openings, &window)
            elif text.kind == 2:
                i = next_opening(<uint16_t *> text.data, i, text.size, self.openings, &window)
            else:
                i = next_opening(<uint32_t *> text.data, i, text.size, self.openings, &window)
            if i >= 4 and window >> 32 & 255 == 0:
                self.read(text, i - 4, cues)
        if i >= 3 and window >> 24 & 255 == 0:  # a last word of three characters
            self.read(text, i - 3, cues)
        return 0

    cdef int read(self, Text text, Py_ssize_t start, Pool cues) except -1:
        cdef Py_ssize_t end = start
        cdef uint64_t word = SEED
        while end < min(text.size, start + LONGEST_CUE) and folded(at(text, end)):
            word = extend(word, folded(at(text, end)))
            end += 1
        cdef int number = slot_of(self.numbers, word).number
        cdef CueWord *entry = &self.words[number]
        if number and (is_upper(at(text, end - 1)) or not entry.capitals) and not self.is_reagent(text, start, end):
            (<Cue *> cues.add(1))[0] = Cue(start, end, entry.slot, entry.strength)
        return 0

    cdef bint is_reagent(self, Text text, Py_ssize_t start, Py_ssize_t end) noexcept:
        cdef bytes word
        for word in self.disowning_words:
            if stands_at(text, start - 1 - len(word), word):
                return True
        for word in self.reagent_words:
            if stands_at(text, end + 1, word):
                return at(text, end) not in (44, 46) and not stands_at(text, end + 1, self.no_reagent)
        return False


cdef inline bint stands_at(Text text, Py_ssize_t i, const char *word) noexcept:
    while word[0] and 0 <= i < text.size and folded(at(text, i)) == word[0]:
        i += 1
        word += 1
    return word[0] == 0
