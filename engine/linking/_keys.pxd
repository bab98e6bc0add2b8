from genepipe.core._hashing cimport *

cdef enum:
    LONGEST_NAME = 200  # bytes; anything longer is not looked up
    MOST_WORDS = 64     # a mask has a bit for each
    WORD_LETTERS = 4    # a shorter run of letters is a code, whose order matters

cdef enum:  # the case of a name's letters
    LOWER, CAPITALISED, UPPER, MIXED

cdef enum:  # what a word is to a name; `Spelling` describes each
    FILLER = 1
    WRAPPING = 2
    ESSENTIAL = 4
    SHORTENED = 8
    PREFIX = 16
    NUMERAL = 32
    RESPELLED = 64

cdef struct Role:
    int roles, taxon
    uint64_t stem
    char stand_in[32]

cdef struct Word:
    int start, end, after  # of a Greek letter's name only the first letter counts, so that `end` < `after`
    int capitals, small
    bint is_number
    uint64_t hash, stem
    const Role *role

cdef struct Words:
    const uint8_t *name
    int count
    Word at[MOST_WORDS]

cdef struct Keys:
    uint64_t tight
    uint64_t respelled  # the tight key with stand-ins, such as digits for Roman numerals
    uint64_t bag        # 0 if the name has no real word
    uint64_t signature  # a bit for each real word
    int style
    int spelling        # four bits that tell apart the spellings of one tight key
    int words


cdef class Speller:
    cdef Numbering numbers
    cdef bytearray room
    cdef Role *roles
    cdef char greek[26][8]  # by initial
    cdef tuple suffixes

    cdef int greek_length(self, const uint8_t *name, int size) noexcept
    cdef uint64_t stem(self, const uint8_t *word, int size) noexcept
    cdef bint wraps(self, const uint8_t *word) noexcept
    cdef bint split(self, bytes name, bint at_capitals, Words *words) noexcept
    cdef void make_keys(self, const Words *words, uint64_t mask, bint shorten, Keys *keys) noexcept


cdef inline uint64_t all_of(int count) noexcept:
    return ~(<uint64_t> 0) >> (64 - count)


cdef bytes plain_bytes(str name)
