"""Exact Viterbi CKY. Costs are −log probabilities as whole numbers, so sums are exact and ties fall alike everywhere."""

import numpy as np

from libc.stdint cimport int16_t, int32_t, uint8_t

cdef extern from "cky.h" nogil:
    const int32_t NEVER "IMPOSSIBLE"

    ctypedef struct Reach:
        int16_t first, last

    ctypedef struct Rule:
        pass

    void combine(int32_t *cell, const Rule *rules, const int32_t *bounds, const int32_t *started, long count,
                 const int32_t *from_start, long start_stride, const Reach *ends,
                 const int32_t *to_end, long end_stride, const Reach *starts)

IMPOSSIBLE = NEVER


cdef class Chart:
    """The least cost of every symbol over every span of a sentence.

    binary: [rules, 4] (parent, left, right, cost), sorted by children; bounds: where each left child's rules start.
    unary: [rules, 3] (parent, child, cost), a symbol's own rules before those that use it.
    tags: [words, tag symbols] costs. Symbols from `whole` on are partial phrases, which may stand over any span;
    the others only where `allowed`.
    """

    cdef const int32_t[:, ::1] binary
    cdef const int32_t[:, ::1] unary
    cdef int32_t[::1] costs  # for each end j, a block [symbols, j] by start; a row is valid only within its reach
    cdef int16_t[:, :, ::1] reach  # [end, symbol, (first, last) start]
    cdef Py_ssize_t symbols

    def __init__(self, const int32_t[:, ::1] binary, const int32_t[::1] bounds, const int32_t[:, ::1] unary,
                 const int32_t[:, ::1] tags, Py_ssize_t whole, const uint8_t[:, ::1] allowed):
        cdef Py_ssize_t n = tags.shape[0], symbols = bounds.shape[0] - 1, i, j, k, s, count
        self.binary, self.unary, self.symbols = binary, unary, symbols
        self.costs = np.empty(symbols * n * (n + 1) // 2, np.int32)
        self.reach = np.empty((n + 1, symbols, 2), np.int16)
        self.reach[:, :, 0], self.reach[:, :, 1] = n + 1, -1
        cdef int32_t[:, ::1] from_start = np.empty((symbols, n + 1), np.int32)  # for the current start, by end
        cdef int16_t[:, ::1] ends = np.empty((symbols, 2), np.int16)
        cdef int32_t[::1] cell = np.empty(symbols, np.int32), started = np.empty(symbols, np.int32)
        cdef const Rule *rules = <const Rule *>&binary[0, 0] if binary.shape[0] else NULL
        cdef int32_t *to_end
        cdef Reach *starts
        with nogil:
            for i in range(n - 1, -1, -1):
                count = 0
                ends[:, :] = -1
                for j in range(i + 1, n + 1):
                    to_end, starts = self.block(j), <Reach *>&self.reach[j, 0, 0]
                    cell[:] = NEVER
                    if j == i + 1:
                        for s in range(tags.shape[1]):
                            cell[s] = tags[i, s]
                    else:
                        combine(&cell[0], rules, &bounds[0], &started[0], count,
                                &from_start[0, 0], n + 1, <Reach *>&ends[0, 0], to_end, j, starts)
                    if not allowed[i, j]:
                        cell[:whole] = NEVER
                    elif j == i + 1 or j - i == n:  # unary rules are only over a tag, or under the root
                        for k in range(unary.shape[0]):
                            cell[unary[k, 0]] = min(cell[unary[k, 0]], cell[unary[k, 1]] + unary[k, 2])
                    for s in range(symbols):
                        if cell[s] >= NEVER:
                            continue
                        if starts[s].last < 0:
                            starts[s].last = i
                        else:
                            for k in range(i + 1, starts[s].first):
                                to_end[s * j + k] = NEVER
                        to_end[s * j + i], starts[s].first = cell[s], i
                        if bounds[s] == bounds[s + 1]:
                            continue
                        if ends[s, 0] < 0:
                            ends[s, 0], started[count] = j, s
                            count += 1
                        else:
                            for k in range(ends[s, 1] + 1, j):
                                from_start[s, k] = NEVER
                        from_start[s, j], ends[s, 1] = cell[s], j

    cdef inline int32_t *block(self, Py_ssize_t end) noexcept nogil:
        return &self.costs[self.symbols * end * (end - 1) // 2]

    cpdef int32_t cost(self, Py_ssize_t symbol, Py_ssize_t start, Py_ssize_t end) noexcept:
        if self.reach[end, symbol, 0] <= start <= self.reach[end, symbol, 1]:
            return self.block(end)[symbol * end + start]
        return NEVER

    def children(self, Py_ssize_t symbol, Py_ssize_t start, Py_ssize_t end):
        """The (symbol, start, end) of the children in a best derivation. Finding them again beats storing them all."""
        cdef int32_t wanted = self.cost(symbol, start, end), left, right
        cdef Py_ssize_t r, k
        for r in range(self.binary.shape[0]):
            if self.binary[r, 0] == symbol:
                left, right = self.binary[r, 1], self.binary[r, 2]
                for k in range(start + 1, end):
                    if self.cost(left, start, k) + self.cost(right, k, end) + self.binary[r, 3] == wanted:
                        return [(left, start, k), (right, k, end)]
        for r in range(self.unary.shape[0]):
            if self.unary[r, 0] == symbol and self.cost(self.unary[r, 1], start, end) + self.unary[r, 2] == wanted:
                return [(self.unary[r, 1], start, end)]
        return []

    def cheapest(self, const int32_t[::1] priors, Py_ssize_t start, Py_ssize_t end):
        """The least cost plus prior over a span, and its symbol, among the symbols that have a prior."""
        cdef Py_ssize_t s, symbol = 0
        cdef int32_t best = NEVER
        for s in range(priors.shape[0]):
            if self.cost(s, start, end) + priors[s] < best:
                best, symbol = self.cost(s, start, end) + priors[s], s
        return best, symbol
