"""Matrix products, LSTM passes and Adam. An LSTM takes sentences packed by time step; see `Layout`."""

import numpy as np

from genepipe.nn.products cimport *

cdef extern from "recurrent.h" nogil:
    void cell_forward(float *gates, const float *before, float *cell, float *hidden, long size)
    void cell_backward(float *i, float *f, float *o, float *g, const float *before, const float *cell,
                       const float *d_hidden, float *d_cell, long size)
    void adam_update(float *weights, const float *gradient, float *mean, float *square, long size,
                     float scale, float rate, float keep)


cdef class Matrix:
    """The right-hand side of products, laid out for the kernel. Its width is padded to a multiple of PANEL."""

    def __init__(self, matrix):
        self.depth, self.columns = matrix.shape
        self.width = _padded(self.columns)
        wide = np.zeros((self.depth, self.width), np.float32)
        wide[:, : self.columns] = matrix
        self._arrange(wide)

    def _arrange(self, wide):
        self.panels = np.ascontiguousarray(wide.reshape(self.depth, -1, PANEL).transpose(1, 0, 2))

    cdef int add(self, float *out, const float *inputs, long rows) except -1 nogil:
        add_product(out, inputs, &self.panels[0, 0, 0], rows, self.depth, self.width)
        return 0

    def times(self, const float[:, ::1] inputs):
        """inputs · self"""
        if inputs.shape[1] != self.depth:
            raise ValueError("the shapes do not fit")
        result = np.zeros((inputs.shape[0], self.width), np.float32)
        cdef float[:, ::1] out = result
        if out.shape[0]:
            with nogil:
                self.add(&out[0, 0], &inputs[0, 0], out.shape[0])
        return result[:, : self.columns]


cdef long _padded(long size):
    return (size + PANEL - 1) // PANEL * PANEL


def forward(float[:, ::1] gates, Matrix loop, const long long[::1] steps, float[:, ::1] cells, float[:, ::1] hidden):
    cdef long size = cells.shape[1], t, r, first, rows
    cdef float[::1] zeros = np.zeros(size, np.float32)
    with nogil:
        for t in range(steps.shape[0] - 1):
            first, rows = steps[t], steps[t + 1] - steps[t]
            if t:
                loop.add(&gates[first, 0], &hidden[steps[t - 1], 0], rows)
            for r in range(rows):
                cell_forward(&gates[first + r, 0], &cells[steps[t - 1] + r, 0] if t else &zeros[0],
                             &cells[first + r, 0], &hidden[first + r, 0], size)


def backward(float[:, ::1] gates, Matrix transposed_loop, const long long[::1] steps,
             const float[:, ::1] cells, float[:, ::1] d_hidden):
    cdef long size = cells.shape[1], t, r, first, rows
    cdef float[::1] zeros = np.zeros(size, np.float32)
    cdef float[:, ::1] d_cells = np.zeros((steps[1], size), np.float32)
    cdef float *row
    with nogil:
        for t in range(steps.shape[0] - 2, -1, -1):
            first, rows = steps[t], steps[t + 1] - steps[t]
            for r in range(rows):
                row = &gates[first + r, 0]
                cell_backward(row, row + size, row + 2 * size, row + 3 * size,
                              &cells[steps[t - 1] + r, 0] if t else &zeros[0], &cells[first + r, 0],
                              &d_hidden[first + r, 0], &d_cells[r, 0], size)
            if t:
                transposed_loop.add(&d_hidden[steps[t - 1], 0], &gates[first, 0], rows)


def adam(float[::1] weights, const float[::1] gradient, float[::1] mean, float[::1] square,
         float scale, float rate, float keep):
    with nogil:
        adam_update(&weights[0], &gradient[0], &mean[0], &square[0], weights.shape[0], scale, rate, keep)


def adam_rows(float[:, ::1] table, const long long[::1] rows, const float[:, ::1] gradient, float[:, :, ::1] moments,
              float scale, float rate, float keep):
    """`adam` for some rows of a table, which the caller has checked. `moments` is [rows, 2, width]."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(rows.shape[0]):
            adam_update(&table[rows[i], 0], &gradient[i, 0], &moments[rows[i], 0, 0], &moments[rows[i], 1, 0],
                        table.shape[1], scale, rate, keep)
