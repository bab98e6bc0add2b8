# Working memory that is reused from one document to the next.


@cython.final
cdef class Pool:
    """A growing array of C structs."""

    cdef char *data
    cdef Py_ssize_t count, capacity, width

    def __cinit__(self, Py_ssize_t width):
        self.width = width

    def __dealloc__(self):
        PyMem_Free(self.data)

    cdef void *add(self, Py_ssize_t count) except NULL:
        """Room for `count` more. Pointers to earlier ones may go stale."""
        cdef char *grown
        if self.count + count >= self.capacity:
            grown = <char *> PyMem_Realloc(self.data, (2 * (self.count + count) + 16) * self.width)
            if not grown:
                raise MemoryError
            self.data, self.capacity = grown, 2 * (self.count + count) + 16
        self.count += count
        return self.data + (self.count - count) * self.width


@cython.final
cdef class Witnesses:
    """For each subject, its only witness, or that it has several. Both are numbers below 2**31."""

    cdef Pool pool
    cdef uint32_t *pairs  # an open hash table: subject + 1, witness
    cdef size_t mask

    def __cinit__(self):
        self.pool = Pool(2 * sizeof(uint32_t))

    cdef int clear(self, size_t most_subjects) except -1:
        cdef size_t size = 16
        while size < 2 * most_subjects:
            size *= 2
        self.pool.count = 0
        self.pairs, self.mask = <uint32_t *> self.pool.add(size), size - 1
        memset(self.pairs, 0, size * self.pool.width)
        return 0

    cdef inline uint32_t *pair(self, uint32_t subject) noexcept:
        cdef size_t slot = mix(subject) & self.mask
        while self.pairs[2 * slot] and self.pairs[2 * slot] != subject + 1:
            slot = (slot + 1) & self.mask
        return self.pairs + 2 * slot

    cdef inline void note(self, uint32_t subject, uint32_t witness) noexcept:
        cdef uint32_t *pair = self.pair(subject)
        pair[1] = 0xFFFFFFFFu if pair[0] and pair[1] != witness else witness
        pair[0] = subject + 1

    cdef inline bint has_other(self, uint32_t subject, uint32_t witness) noexcept:
        cdef uint32_t *pair = self.pair(subject)
        return pair[0] and pair[1] != witness
