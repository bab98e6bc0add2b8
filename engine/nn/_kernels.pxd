cdef class Matrix:
    cdef long depth, width, columns
    cdef float[:, :, ::1] panels

    cdef int add(self, float *out, const float *inputs, long rows) except -1 nogil
