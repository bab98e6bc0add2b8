"""Products that release the GIL, and whose results do not depend on the number of threads."""

from libc.stdint cimport int32_t, int64_t

import numpy as np

from genepipe.core.memory import aligned_empty
from genepipe.tagging.learners.threads import over_pieces

cdef extern from "algebra.h" nogil:
    const int LANES
    void sparse_times_dense(const int32_t *, const int32_t *, const float *, int64_t, int64_t, const float *, int, float *)
    void add_transposed(const int32_t *, const int32_t *, const float *, int64_t, const float *, int, float *)
    void pad_rows(const float *, int, float *, int, int64_t)
    void add_unpadded(const float *, const float *, int, float *, int, int64_t)
    double dense_dot(const float *, const float *, int64_t)
    void dense_add(float *, float, const float *, int64_t)


def padded(const float[:, ::1] dense):
    """A copy with zeros added to each row, up to a whole number of vectors."""
    result = aligned_empty((dense.shape[0], (dense.shape[1] + LANES - 1) // LANES * LANES), np.float32)
    cdef float[:, ::1] out = result
    if result.size:
        pad_rows(&dense[0, 0], dense.shape[1], &out[0, 0], out.shape[1], out.shape[0])
    return result


def unpadded_sum(const float[:, ::1] a, const float[:, ::1] b, int width):
    """(a + b)[:, :width], for padded matrices."""
    if (a.shape[0], a.shape[1]) != (b.shape[0], b.shape[1]) or not 0 <= a.shape[1] - width < LANES:
        raise ValueError("the shapes do not fit")
    result = np.empty((a.shape[0], width), np.float32)
    cdef float[:, ::1] out = result
    if result.size:
        add_unpadded(&a[0, 0], &b[0, 0], a.shape[1], &out[0, 0], width, a.shape[0])
    return result


def product(matrix, const float[:, ::1] dense, threads=1):
    """`matrix @ dense`, for a CSR matrix and a padded one."""
    cdef const int32_t[::1] starts = matrix.indptr, columns = matrix.indices
    cdef const float[::1] values = matrix.data
    if matrix.shape[1] != dense.shape[0] or dense.shape[1] % LANES:
        raise ValueError("the shapes do not fit")
    if not columns.shape[0]:
        return np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    cdef float[:, ::1] out = aligned_empty((matrix.shape[0], dense.shape[1]), np.float32)

    def work(int64_t first, int64_t after):
        with nogil:
            sparse_times_dense(&starts[0], &columns[0], &values[0], first, after, &dense[0, 0], out.shape[1], &out[0, 0])

    over_pieces(matrix.indptr, threads, work) if threads > 1 else work(0, out.shape[0])
    return out.base


def multiply_transposed(matrix, const float[:, ::1] dense):
    """`matrix.T @ dense`, for a CSR matrix and a padded one."""
    cdef const int32_t[::1] starts = matrix.indptr, columns = matrix.indices
    cdef const float[::1] values = matrix.data
    if matrix.shape[0] != dense.shape[0] or dense.shape[1] % LANES:
        raise ValueError("the shapes do not fit")
    cdef float[:, ::1] out = np.zeros((matrix.shape[1], dense.shape[1]), np.float32)
    if columns.shape[0]:
        with nogil:
            add_transposed(&starts[0], &columns[0], &values[0], dense.shape[0], &dense[0, 0], dense.shape[1], &out[0, 0])
    return out.base


def dot(const float[::1] a, const float[::1] b):
    if a.shape[0] != b.shape[0]:
        raise ValueError("the vectors differ in length")
    return dense_dot(&a[0], &b[0], a.shape[0]) if a.shape[0] else 0.0


def add_scaled(float[::1] target, float factor, const float[::1] source):
    if target.shape[0] != source.shape[0]:
        raise ValueError("the vectors differ in length")
    if target.shape[0]:
        dense_add(&target[0], factor, &source[0], target.shape[0])
