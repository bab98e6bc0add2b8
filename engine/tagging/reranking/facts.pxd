# What the reranker's kernels know of a word.

from libc.stdint cimport int32_t

cdef enum:
    # The columns of `word_traits`
    CORE = 0
    TRAITS = 1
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
    FIGURE = 2048
    STOP = 4096
    LONGEST_REPEAT = 12  # tokens
    LONGEST_LEAD = 4     # tokens by which a mention may start before a long form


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
