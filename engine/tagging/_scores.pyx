"""The scoring kernels. scorer.py sizes every array, and codes are checked where they are read from a stream."""

import numpy as np

include "../hashing.pxi"

cdef extern from "scores.h" nogil:
    const int BLOCK
    ctypedef struct Weights:
        KeyTable keys
        const void *weights
        int quantized, outputs, width
    ctypedef struct Tap:
        pass
    void add_parts(const Weights *, uint64_t, float, const int32_t *, const uint64_t *, const float *, int64_t, float *, int64_t)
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

    def add_parts(self, float[:, :, ::1] rows, tuple parts, list targets):
        """Add the weights of `parts` to `rows`, for each (seed, step, slot) of `targets`."""
        cdef const int32_t[::1] owners = parts[0]
        cdef const uint64_t[::1] hashes = parts[1]
        cdef const float[::1] values = parts[2]
        cdef uint64_t seed
        cdef float step
        cdef int slot
        if owners.shape[0]:
            for seed, step, slot in targets:
                with nogil:
                    add_parts(
                        &self.table, seed, step, &owners[0], &hashes[0], &values[0], owners.shape[0],
                        &rows[0, slot, 0], rows.shape[1] * rows.shape[2],
                    )

    def finish_rows(self, float[:, :, ::1] rows):
        """The rows in the form that `add_rows` takes."""
        if not self.table.quantized:
            return rows.base
        result = np.empty((rows.shape[0], rows.shape[1], rows.shape[2]), np.int16)
        cdef int16_t[:, :, ::1] out = result
        if result.size:
            quantize_rows(&rows[0, 0, 0], result.size, &out[0, 0, 0])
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
