# What the reranker's kernels share: the facts about a word, and a scratch hash table.

cdef enum:
    # The columns that follow a lexicon's four facts about a word.
    CORE = 4
    TRAITS = 5
    # TRAITS
    OPENS = 1
    CLOSES = 2
    LISTS = 4      # a comma, a slash, "and" or "or"
    HYPHEN = 8
    DIGIT = 16
    PLURAL = 32
    LONGEST_REPEAT = 12  # tokens


cdef class Slots:
    """Gives each distinct key a slot, for at most `most` keys."""

    cdef uint64_t[::1] keys
    cdef Py_ssize_t mask

    def __init__(self, Py_ssize_t most):
        self.mask = (1 << int(2 * most + 2).bit_length()) - 1
        self.keys = np.zeros(self.mask + 1, np.uint64)

    cdef inline Py_ssize_t place(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t slot = (key >> 24) & self.mask
        while self.keys[slot] != 0 and self.keys[slot] != key | 1:
            slot = (slot + 1) & self.mask
        return slot

    cdef inline Py_ssize_t add(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t slot = self.place(key)
        self.keys[slot] = key | 1
        return slot


cdef inline uint64_t in_document(uint64_t value, Py_ssize_t document) noexcept nogil:
    return absorb(absorb(HASH_SEED + document, value), 0)
