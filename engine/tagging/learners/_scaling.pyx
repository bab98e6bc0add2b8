"""The step of penalised generalised iterative scaling."""

from libc.math cimport expf, fabsf, fmaxf, fminf

import numpy as np


def steps(
    const float[::1] gradient, const float[::1] positive, const float[::1] negative, const float[::1] rates,
    float bound, float penalty,
):
    """For each weight, the δ at which the slope of GIS's bound on the loss is zero. With r = bound·rate, that is

        gradient + positive·(exp(r·δ) − 1) − negative·(exp(−r·δ) − 1) + penalty·δ

    `positive` and `negative` are the expected sums of the feature's values above and below zero; None is all zeros.
    """
    cdef Py_ssize_t i, size = gradient.shape[0]
    cdef bint signed = negative is not None
    if positive.shape[0] != size or rates.shape[0] != size or (signed and negative.shape[0] != size):
        raise ValueError("the vectors differ in length")
    result = np.empty(size, np.float32)
    cdef float[::1] out = result
    cdef float rate, up, down, line, u, grown, change
    cdef int attempt
    with nogil:
        for i in range(size):
            rate = bound * rates[i]
            up, down, line = max(positive[i], 0), max(negative[i], 0) if signed else 0, penalty / rate
            u = -gradient[i] / (up + down + line)  # Newton's first step for u = r·δ, which is enough if it is short
            if fabsf(u) > 0.01:
                u = fmaxf(-2, fminf(u, 2))
                for attempt in range(10):
                    grown = expf(u)
                    change = gradient[i] + up * (grown - 1) - down * (1 / grown - 1) + line * u
                    change /= up * grown + down / grown + line
                    u -= fmaxf(-2, fminf(change, 2))
                    if fabsf(change) < 0.01 * fabsf(u):
                        break
            out[i] = u / rate
    return result
