"""The scoring kernels. scorer.py sizes every array, and codes are checked where they are read from a stream."""

cimport cython
from libc.string cimport memcpy, memset

import numpy as np

include "../hashing.pxi"
include "../text/characters.pxi"
include "../features/parts.pxi"

cdef extern from "scores.h" nogil:
    const int BLOCK
    ctypedef struct Weights:
        KeyTable keys
        const void *weights
        int quantized, outputs, width
    ctypedef struct Tap:
        pass
    void add_parts(const Weights *, uint64_t, float, const Part *, int64_t, int64_t, float *, int64_t)
    void add_rows(const void *, int, int, int, const int32_t *, const int32_t *, int64_t, const Tap *, int, float *)
    void absorb_cells(uint64_t *, const uint64_t *, int, const int32_t *, int64_t)
    void add_keys(const Weights *, const uint64_t *, int64_t, float, float *)
    void quantize_rows(const float *, int64_t, int16_t *)


cdef class Summer:
    cdef Weights table
    cdef object owner  # keeps the arrays alive

    def __init__(self, weights):
        cdef const uint8_t[::1] raw = weights.values.view(np.uint8)
        self.owner = weights
        self.table = Weights(key_table(weights.index), &raw[0], weights.quantized, weights.outputs, weights.width)

    def rows(self, cells, Py_ssize_t count, int slots, list readings):
        """Shape (count, slots, width). A reading is (column, operator, n-gram sizes, [(seed, step, slot), ...])."""
        cdef Py_ssize_t width = self.table.width, size = slots * width, first, after
        result = np.empty((count, slots, width), np.int16 if self.table.quantized else np.float32)
        if not result.size:
            return result
        cdef uint8_t[:, :, ::1] out = result.view(np.uint8)
        cdef float[::1] sums = np.empty(min(count, BLOCK) * size, np.float32)  # a block's rows stay in the cache
        cdef Parts parts = Parts()
        cdef list column
        cdef uint64_t seed
        cdef float step
        cdef int slot
        first = 0
        while first < count:
            after = min(first + BLOCK, count)
            memset(&sums[0], 0, sums.shape[0] * sizeof(float))
            for name, operator, (shortest, longest), targets in readings:
                column = cells[name]
                if len(column) != count:
                    raise ValueError("the columns differ in length")
                parts.read(column, first, after, operator, shortest, longest)
                for seed, step, slot in targets:
                    add_parts(&self.table, seed, step, parts.parts, parts.count, first, &sums[slot * width], size)
            if self.table.quantized:
                quantize_rows(&sums[0], (after - first) * size, <int16_t *> &out[first, 0, 0])
            else:
                memcpy(&out[first, 0, 0], &sums[0], (after - first) * size * sizeof(float))
            first = after
        return result

    def add_rows(self, float[:, ::1] scores, rows, const int32_t[::1] codes, const int32_t[::1] bounds, const int32_t[:, ::1] taps):
        if not scores.shape[0] or not taps.shape[0]:
            return
        if taps.shape[0] > 2 * BLOCK or codes.shape[0] != scores.shape[0]:
            raise ValueError("too many offsets, or a column that does not fit the tokens")
        cdef const uint8_t[:, :, ::1] raw = rows.view(np.uint8)
        with nogil:
            add_rows(
                &raw[0, 0, 0], self.table.quantized, raw.shape[1], self.table.width, &codes[0], &bounds[0],
                bounds.shape[0] - 1, <const Tap *> &taps[0, 0], taps.shape[0], &scores[0, 0],
            )

    def add_conjunctions(self, float[:, ::1] scores, const uint64_t[:, ::1] hashes, const int32_t[::1] bounds, list conjunctions):
        """`hashes` has a row for each column, and a conjunction is (seed, step, [(row, offset), ...])."""
        if not scores.shape[0]:
            return
        cdef uint64_t[::1] keys = np.empty(scores.shape[0], np.uint64)
        cdef uint64_t seed
        cdef float step
        cdef int row, offset
        for seed, step, terms in conjunctions:
            keys[:] = seed
            for row, offset in terms:
                absorb_cells(&keys[0], &hashes[row, 0], offset, &bounds[0], bounds.shape[0] - 1)
            with nogil:
                add_keys(&self.table, &keys[0], keys.shape[0], step, &scores[0, 0])
