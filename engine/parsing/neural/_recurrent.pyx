"""LSTM passes over sentences packed by time step: rows steps[t] to steps[t + 1] hold word t, longest sentence first."""

import numpy as np

cdef extern from "recurrent.h" nogil:
    void add_product(float *out, const float *a, const float *panels, long rows, long depth, long width)
    void cell_forward(float *gates, const float *before, float *cell, float *hidden, long size)
    void cell_backward(float *i, float *f, float *o, float *g, const float *before, const float *cell,
                       const float *d_hidden, float *d_cell, long size)
    void adam_update(float *weights, const float *gradient, float *mean, float *square, long size,
                     float scale, float rate, float keep)


def multiply_add(float[:, ::1] out, const float[:, ::1] inputs, const float[:, :, ::1] panels):
    if out.shape[0]:
        with nogil:
            add_product(&out[0, 0], &inputs[0, 0], &panels[0, 0, 0], out.shape[0], inputs.shape[1], out.shape[1])


def forward(float[:, ::1] gates, const float[:, :, ::1] panels, const long long[::1] steps,
            float[:, ::1] cells, float[:, ::1] hidden):
    cdef long size = cells.shape[1], t, r, first, rows
    cdef float[::1] zeros = np.zeros(size, np.float32)
    with nogil:
        for t in range(steps.shape[0] - 1):
            first, rows = steps[t], steps[t + 1] - steps[t]
            if t:
                add_product(&gates[first, 0], &hidden[steps[t - 1], 0], &panels[0, 0, 0], rows, size, 4 * size)
            for r in range(rows):
                cell_forward(&gates[first + r, 0], &cells[steps[t - 1] + r, 0] if t else &zeros[0],
                             &cells[first + r, 0], &hidden[first + r, 0], size)


def backward(float[:, ::1] gates, const float[:, :, ::1] transposed_panels, const long long[::1] steps,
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
                add_product(&d_hidden[steps[t - 1], 0], &gates[first, 0], &transposed_panels[0, 0, 0],
                            rows, 4 * size, size)


def adam(float[::1] weights, const float[::1] gradient, float[::1] mean, float[::1] square,
         float scale, float rate, float keep):
    with nogil:
        adam_update(&weights[0], &gradient[0], &mean[0], &square[0], weights.shape[0], scale, rate, keep)
