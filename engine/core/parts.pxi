# The parts of cells that make features: for each, the cell it is from, its hash and its value.

from cpython.mem cimport PyMem_Free, PyMem_Realloc

cdef enum:
    WHOLE, EACH, VECTOR, NGRAMS  # in the order of templates.OPERATORS
    LONGEST_NGRAM_SOURCE = 64    # the rest of a longer word is no evidence, only cost

cdef extern from "core/hashing.h":
    ctypedef struct Part:
        uint64_t hash
        int32_t owner
        float value


cdef inline uint64_t hash_range(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef uint64_t state = HASH_SEED
    cdef Py_ssize_t i
    for i in range(start, end):
        state = absorb(state, at(text, i))
    return state


@cython.final
cdef class Parts:
    cdef Part *parts
    cdef Py_ssize_t count, capacity

    def __dealloc__(self):
        PyMem_Free(self.parts)

    cdef inline int add(self, Py_ssize_t owner, uint64_t key, float value) except -1:
        cdef Part *grown
        if self.count == self.capacity:
            grown = <Part *> PyMem_Realloc(self.parts, (2 * self.capacity + 256) * sizeof(Part))
            if grown == NULL:
                raise MemoryError
            self.parts, self.capacity = grown, 2 * self.capacity + 256
        self.parts[self.count] = Part(key, owner, value)
        self.count += 1
        return 0

    cdef int read(self, list cells, Py_ssize_t first, Py_ssize_t after, int operator, int shortest, int longest) except -1:
        """Replace the parts by those of cells[first:after]."""
        cdef Py_ssize_t i
        cdef Text text
        self.count = 0
        for i in range(first, after):
            text = view(cells[i])
            if operator == WHOLE:
                self.add(i, hash_range(text, 0, text.size), 1)
            elif operator == NGRAMS:
                self.add_ngrams(i, text, shortest, longest)
            elif text.size == 1 and at(text, 0) == 95:  # `_` is the empty list, and no vector
                continue
            elif operator == EACH:
                self.add_items(i, text)
            else:
                self.add_dimensions(i, text)
        return 0

    cdef int add_ngrams(self, Py_ssize_t owner, Text text, int shortest, int longest) except -1:
        cdef Py_ssize_t start, end, size = min(text.size, LONGEST_NGRAM_SOURCE)
        cdef uint64_t state
        for start in range(size):
            state = HASH_SEED
            for end in range(start, min(start + longest, size)):
                state = absorb(state, at(text, end))
                if end - start + 1 >= shortest:
                    self.add(owner, state, 1)
        return 0

    cdef int add_items(self, Py_ssize_t owner, Text text) except -1:
        """A list is written `a|b`."""
        cdef Py_ssize_t start = 0, end
        for end in range(text.size + 1):
            if end == text.size or at(text, end) == 124:
                if end > start:
                    self.add(owner, hash_range(text, start, end), 1)
                start = end + 1
        return 0

    cdef int add_dimensions(self, Py_ssize_t owner, Text text) except -1:
        """A vector has a character for each dimension: `P` is 0, and each step from it is 1/32."""
        cdef Py_ssize_t i
        for i in range(text.size):
            self.add(owner, absorb(HASH_SEED, i), (<int> min(at(text, i), 127u) - 80) / <float> 32)
        return 0
