# What the reranker's kernels share: the facts about a word, and a scratch hash table.

cimport cython
from libc.string cimport memset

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
    BASES = 64     # ten or more of A, C, G, T and U in a row
    YEAR = 128
    ET = 256
    AL = 512
    SURNAME = 1024  # a capital, then small letters
    LONGEST_REPEAT = 12  # tokens
    LONGEST_LEAD = 4     # tokens by which a mention may start before a long form


@cython.final
cdef class Numbering:
    """Numbers the distinct keys of one document at a time, from 1. The table is sized for each, to stay in the cache."""

    cdef uint64_t[::1] cells  # the key's upper half, and its number
    cdef Py_ssize_t mask, count

    def __init__(self, Py_ssize_t most):
        self.cells = np.empty(cells_for(most), np.uint64)

    cdef inline void restart(self, Py_ssize_t most) noexcept nogil:
        self.mask, self.count = cells_for(most) - 1, 0
        memset(&self.cells[0], 0, (self.mask + 1) * sizeof(uint64_t))

    cdef inline Py_ssize_t cell(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t at = key & self.mask
        while self.cells[at] != 0 and self.cells[at] >> 32 != key >> 32:
            at = (at + 1) & self.mask
        return at

    cdef inline int32_t find(self, uint64_t key) noexcept nogil:
        """0 for a key that was not added."""
        return <int32_t> self.cells[self.cell(key)]

    cdef inline int32_t add(self, uint64_t key) noexcept nogil:
        cdef Py_ssize_t at = self.cell(key)
        if self.cells[at] == 0:
            self.count += 1
            self.cells[at] = key >> 32 << 32 | <uint64_t> self.count
        return <int32_t> self.cells[at]


cdef inline Py_ssize_t cells_for(Py_ssize_t keys) noexcept nogil:
    cdef Py_ssize_t size = 256
    while size < 4 * keys:
        size *= 2
    return size


cdef inline Py_ssize_t first_from(const int32_t *starts, int stride, Py_ssize_t low, Py_ssize_t high, Py_ssize_t value) noexcept nogil:
    """The first of the sorted starts[low:high] that is not below `value`."""
    cdef Py_ssize_t middle
    while low < high:
        middle = (low + high) // 2
        if starts[middle * stride] < value:
            low = middle + 1
        else:
            high = middle
    return low
