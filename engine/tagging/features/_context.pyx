"""The loops behind context_attributes.py."""

from libc.stdint cimport int8_t, int32_t, uint8_t

import numpy as np

from genepipe.core.text.characters cimport *


def touching(
    list texts, const int32_t[::1] document_bounds, const int32_t[:, ::1] spans, const int32_t[::1] types,
    const uint8_t[:] loose,
):
    """1 for a token that touches its left neighbour, plus 2 if it touches its right one."""
    result = np.zeros(types.shape[0], np.int32)
    cdef int32_t[::1] sides = result
    cdef Py_ssize_t d, t, i
    cdef Text text
    cdef int touches
    for d in range(len(texts)):
        text = view(texts[d])
        for t in range(document_bounds[d] + 1, document_bounds[d + 1]):
            i = spans[t - 1, 1]
            if at(text, i) >= 0xAD:  # a str ends in a NUL of its own
                while i < spans[t, 0] and at(text, i) > 127 and character_class(at(text, i)) == INVISIBLE:
                    i += 1
            touches = (i == spans[t, 0]) & ((loose[types[t - 1]] | loose[types[t]]) == 0)
            sides[t - 1] += 2 * touches
            sides[t] = touches
    return result


def bracketed(
    const int32_t[:, ::1] spans, const int32_t[::1] sentence_bounds, const int32_t[::1] types, const int8_t[:] steps
):
    """0 outside brackets, 1 inside, and 2 inside brackets that hold no space."""
    result = np.zeros(types.shape[0], np.int32)
    cdef int32_t[::1] places = result
    cdef Py_ssize_t s, t, u, solid_from
    cdef int depth, step
    with nogil:
        for s in range(sentence_bounds.shape[0] - 1):
            depth, solid_from = 0, -1
            for t in range(sentence_bounds[s], sentence_bounds[s + 1]):
                step = steps[types[t]]
                if solid_from >= 0 and spans[t, 0] != spans[t - 1, 1]:
                    solid_from = -1
                if step < 0:
                    if solid_from >= 0:
                        for u in range(solid_from, t):
                            places[u] = 2
                    depth, solid_from = max(depth - 1, 0), -1
                places[t] = depth > 0
                if step > 0:
                    depth, solid_from = depth + 1, t + 1
    return result


def anchored_runs(const uint8_t[::1] classes, const int32_t[::1] bounds, uint8_t gap, bytes strong, bytes weak):
    """The tokens of each run without a `gap` that holds a strong anchor or two weak ones, and −1 after each.

    `bounds` end runs too.
    """
    cdef int32_t[::1] out = np.empty(2 * classes.shape[0] + 1, np.int32)
    cdef uint8_t[256] weights = [0] * 256
    cdef Py_ssize_t d, t, first, weight, count = 0
    for t in strong + strong + weak:
        weights[t] += 1
    for d in range(bounds.shape[0] - 1):
        t = bounds[d]
        while t < bounds[d + 1]:
            if weights[classes[t]]:
                while t > bounds[d] and classes[t - 1] != gap:
                    t -= 1
                first, weight = count, 0
                while t < bounds[d + 1] and classes[t] != gap:
                    out[count], count, weight, t = t, count + 1, weight + weights[classes[t]], t + 1
                out[count], count = -1, count + 1 if weight > 1 else first
            t += 1
    return out.base[:count]
