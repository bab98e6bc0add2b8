"""Checking the tokens that a stream brings, for a whole batch at once."""

from libc.stdint cimport int32_t

import numpy as np


cdef inline bint follow(const int32_t *edges, Py_ssize_t spans, Py_ssize_t size) noexcept:
    cdef Py_ssize_t i
    cdef int wrong = spans and (edges[0] < 0 or edges[2 * spans - 1] > size)
    for i in range(2 * spans - 1):
        wrong |= edges[i] > edges[i + 1]
    return not wrong


def sentence_bounds(
    list texts,
    const int32_t[:, ::1] sentences,
    const int32_t[::1] text_sentences,
    const int32_t[:, ::1] spans,
    const int32_t[::1] text_tokens,
):
    """Each sentence's first token, and then the number of tokens. None if a text would fail `check_units`, or has
    tokens and no sentences."""
    cdef Py_ssize_t d, s, t, after, left, size
    cdef int32_t[::1] bounds = np.full(sentences.shape[0] + 1, spans.shape[0], np.int32)
    for d in range(len(texts)):
        s, t, after, size = text_sentences[d], text_tokens[d], text_tokens[d + 1], len(texts[d])
        if s < text_sentences[d + 1] and not follow(&sentences[s, 0], text_sentences[d + 1] - s, size):
            return None
        if t < after and not follow(&spans[t, 0], after - t, size):
            return None
        for s in range(text_sentences[d], text_sentences[d + 1]):
            if t < after and spans[t, 0] < sentences[s, 0]:
                return None
            bounds[s], left = t, after - t
            while left:  # a binary search without branches
                t, left = t + (spans[t + left // 2, 0] < sentences[s, 1]) * (left - left // 2), left // 2
        if t < after:
            return None
    return bounds.base
