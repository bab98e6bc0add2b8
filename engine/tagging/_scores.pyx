"""The scoring kernels. scorer.py sizes every array, and codes are checked where they are read from a stream."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.string cimport memcpy, memset

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *
from genepipe.nn._kernels cimport Matrix

cdef extern from "scores.h" nogil:
    const int BLOCK, REACH
    const float ROW_STEP
    ctypedef struct Weights:
        KeyTable keys
        const void *weights
        int quantized, outputs, width
    ctypedef struct Tap:
        pass
    void add_parts(const Weights *, uint64_t, float, const Part *, int64_t, int64_t, float *, int64_t)
    void add_vectors(const Weights *, uint64_t, float, const Part *, int64_t, int64_t, float *, int64_t)
    ctypedef struct Block:
        int64_t size
    void start_block(Block *, int64_t, const int32_t *, int64_t *, int64_t)
    void add_rows(const Weights *, const Block *, const char *, int, const int32_t *, const Tap *, int, const char *, float *)
    void fetch_cells(const Block *, const uint64_t *, const int32_t *, uint64_t *)
    void absorb_cells(const Block *, uint64_t *, const uint64_t *, int)
    void add_keys(const Weights *, const uint64_t *, int, float, float *)
    void quantize_rows(const float *, int64_t, int16_t *)
    void rectify(float *, int64_t, int, const float *)

cdef enum:
    ROWS_AT_ONCE = 16

cdef struct Source:  # a table with a row for each value of a column, and the column's codes
    const char *table
    const int32_t *codes
    int slots, tap_count
    const Tap *taps

cdef struct Term:
    uint64_t seed
    float step
    int column, offset
    bint opens, closes


cdef const void *address(array, Py_ssize_t length=-1) except? NULL:
    """The caller keeps `array` alive."""
    if not array.flags.c_contiguous or length not in (-1, len(array)):
        raise ValueError("a column does not fit the tokens")
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef const void *start = view.buf
    PyBuffer_Release(&view)
    return start


cdef class WeightSums:
    cdef Weights table
    cdef readonly double row_step
    cdef object owner  # keeps the arrays alive

    def __init__(self, weights):
        cdef const uint8_t[::1] raw = weights.values.view(np.uint8)
        self.owner, self.row_step = weights, ROW_STEP
        self.table = Weights(key_table(weights.index), &raw[0], weights.quantized, weights.outputs, weights.width)

    def rows(self, cells, Py_ssize_t count, int slots, list readings):
        """Shape (count, slots, width). A reading is (column, operator, n-gram sizes, [(seed, step, slot), ...])."""
        cdef Py_ssize_t width = self.table.width, size = slots * width, first, after
        result = np.empty((count, slots, width), np.int16 if self.table.quantized else np.float32)
        if not count * size:
            return result
        cdef float[::1] sums = np.empty(min(count, BLOCK) * size, np.float32)  # a block's rows stay in the cache
        cdef Parts parts = Parts()
        cdef uint64_t seed
        cdef float step
        cdef int slot, operator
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
                    add = add_vectors if operator == VECTOR else add_parts
                    add(&self.table, seed, step, parts.parts, parts.count, first, &sums[slot * width], size)
            self.store(&sums[0], (after - first) * size, <char *> address(result) + first * size * <Py_ssize_t> result.itemsize)
            first = after
        return result

    def spread(self, rows, Matrix matrix not None):
        """Rows of shape (count, width) times `matrix`, as (count, slots, width) and of the same type."""
        cdef Py_ssize_t width = self.table.width, i, j
        result = np.empty((len(rows), matrix.columns // width, width), rows.dtype)
        cdef const int16_t[:, :] levels = rows if self.table.quantized else None
        cdef const float[:, :] reals = None if self.table.quantized else rows
        cdef float[::1] memory = np.empty(ROWS_AT_ONCE * (width + matrix.width), np.float32)
        cdef float *sums = &memory[ROWS_AT_ONCE * width]
        cdef char *out = <char *> address(result)
        cdef Py_ssize_t first, count, size = matrix.columns * result.itemsize
        for first in range(0, len(rows), ROWS_AT_ONCE):
            count = min(ROWS_AT_ONCE, len(rows) - first)
            for i in range(count):
                for j in range(width):
                    memory[i * width + j] = levels[first + i, j] * ROW_STEP if self.table.quantized else reals[first + i, j]
            memset(sums, 0, count * matrix.width * sizeof(float))
            matrix.add(sums, &memory[0], count)
            for i in range(count):
                self.store(sums + i * matrix.width, matrix.columns, out + (first + i) * size)
        return result

    cdef void store(self, const float *sums, Py_ssize_t count, void *out) noexcept:
        if self.table.quantized:
            quantize_rows(sums, count, <int16_t *> out)
        else:
            memcpy(out, sums, count * sizeof(float))

    def scores(self, const int32_t[::1] bounds, list groups, list hashed, list conjunctions, head):
        """Shape (tokens, width). A group is (rows, codes, taps), and a hashed column is (hashes, codes).

        A conjunction is (seed, step, [(its place in `hashed`, offset), ...]).
        With a `Head`, the sums never leave the cache, and what it makes of them is returned.
        """
        cdef Py_ssize_t total = bounds[bounds.shape[0] - 1], width = self.table.width, span = BLOCK + 2 * REACH
        cdef Matrix layer = head and head.layer
        cdef const float[::1] floors = head and head.floors, biases = head and head.biases
        if layer is not None and (layer.depth, floors.shape[0], biases.shape[0]) != (width, width, layer.width):
            raise ValueError("the head does not fit the weights")
        cdef float[::1] hidden = np.empty(1 if layer is None else BLOCK * width, np.float32)
        result = np.empty((total, width if layer is None else layer.width), np.float32)
        if not total:
            return result
        cdef Py_ssize_t group_count = len(groups), column_count = len(hashed), term_count = 0, first = 0, k, i
        cdef Py_ssize_t room = (group_count + column_count) * sizeof(Source)
        room += sum([len(conjunction[2]) for conjunction in conjunctions]) * sizeof(Term)
        cdef uint64_t[::1] memory = np.zeros(width + BLOCK + column_count * span + room // 8 + 1, np.uint64)
        cdef uint64_t *keys = &memory[width]  # after a row of zeros
        cdef uint64_t *cells = keys + BLOCK
        cdef Source *sources = <Source *> (cells + column_count * span)
        cdef Source *columns = sources + group_count
        cdef Term *terms = <Term *> (columns + column_count)
        for k, (rows, codes, taps) in enumerate(groups):
            sources[k] = Source(
                <const char *> address(rows), <const int32_t *> address(codes, total), rows.shape[1], len(taps),
                <const Tap *> address(taps),
            )
        for k, (hashes, codes) in enumerate(hashed):
            columns[k] = Source(<const char *> address(hashes), <const int32_t *> address(codes, total), 0, 0, NULL)
        for seed, step, own in conjunctions:
            for k, (column, offset) in enumerate(own):
                terms[term_count] = Term(seed, step, column, max(-REACH, min(REACH, offset)), k == 0, k == len(own) - 1)
                term_count += 1

        cdef float *out = <float *> address(result)
        cdef float *scores
        cdef Block block
        cdef int64_t sentence = 0
        with nogil:
            while first < total:
                start_block(&block, first, &bounds[0], &sentence, total)
                scores = out + first * width if layer is None else &hidden[0]
                memset(scores, 0, block.size * width * sizeof(float))
                for k in range(column_count):
                    fetch_cells(&block, <const uint64_t *> columns[k].table, columns[k].codes, cells + k * span)
                for k in range(group_count):
                    add_rows(
                        &self.table, &block, sources[k].table, sources[k].slots, sources[k].codes, sources[k].taps,
                        sources[k].tap_count, <const char *> &memory[0], scores,
                    )
                for k in range(term_count):
                    if terms[k].opens:
                        for i in range(block.size):
                            keys[i] = terms[k].seed
                    absorb_cells(&block, keys, cells + terms[k].column * span, terms[k].offset)
                    if terms[k].closes:
                        add_keys(&self.table, keys, block.size, terms[k].step, scores)
                if layer is not None:
                    rectify(scores, block.size, width, &floors[0])
                    for i in range(block.size):
                        memcpy(out + (first + i) * layer.width, &biases[0], layer.width * sizeof(float))
                    layer.add(out + first * layer.width, scores, block.size)
                first += block.size
        return result
