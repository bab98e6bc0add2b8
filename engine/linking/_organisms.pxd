cimport cython

from genepipe.linking._choices cimport *

cdef enum:
    TOPICS = 16

cdef struct Cue:  # a phrase that tells of an organism
    int32_t start, end, sentence_start, sentence_end
    uint32_t value
    int32_t organism

cdef struct WordFacts:
    uint64_t key
    uint32_t value, topic_row

cdef struct Organism:  # of a document
    int taxon, realm, topic
    int species  # its place among the index's species, or −1
    float named, hinted, in_title, first, beside, near, prefixed, probability, log_probability


@cython.final
cdef class Organisms:
    cdef object words
    cdef KeyTable table
    cdef const uint32_t[::1] values
    cdef const uint16_t[::1] species
    cdef const int8_t[:, ::1] topics
    cdef const int32_t[::1] types, sentence_bounds, document_sentences
    cdef const int32_t[:, ::1] spans
    cdef const uint64_t[:, ::1] facts  # `WordFacts` for each word type
    cdef const int32_t[:, ::1] standing
    cdef const uint8_t[::1] anywhere
    cdef Numbering places
    cdef bint closed, has_virus
    cdef uint32_t viruses  # bits for organisms
    cdef uint8_t[::1] room
    cdef Cue *cues
    cdef Py_ssize_t cue_count
    cdef int32_t topic[TOPICS]
    cdef int32_t topic_words
    cdef Organism known[MOST_ORGANISMS]
    cdef int count
    cdef list trace
    cdef const float[:, ::1] organism_weights, member_weights

    cdef void scan(self, Py_ssize_t document) noexcept nogil
    cdef inline const WordFacts *word(self, Py_ssize_t token) noexcept nogil
    cdef Py_ssize_t read_phrase(self, Py_ssize_t t, Py_ssize_t first, Py_ssize_t after) noexcept nogil
    cdef int number_of(self, int taxon, int realm, int topic) noexcept nogil
    cdef void weigh_cues(self, Py_ssize_t document, Place *places, Py_ssize_t count, Name *names) noexcept nogil
    cdef int survey(self, Py_ssize_t document, Place *places, Py_ssize_t count, Name *names, Py_ssize_t name_count) except -1 nogil
    cdef float fit(self, const Candidate *candidate, uint32_t among) noexcept nogil
    cdef int32_t member(self, const Name *name, const Name *kin, const Place *at, Py_ssize_t place, float *certainty) except -2 nogil
