from genepipe.core._hashing cimport *
from genepipe.linking._keys cimport *

# An entry of an index is 32 bits: detail 6 | kind 4 | concept 22.
cpdef enum Kind:
    SYMBOL       # or preferred name. The detail of these two is the style, and the spelling above it
    SYNONYM
    FULL_NAME    # the detail of these two is 1 if several orthologues bear it
    OTHER_NAME
    RARE_WORD    # of few concepts' names
    ANNOTATED    # the detail of the rest is 8 log(1 + documents)
    MODEL_LABELLED
    DEFINED      # as the short form of one of the concept's names
    CONFIRMED    # by another of the concept's names in the same document
    NOTE         # about the name itself; a `Note` stands in the place of the concept

cpdef enum Note:
    UNLINKED          # annotators gave it no id
    ANNOTATED_FAMILY
    LISTED_FAMILY
    NEVER             # a tag or reagent
    VIRAL
    OTHER_VOCABULARY  # listed as another type
    USED              # these three count the literature's documents, for each style apart
    OTHER_TYPE
    OTHER_DEFINITION
    KEPT_WORD         # these two are of a word of annotated names: was it one of the concept's own?
    SPARE_WORD

cpdef enum Way:  # how a name was changed before it matched; those before NUMBERED lose nothing
    AS_WRITTEN
    REWORDED
    UNWRAPPED
    UNPREFIXED
    ABBREVIATED
    SINGULAR
    NUMBERED  # Akt as AKT1
    RUN_ON    # a species' letter before a name in lower case: htau, Dmyc
    IN_PART
    INITIALS
    BY_RARE_WORD

cpdef enum Trait:  # of a group, each a byte. Counts are 16 log(1 + count)
    NAMES
    IN_TEXT
    IN_CORPORA
    CITED
    MAJOR
    VERTEBRATE
    STEM  # a hash of the symbol's first letters
    STEM_MORE

cpdef enum:
    WORD_SALT = 0x5555555  # sets the keys of single words apart from those of names; a style is added to a name's
    RARE_LETTERS = 5
    WELL_CITED = 74  # a hundred papers
    MOST_MEMBERS = 32

cdef enum:
    NOTES = 11
    WAYS = 11
    TRAITS = 8
    SAFE_WAYS = 63
    MOST_CANDIDATES = 20
    LAST_SPECIES_BIT = 63  # stands for all later species too

cdef enum:  # what a match in part leaves out
    CUT_HEAD = 1
    CUT_TAIL = 2
    CUT_INSIDE = 4
    CUT_NUMBER = 8
    CUT_WORD = 16  # at a place where no space or hyphen is
    CUT_CODE = 32

cdef struct Candidate:  # a group of orthologues, or else one concept
    uint64_t signature, species           # bits for the words of its names, and for the species of its members
    uint32_t group, first, members
    uint32_t bearers, same_case, official  # bits: the members that bear the name, in this case, as their symbol
    uint16_t ways, kinds
    uint8_t counts[4]                     # from ANNOTATED on
    uint8_t traits[TRAITS]
    uint8_t same_spelling, cuts, coverage, rank
    float spare                           # the log odds that the most telling word left out is needless

cdef struct Reading:  # all that a name tells by itself. Its candidates follow it
    uint64_t text, tight, signature
    uint64_t initialled                   # its tight key with the first word cut to a letter: E. coli
    uint64_t bearers, same_case, official  # bits for species
    uint8_t notes[NOTES]
    int size, words, style, count, safe_count, prefix_taxon
    bint plural, ends_in_code, has_siblings, is_settled, of_vertebrate


cdef struct Search:
    Reading reading
    Candidate found[MOST_CANDIDATES]
    Candidate part  # how the present match in part was made


cdef inline const Candidate *candidates_of(const Reading *reading) noexcept nogil:
    return (<const Search *> reading).found


cdef class Lookup:
    cdef object index
    cdef Speller speller
    cdef KeyTable table
    cdef uint64_t known_bits
    cdef const uint32_t[::1] entries, starts
    cdef const int32_t[::1] groups
    cdef const uint16_t[::1] species
    cdef const uint64_t[::1] signatures
    cdef const uint8_t[:, ::1] traits
    cdef int columns[TRAITS]
    cdef uint32_t size
    cdef bint whole_names
    cdef tuple endings

    cdef int probe(self, Search *search, uint64_t key, const Keys *keys, int way) noexcept
    cdef Candidate *candidate(self, Search *search, uint32_t concept) noexcept
    cdef int try_words(self, Search *search, const Words *words, uint64_t mask, int way) noexcept
    cdef int try_name(self, Search *search, bytes name, int way) noexcept
    cdef int try_whole(self, Search *search, Words *words, uint64_t *mask) except -1
    cdef int try_parts(self, Search *search, const Words *words, uint64_t mask) noexcept
    cdef int try_clues(self, Search *search, const Words *words, uint64_t mask) except -1
    cdef void sum_up(self, Search *search) noexcept
