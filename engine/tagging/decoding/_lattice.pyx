"""Inference on a batch of sentences. lattice.py checks every shape before it calls these."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef extern from "lattice.h" nogil:
    ctypedef struct Chain:
        int S, P
        const float *step
        const float *back
        const float *join
        const float *cut
        const float *cut_back
        const float *members
        int types
    ctypedef struct Work:
        float *emission
        float *alpha
        float *beta
        float *scale
        float *spare
    ctypedef struct Span:
        pass
    double sentence_expectations "expectations"(
        const Chain *, const float *, int64_t, int64_t, const int32_t *, const Work *, float *, float *
    )
    int64_t likely_spans(
        const Chain *, const float *, int64_t, int64_t, float, int32_t, const Work *, Span *, int64_t
    )
    void best_path(const double *, const float *, int64_t, int64_t, int, double *, int32_t *)


cdef Chain chain_view(const float[:, :, ::1] weights, const float[:, ::1] members):
    return Chain(
        weights.shape[1] - 1, weights.shape[2], &weights[0, 0, 0], &weights[1, 0, 0], &weights[2, 0, 0],
        &weights[3, 0, 0], &weights[4, 0, 0], &members[0, 0], members.shape[0] - 2,
    )


cdef Py_ssize_t longest(const int32_t[::1] bounds) noexcept:
    cdef Py_ssize_t s, most = 1
    for s in range(bounds.shape[0] - 1):
        most = max(most, bounds[s + 1] - bounds[s])
    return most


cdef Work work_view(float[:, :, ::1] scratch):
    return Work(&scratch[0, 0, 0], &scratch[1, 0, 0], &scratch[2, 0, 0], &scratch[3, 3, 0], &scratch[3, 0, 0])


def expectations(
    weights, members, const float[:, :] scores, const int32_t[::1] bounds, const int32_t[::1] gold,
    float[:, ::1] marginals,
):
    """Fills `marginals`. Returns each sentence's log Z (less its gold emissions), and the expected transitions."""
    cdef Chain chain = chain_view(weights, members)
    cdef int S = chain.S, i, j
    scratch = np.empty((4, longest(bounds) + 3, chain.P), np.float32)
    cdef Work work = work_view(scratch)
    total_array, count_array = np.zeros(bounds.shape[0] - 1), np.zeros((S + 1, S + 1))
    cdef double[::1] totals = total_array
    cdef double[:, ::1] counts = count_array
    cdef float[:, ::1] pairs = np.zeros((S, chain.P), np.float32)
    cdef Py_ssize_t s, first, after
    cdef bint scored = gold is not None
    with nogil:
        for s in range(bounds.shape[0] - 1):
            first, after = bounds[s], bounds[s + 1]
            if first == after:
                continue
            totals[s] = sentence_expectations(
                &chain, &scores[first, 0], scores.strides[0] // 4, after - first, &gold[first] if scored else NULL,
                &work, &marginals[first, 0], &pairs[0, 0],
            )
            for i in range(S):
                counts[S, i] += marginals[first, i]
                counts[i, S] += marginals[after - 1, i]
                for j in range(S):
                    counts[i, j] += pairs[i, j]
                    pairs[i, j] = 0
    return total_array, count_array


def spans(weights, members, const float[:, :] scores, const int32_t[::1] bounds, float floor):
    """Rows of first token, token after, type, and the bits of the float32 posterior."""
    cdef Chain chain = chain_view(weights, members)
    scratch = np.empty((4, longest(bounds) + 3, chain.P), np.float32)
    cdef Work work = work_view(scratch)
    cdef Py_ssize_t s, size, count, stride = scores.strides[0] // 4, room = 2 * scores.shape[0] + 64
    cdef int32_t[:, ::1] out
    cdef Span *free
    while True:
        out, count = np.empty((room + 1, 4), np.int32), 0
        with nogil:
            for s in range(bounds.shape[0] - 1):
                if (size := bounds[s + 1] - bounds[s]) > 0:
                    free = <Span *> &out[min(count, room), 0]
                    count += likely_spans(&chain, &scores[bounds[s], 0], stride, size, floor, bounds[s], &work, free, room - count)
        if count <= room:
            return out.base[:count]
        room = count


def viterbi(const double[:, ::1] moves, const float[:, :] scores, const int32_t[::1] bounds):
    cdef int32_t[::1] path = np.zeros(scores.shape[0], np.int32)
    cdef double[::1] best = np.empty(longest(bounds) * scores.shape[1])
    cdef Py_ssize_t s, size
    with nogil:
        for s in range(bounds.shape[0] - 1):
            if (size := bounds[s + 1] - bounds[s]) > 0:
                best_path(&moves[0, 0], &scores[bounds[s], 0], scores.strides[0] // 4, size, scores.shape[1], &best[0], &path[bounds[s]])
    return path.base


def best_paths(const float[:, ::1] transitions, const float[:, :] scores, const int32_t[::1] bounds, int k):
    """The k best paths of each sentence, exactly: states (k, tokens) and scores (k, sentences), −inf where none."""
    cdef int S = scores.shape[1], state, rank, source, chosen
    path_array = np.zeros((k, scores.shape[0]), np.int32)
    total_array = np.full((k, bounds.shape[0] - 1), -np.inf)
    cdef int32_t[:, ::1] paths = path_array
    cdef double[:, ::1] totals = total_array
    # best[t % 2, s, r] is the score of the r-th best path into state s, and came[t, s, r] its last (state, rank).
    cdef double[:, :, ::1] best = np.empty((2, S + 1, k + 1))
    cdef int32_t[:, :, ::1] came = np.zeros((longest(bounds) + 1, S + 1, k), np.int32)
    cdef int32_t[::1] taken = np.empty(S, np.int32)
    cdef Py_ssize_t s, t, first, n, link
    cdef double top, offer
    best[:, :, :] = -INFINITY
    with nogil:
        for s in range(bounds.shape[0] - 1):
            first, n = bounds[s], bounds[s + 1] - bounds[s]
            if n == 0:
                totals[0, s] = 0
                continue
            for state in range(S):
                best[0, state, 0] = <double> transitions[S, state] + scores[first, state]
                for rank in range(1, k):
                    best[0, state, rank] = -INFINITY
            for t in range(1, n + 1):
                for state in range(S if t == n else 0, S + 1 if t == n else S):
                    for source in range(S):
                        taken[source] = 0
                    for rank in range(k):
                        top, chosen = -INFINITY, 0
                        for source in range(S):
                            offer = best[(t - 1) & 1, source, taken[source]] + transitions[source, state]
                            if offer > top:
                                top, chosen = offer, source
                        best[t & 1, state, rank] = top + (scores[first + t, state] if t < n else 0)
                        came[t, state, rank] = chosen * k + taken[chosen]
                        taken[chosen] += 1
            for rank in range(k):
                totals[rank, s], link = best[n & 1, S, rank], came[n, S, rank]
                for t in range(n - 1, -1, -1):
                    paths[rank, first + t] = link // k
                    link = came[t, link // k, link % k]
    return path_array, total_array
