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


cdef inline int note_witness(Numbering table, uint32_t subject, int32_t witness) except -1:
    """A subject's note is its only witness plus 1, or -1 if it has several."""
    cdef Slot *slot = insert(table, subject)
    slot.note = witness + 1 if slot.note == 0 or slot.note == witness + 1 else -1
    return 0


cdef inline bint has_other_witness(Numbering table, uint32_t subject, int32_t witness) noexcept:
    cdef int32_t note = slot_of(table, subject).note
    return note != 0 and note != witness + 1
