"""Inside-outside and CKY over span scores. Indices are fenceposts: span (i, j) covers words i to j - 1."""

import numpy as np

from libc.math cimport exp, log, log1p

cdef extern from "core/simd.h" nogil:
    float exp_nonpositive(float x)


cdef inline double log_add(double a, double b) noexcept nogil:
    return a + log1p(exp(b - a)) if a > b else b + log1p(exp(a - b))


def marginals(const float[:, :, ::1] scores):
    """log Z, and the posterior of every score, over all trees with any number of children to a phrase.

    scores[i, 0, j] is for a phrase, and scores[i, 1, j] for the last two or more children of a longer phrase:
        split[i, j] = Σₖ child[i, k] · rest[k, j]
        child[i, j] = split[i, j] · exp(phrase)
        rest[i, j] = split[i, j] · (exp(phrase) + exp(tail))
    One word is bare or a phrase: child = rest = 1 + exp(phrase). Z = rest[0, n].
    """
    cdef Py_ssize_t n = scores.shape[0] - 1, width, i, j, k
    cdef double[:, :, ::1] tables = np.zeros((5, n + 1, n + 1))
    # `rest` and its gradient are indexed [j, i], so that the loops over k run along rows.
    cdef double[:, ::1] split = tables[0], child = tables[1], rest = tables[2], d_child = tables[3], d_rest = tables[4]
    result = np.zeros((n + 1, 2, n + 1), np.float32)
    cdef float[:, :, ::1] posterior = result
    cdef double top, total, share, mass
    with nogil:
        for i in range(n):
            child[i, i + 1] = rest[i + 1, i] = log_add(0, scores[i, 0, i + 1])
        for width in range(2, n + 1):
            for i in range(n - width + 1):
                j, top, total = i + width, -1e300, 0
                for k in range(i + 1, j):
                    top = max(top, child[i, k] + rest[j, k])
                for k in range(i + 1, j):
                    total += exp_nonpositive(<float>(child[i, k] + rest[j, k] - top))
                split[i, j] = top + log(total)
                child[i, j] = split[i, j] + scores[i, 0, j]
                rest[j, i] = split[i, j] + log_add(scores[i, 0, j], scores[i, 1, j])
        d_rest[n, 0] = 1
        for width in range(n, 1, -1):
            for i in range(n - width + 1):
                j = i + width
                mass = d_child[i, j] + d_rest[j, i]
                if mass < 1e-9:
                    continue
                share = exp(child[i, j] - rest[j, i])
                posterior[i, 0, j] = d_child[i, j] + d_rest[j, i] * share
                posterior[i, 1, j] = d_rest[j, i] * (1 - share)
                for k in range(i + 1, j):
                    share = mass * exp_nonpositive(<float>min(0.0, child[i, k] + rest[j, k] - split[i, j]))
                    d_child[i, k] += share
                    d_rest[j, k] += share
        for i in range(n):
            mass = d_child[i, i + 1] + d_rest[i + 1, i]
            posterior[i, 0, i + 1] = mass * exp(scores[i, 0, i + 1] - child[i, i + 1])
    return rest[n, 0], result


def best_spans(const float[:, ::1] gains):
    """The spans that do not cross and have the greatest sum of gains[i, j]. Only positive gains are taken."""
    cdef Py_ssize_t n = gains.shape[0] - 1, width, i, j, k
    cdef double[:, ::1] best = np.zeros((n + 1, n + 1))  # symmetric, so that the loop over k runs along rows
    cdef int[:, ::1] cut = np.zeros((n + 1, n + 1), np.intc)
    cdef double top
    with nogil:
        for width in range(1, n + 1):
            for i in range(n - width + 1):
                j, top = i + width, 0
                cut[i, j] = i + 1
                for k in range(i + 1, j):
                    if best[i, k] + best[j, k] > top:
                        top, cut[i, j] = best[i, k] + best[j, k], k
                best[i, j] = best[j, i] = top + (gains[i, j] if gains[i, j] > 0 else 0)
    chosen, pending = [], [(0, n)]
    while pending:
        i, j = pending.pop()
        if gains[i, j] > 0:
            chosen.append((i, j))
        if j - i > 1 and best[i, j] > 0:
            pending += [(i, cut[i, j]), (cut[i, j], j)]
    return chosen
