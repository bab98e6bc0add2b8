"""A network's likely spans: from its scores, or in integers from the cached rows. network.py checks the shapes."""

from libc.math cimport logf
from libc.stdint cimport int16_t, int32_t, int64_t

import numpy as np

from genepipe.core.memory import aligned

cdef extern from "lattice.h" nogil:
    ctypedef struct Span:
        int32_t first

cdef extern from "roles.h" nogil:
    int64_t spans_by_role(const float *, int64_t, int64_t, int, int, float, float, int32_t, float *, Span *, int64_t)

cdef extern from "window.h" nogil:
    const int UNITS, TAPS, MOST_COLUMNS, MOST_TOGETHER
    ctypedef struct Window:
        const int16_t *rows[1]
        const int32_t *codes[1]
        const int16_t *offsets
        const int16_t *layer
        const float *biases
        float scale
        int columns
        int64_t tokens
    ctypedef void Pass(const Window *, int64_t, int64_t, int16_t *, float *) noexcept
    Pass *widest_pass(int)

cdef float NEGLIGIBLE = 0.1  # of the floor

cdef enum:  # A longer sentence is decoded in pieces. A token's posterior has long forgotten what lies a margin away.
    PIECE = 8192
    MARGIN = 256


cdef listed(const float[:, :] scores, Pass *run, const Window *window, const int32_t[::1] bounds, int types, float floor):
    """Rows of first token, token after, type, and the bits of the posterior. `run` scores a sentence at a time."""
    cdef Py_ssize_t s, i, first, low, high, found, count, room = bounds[bounds.shape[0] - 1] // 2 + 64
    cdef Py_ssize_t width = UNITS if run else scores.shape[1], stride = UNITS if run else scores.strides[0] // 4
    cdef Py_ssize_t longest = min(bounds[bounds.shape[0] - 1], PIECE + 2 * MARGIN) + MOST_TOGETHER
    cdef float[::1] memory = np.empty(longest * (UNITS + max(UNITS, 5 * width // 4 + 4)) + 16, np.float32)
    cdef float *own_scores = &memory[0] + (-<size_t> &memory[0] & 63) // 4
    cdef float *work = own_scores + longest * UNITS
    cdef float least = logf(NEGLIGIBLE * floor)
    cdef int32_t[:, ::1] out
    cdef Span *spans
    while True:
        out, count = np.empty((room + 1, 4), np.int32), 0
        spans = <Span *> &out[0, 0]
        with nogil:
            for s in range(bounds.shape[0] - 1):
                first = bounds[s]
                while first < bounds[s + 1]:
                    low, high = max(bounds[s], first - MARGIN), min(bounds[s + 1], first + PIECE + MARGIN)
                    if run:
                        run(window, low, high, <int16_t *> work, own_scores)
                    found = spans_by_role(
                        own_scores if run else &scores[low, 0], stride, high - low, types, width // 4, floor, least,
                        low, work, spans + min(count, room), room - count,
                    )
                    if count + found > room or bounds[s + 1] - bounds[s] <= PIECE:
                        count += found
                    else:
                        for i in range(count, count + found):
                            spans[count], count = spans[i], count + (first <= spans[i].first < first + PIECE)
                    first += PIECE
        if count <= room:
            return out.base[:count]
        room = count


def spans(scores, bounds, int types, float floor):
    return listed(scores, NULL, NULL, bounds, types, floor)


cdef class IntegerNetwork:
    """`row_step` is the unit of the cached rows."""

    cdef const int16_t[::1] offsets, layer
    cdef const float[::1] biases
    cdef float scale
    cdef int types
    cdef Pass *run

    @staticmethod
    def fits(decoder, list taps):
        plain = [[offset - TAPS // 2, offset] for offset in range(TAPS)]
        return decoder.layer.shape == (UNITS, UNITS) and len(taps) <= MOST_COLUMNS and taps == [plain] * len(taps)

    def __init__(self, decoder, double row_step, int register_bytes=64):
        sizes = np.abs(decoder.layer.astype(np.float64))
        step = max(sizes.sum(axis=0).max() / 65_000, sizes.max() / 32_000, 1e-20)
        pairs = np.rint(decoder.layer / step).astype(np.int16).reshape(-1, 2, UNITS).transpose(0, 2, 1)
        self.offsets = aligned(np.rint(decoder.offsets / row_step).clip(-32767, 32767).astype(np.int16))
        self.layer, self.biases, self.scale = aligned(pairs.ravel()), decoder.biases, step * row_step
        self.types, self.run = len(decoder.types), widest_pass(register_bytes)

    def spans(self, const int32_t[::1] bounds, list groups, float floor):
        """A group is a column's rows, its codes and its taps."""
        cdef Window window
        cdef const int16_t[:, :, ::1] rows
        cdef const int32_t[::1] codes
        window.offsets, window.layer, window.biases, window.scale = &self.offsets[0], &self.layer[0], &self.biases[0], self.scale
        window.columns, window.tokens = len(groups), bounds[bounds.shape[0] - 1]
        for k, (rows, codes, _) in enumerate(groups if window.tokens else ()):
            if codes.shape[0] != window.tokens:
                raise ValueError("a column does not fit the tokens")
            window.rows[k], window.codes[k] = &rows[0, 0, 0], &codes[0]
        return listed(None, self.run, &window, bounds, self.types, floor)
