"""A trained layer whose products are made in 8-bit integers, and an LSTM's pass over two such layers."""

import numpy as np

from genepipe.core.memory import aligned

from libc.stdint cimport int8_t, int32_t, uint8_t

cdef extern from "nn/byte_products.h" nogil:
    const long MIDDLE, RUN, LANE_LIMIT, COLUMNS, TILE
    ctypedef struct Tile
    ctypedef struct Bytes:
        const int8_t *panels
        const float *scales
        const int32_t *offsets
        long depth, padded, width
        Tile *tile
    Tile *fastest_tile(int rank)
    void byte_product(float *out, const float *bias, const float *a, const long long *order, long rows,
                      const Bytes *matrix, uint8_t *work)

cdef extern from "nn/recurrent.h" nogil:
    void cell_forward(float *gates, const float *before, float *cell, float *hidden, long size)


cdef class ByteMatrix:
    """Rounds each column and each input row to about seven bits. `rank` 1 forgoes AVX-512, and 2 all special instructions."""

    cdef Bytes bytes
    cdef int8_t[::1] panels
    cdef float[::1] scales, bias
    cdef int32_t[::1] offsets
    cdef long columns

    def __init__(self, matrix, bias, rank=0):
        depth, self.columns = matrix.shape
        padded, width = (depth + RUN - 1) // RUN * RUN, (self.columns + COLUMNS - 1) // COLUMNS * COLUMNS
        full, biases = np.zeros((padded, width), np.float32), np.zeros(width, np.float32)
        full[:depth, : self.columns], biases[: self.columns] = matrix, bias
        sizes = np.abs(full)
        lane_sizes, lane_sums = [a.reshape(-1, RUN // 4, 2, 2, width).sum(axis=(1, 3)) for a in (sizes, full)]
        heaviest = (lane_sizes + np.abs(lane_sums)).max(axis=(0, 1)) / 2  # of the sums of one sign
        room = LANE_LIMIT - RUN // 4  # rounding adds up to a half to each of a lane's weights
        scales = np.maximum(np.maximum(heaviest / room, sizes.max(axis=0) / 127), np.float32(1e-20))
        whole = np.rint(full / scales).astype(np.int8)
        self.scales, self.bias, self.offsets = scales, biases, whole.sum(axis=0, dtype=np.int32) * np.int32(MIDDLE)
        self.panels = aligned(whole.reshape(-1, 4, width // COLUMNS, COLUMNS).transpose(2, 0, 3, 1)).ravel()
        self.bytes = Bytes(&self.panels[0], &self.scales[0], &self.offsets[0], depth, padded, width, fastest_tile(rank))

    def apply(self, const float[:, ::1] inputs):
        """inputs · matrix + bias"""
        if inputs.shape[1] != self.bytes.depth:
            raise ValueError("the shapes do not fit")
        result = np.empty((inputs.shape[0], self.bytes.width), np.float32)
        cdef float[:, ::1] out = result
        cdef uint8_t[::1] work = np.zeros(TILE * self.bytes.padded, np.uint8)
        if out.shape[0]:
            with nogil:
                byte_product(&out[0, 0], &self.bias[0], &inputs[0, 0], NULL, out.shape[0], &self.bytes, &work[0])
        return result[:, : self.columns]


def lstm(const float[:, ::1] inputs, ByteMatrix first, ByteMatrix loop, const long long[::1] order,
         const long long[::1] steps):
    """Each word's state; see `Layout`. Only the current step's gates and cells are kept, and they stay in the cache."""
    cdef long size = loop.bytes.depth, most = steps[1], t, r, rows, start, count
    if inputs.shape[1] != first.bytes.depth or not 4 * size == first.bytes.width == loop.bytes.width:
        raise ValueError("the weights do not fit the inputs")
    result = np.empty((inputs.shape[0], size), np.float32)
    cdef float[:, ::1] out = result, gates = np.empty((TILE, 4 * size), np.float32)
    cdef float[:, :, ::1] cells = np.zeros((2, most, size), np.float32)
    cdef uint8_t[::1] work = np.zeros(TILE * max(first.bytes.padded, loop.bytes.padded), np.uint8)
    with nogil:
        for t in range(steps.shape[0] - 1):
            rows, start = steps[t + 1] - steps[t], 0
            while start < rows:
                count = min(TILE, rows - start)
                byte_product(&gates[0, 0], &first.bias[0], &inputs[0, 0], &order[steps[t] + start], count,
                             &first.bytes, &work[0])
                if t:
                    byte_product(&gates[0, 0], NULL, &out[0, 0], &order[steps[t - 1] + start], count, &loop.bytes,
                                 &work[0])
                for r in range(start, start + count):
                    cell_forward(&gates[r - start, 0], &cells[t % 2, r, 0], &cells[1 - t % 2, r, 0],
                                 &out[order[steps[t] + r], 0], size)
                start += count
    return result
