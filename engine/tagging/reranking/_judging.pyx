"""The reranker's network. reranker.py checks the shapes."""

from libc.stdint cimport int32_t
from libc.string cimport memcpy

import numpy as np

from genepipe.nn._kernels cimport Matrix
from genepipe.nn.products cimport *


cdef inline float logistic(float x) noexcept nogil:
    cdef float small = exp_nonpositive(x if x < 0 else -x if x >= 0 else -80)  # the last is for NaN
    return (<float> 1 if x >= 0 else small) / (<float> 1 + small)


cdef class Judge:
    """outputs = logistic(max(evidence · first + offsets, 0) · secondᵀ + biases)

    `vetoes` has, for each type, a 1 for each of the first columns that rules a span out.
    """

    cdef Matrix first
    cdef const float[::1] offsets, biases, rank_weights
    cdef const float[:, ::1] second, vetoes
    cdef list learned

    def __init__(self, first, offsets, second, biases, rank_weights, vetoes, learned):
        self.first, self.offsets, self.second, self.biases = Matrix(first), offsets, second, biases
        self.rank_weights, self.vetoes, self.learned = rank_weights, vetoes, learned

    def rate(
        self, const float[:, ::1] evidence, const int32_t[::1] places, const int32_t[:, ::1] spans,
        const float[::1] posteriors, float[:, ::1] ratings,
    ):
        """For the spans at `places`, fill in the confidence and the rank, which are the two rows of `ratings`."""
        cdef long width = self.first.width, outputs = self.second.shape[0], start, count, r, k, span
        if evidence.shape[1] != self.first.depth or evidence.shape[0] != places.shape[0]:
            raise ValueError("the evidence does not fit the reranker")
        cdef float[::1] memory = np.empty(BLOCK * (width + outputs) + self.vetoes.shape[0], np.float32)
        cdef float *hidden = &memory[0]
        cdef float *logits = hidden + BLOCK * width
        cdef float *learned = logits + BLOCK * outputs
        cdef float vetoed, output, rank
        for k in range(self.vetoes.shape[0]):
            learned[k] = self.learned[k]
        with nogil:
            start = 0
            while start < places.shape[0]:
                count = min(BLOCK, places.shape[0] - start)
                for r in range(count):
                    memcpy(hidden + r * width, &self.offsets[0], width * sizeof(float))
                    for k in range(outputs):
                        logits[r * outputs + k] = self.biases[k]
                add_sparse_product(hidden, &evidence[start, 0], &self.first.panels[0, 0, 0], count, self.first.depth, width)
                add_rectified(logits, hidden, &self.second[0, 0], count, width, outputs)
                for r in range(count):
                    span, vetoed, rank = places[start + r], 0, 0
                    for k in range(self.vetoes.shape[1]):
                        vetoed += evidence[start + r, k] * self.vetoes[spans[span, 2], k]
                    for k in range(outputs):
                        output = logistic(logits[r * outputs + k]) if learned[spans[span, 2]] else posteriors[span]
                        output = -1 if vetoed > 0 else output  # below any threshold, so that a sound rival wins
                        rank += self.rank_weights[k] * output
                        if k == 0:
                            ratings[0, span] = output
                    ratings[1, span] = rank
                start += count
