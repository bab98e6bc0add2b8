"""Exact Viterbi CKY. Costs are −log probabilities as whole numbers, so sums are exact and ties fall alike everywhere."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t

cdef extern from "cky.h" nogil:
    const int32_t NEVER "IMPOSSIBLE"
    const int LANES

    ctypedef struct Rule:
        pass

    ctypedef struct Widths:
        pass

    void combine(int32_t *costs, long size, const int32_t *rows, const Widths *found, const Rule *rules,
                 long count, int width, int starts)
    void settle(int32_t *row, long size, Widths *found, long symbols, long whole, const int32_t *floors,
                int width, int starts)

IMPOSSIBLE = NEVER


cdef class Chart:
    """The least cost of every symbol over every span of a sentence.

    binary: [rules, 4] (parent, left, right, cost).
    unary: [rules, 3] (parent, child, cost), a symbol's own rules before those that use it.
    tags: [words, tag symbols] costs. Symbols from `whole` on are partial phrases, which may stand over any span;
    the others only where `allowed`.
    """

    cdef const int32_t[:, ::1] binary
    cdef const int32_t[:, ::1] unary
    cdef int32_t[:, ::1] costs  # [symbol, rows[width] + start]
    cdef int32_t[::1] rows

    def __init__(self, const int32_t[:, ::1] binary, const int32_t[:, ::1] unary, const int32_t[:, ::1] tags,
                 Py_ssize_t symbols, Py_ssize_t whole, const uint8_t[:, ::1] allowed):
        cdef int n = tags.shape[0], width, starts, i
        cdef Py_ssize_t s, r
        self.binary, self.unary, self.rows = binary, unary, np.zeros(n + 2, np.int32)
        for width in range(1, n + 1):
            self.rows[width + 1] = self.rows[width] + (n - width + LANES) // LANES * LANES
        cdef int32_t[:, ::1] costs = np.full((symbols, self.rows[n + 1]), NEVER, np.int32)
        cdef int32_t[:, ::1] found = np.tile(np.array([n + 1, 0], np.int32), (symbols, 1))
        cdef int32_t[::1] floors = np.empty(n, np.int32)
        self.costs = costs
        with nogil:
            for width in range(1, n + 1):
                starts = n - width + 1
                if width == 1:
                    for s in range(tags.shape[1]):
                        for i in range(n):
                            costs[s, i] = tags[i, s]
                elif binary.shape[0]:
                    combine(&costs[0, 0], costs.shape[1], &self.rows[0], <Widths *>&found[0, 0],
                            <const Rule *>&binary[0, 0], binary.shape[0], width, starts)
                if width == 1 or width == n:  # unary rules are only over a tag, or under the root
                    for r in range(unary.shape[0]):
                        for i in range(self.rows[width], self.rows[width] + starts):
                            costs[unary[r, 0], i] = min(costs[unary[r, 0], i], costs[unary[r, 1], i] + unary[r, 2])
                for i in range(starts):
                    floors[i] = 0 if allowed[i, i + width] else NEVER
                settle(&costs[0, self.rows[width]], costs.shape[1], <Widths *>&found[0, 0], symbols, whole,
                       &floors[0], width, starts)

    cpdef int32_t cost(self, Py_ssize_t symbol, Py_ssize_t start, Py_ssize_t end) noexcept:
        return self.costs[symbol, self.rows[end - start] + start]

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
