"""Products that release the GIL, and whose results do not depend on the number of threads."""

from libc.stdint cimport int32_t, int64_t

cdef extern from "algebra.h" nogil:
    void sparse_times_dense(
        const int32_t *, const int32_t *, const float *, int64_t, int64_t, const float *, int64_t, int, float *, int
    )
    double dense_dot(const float *, const float *, int64_t)
    void dense_add(float *, float, const float *, int64_t)


def multiply(matrix, const float[:, ::1] dense, float[:, ::1] out, bint add, Py_ssize_t first, Py_ssize_t after):
    """Rows first:after of `matrix @ dense`, for a CSR matrix."""
    cdef const int32_t[::1] starts = matrix.indptr, columns = matrix.indices
    cdef const float[::1] values = matrix.data
    if matrix.shape != (out.shape[0], dense.shape[0]) or out.shape[1] != dense.shape[1]:
        raise ValueError("the shapes do not fit")
    if not 0 <= first <= after <= out.shape[0]:
        raise ValueError("the rows lie outside the matrix")
    if columns.shape[0]:
        with nogil:
            sparse_times_dense(
                &starts[0], &columns[0], &values[0], first, after, &dense[0, 0], dense.shape[0], dense.shape[1],
                &out[0, 0], add,
            )
    elif not add:
        out[first:after] = 0


def dot(const float[::1] a, const float[::1] b):
    if a.shape[0] != b.shape[0]:
        raise ValueError("the vectors differ in length")
    return dense_dot(&a[0], &b[0], a.shape[0]) if a.shape[0] else 0.0


def add_scaled(float[::1] target, float factor, const float[::1] source):
    if target.shape[0] != source.shape[0]:
        raise ValueError("the vectors differ in length")
    if target.shape[0]:
        dense_add(&target[0], factor, &source[0], target.shape[0])
