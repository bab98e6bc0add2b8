"""The reranker's network. reranker.py checks the weights' shapes."""

from libc.stdint cimport int64_t

import numpy as np

cdef extern from "network.h" nogil:
    const int GROUP
    void add_logits(const float *, int64_t, int, const float *, int, const float *, int, float *)
    void logistic(float *, int64_t)


def probabilities(const float[:, ::1] rows, const float[:, ::1] first, const float[:, ::1] second, biases):
    if first.shape[0] != rows.shape[1] + 1 or first.shape[1] != second.shape[1] or first.shape[1] % GROUP:
        raise ValueError("the weights do not fit the evidence")
    result = np.empty((rows.shape[0], second.shape[0]), np.float32)
    result[:] = biases
    cdef float[:, ::1] out = result
    if result.size:
        with nogil:
            add_logits(
                &rows[0, 0], rows.shape[0], rows.shape[1], &first[0, 0], first.shape[1], &second[0, 0],
                second.shape[0], &out[0, 0],
            )
            logistic(&out[0, 0], out.shape[0] * out.shape[1])
    return result
