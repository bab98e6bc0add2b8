"""Greedy chunking. chunker.py builds the tables, and the Lattice has checked the bounds."""

from libc.stdint cimport int32_t, uint8_t

import numpy as np


def greedy(
    const float[:, :] outside_margins, const float[:, :] inside_margins, const float[:, ::1] weights,
    const int32_t[:, ::1] contests, const int32_t[:, ::1] after, const uint8_t[::1] inside, const uint8_t[::1] may_end,
    const int32_t[::1] bounds, bint backward,
):
    """The history that each token leaves behind."""
    result = np.ones(outside_margins.shape[0], np.int32)
    cdef int32_t[::1] path = result, votes = np.empty(after.shape[1], np.int32)
    cdef double[::1] sums = np.empty(after.shape[1])
    cdef uint8_t[::1] legal = np.empty(after.shape[1], np.uint8)
    cdef Py_ssize_t s, i, t, n, k
    cdef int history, label, rival, best
    cdef double margin
    with nogil:
        for s in range(bounds.shape[0] - 1):
            history, n = 0, bounds[s + 1] - bounds[s]
            for i in range(n):
                t = bounds[s + 1] - 1 - i if backward else bounds[s] + i
                for label in range(after.shape[1]):
                    legal[label] = after[history, label] >= 0 and (i < n - 1 or may_end[after[history, label]])
                    votes[label], sums[label] = 0, 0
                for k in range(contests.shape[0]):
                    label, rival = contests[k, 0], contests[k, 1]
                    margin = weights[history, k]
                    margin += inside_margins[t, k] if inside[history] else outside_margins[t, k]
                    if rival < 0:
                        sums[label] = margin
                    elif legal[label] and legal[rival]:
                        votes[label if margin >= 0 else rival] += 1
                        sums[label] += margin
                        sums[rival] -= margin
                best = -1
                for label in range(after.shape[1]):
                    if legal[label] and (
                        best < 0 or votes[label] > votes[best] or (votes[label] == votes[best] and sums[label] > sums[best])
                    ):
                        best = label
                history = path[t] = after[history, best]
    return result
