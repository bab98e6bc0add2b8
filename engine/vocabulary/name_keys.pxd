# A name is its letters and digits in lower case. Its hash is built from the facts of its words.

from genepipe.core._hashing cimport *

cdef enum:
    # The facts about a word.
    HASH, POWER, COUNTS, OWN
    # COUNTS holds 16 bits each for its letters and digits, its capitals, its small letters, and these flags.
    STARTS_UPPER = 1
    JOINS = 2  # punctuation that may stand inside a name
    MAX_TOKENS = 20


cdef inline uint64_t key_of(uint64_t value) noexcept nogil:
    return absorb(absorb(HASH_SEED, value), 0)


cdef inline int case_of(uint64_t counts, uint64_t first_counts) noexcept nogil:
    """0 no capital, 1 Capitalised, 2 CAPITALS, 3 miXed."""
    cdef uint64_t upper = counts >> 16 & 0xFFFF, lower = counts >> 32 & 0xFFFF
    if upper == 0:
        return 0
    if lower == 0:
        return 2
    return 1 if upper == 1 and first_counts >> 48 & STARTS_UPPER else 3


cdef inline Py_ssize_t next_word(
    const int32_t *types, const uint64_t *facts, Py_ssize_t width, Py_ssize_t t, Py_ssize_t end
) noexcept nogil:
    """The next token after `t` that has letters or digits, if only joining punctuation lies between. Or else −1."""
    cdef uint64_t counts
    for t in range(t + 1, end):
        counts = facts[types[t] * width + COUNTS]
        if counts & 0xFFFF:
            return t
        if not counts >> 48 & JOINS:
            break
    return -1
