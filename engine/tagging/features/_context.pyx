"""The loops behind context_attributes.py."""

from libc.stdint cimport int32_t, uint8_t

import numpy as np

from genepipe.core.text.characters cimport *

cdef enum:
    ALONE = 2
    PLACES = 3

cdef int[128] STEPS = [0] * 128
STEPS[:] = [nesting(mark) for mark in range(128)]


def marks(list words):
    """The code of each word that is one ASCII character, and 0 for the others."""
    cdef uint8_t[::1] codes = np.zeros(len(words), np.uint8)
    cdef Py_ssize_t i
    for i in range(len(words)):
        if len(<str> words[i]) == 1 and at(view(words[i]), 0) < 128:
            codes[i] = at(view(words[i]), 0)
    return codes.base


def layout(tokens, const uint8_t[::1] marks, bytes free):
    """3 × (1 if a token touches its left neighbour, plus 2 if its right one) + its place. `free` marks never touch.

    The place is 0 outside brackets, 1 inside, and 2 inside brackets that hold no space.
    """
    cdef const int32_t[:, ::1] spans = tokens.spans
    cdef const int32_t[::1] types = tokens.types, bounds = tokens.sentence_bounds, sentences = tokens.document_sentences
    cdef int32_t[::1] codes = np.empty(types.shape[0], np.int32)
    cdef uint8_t[128] sticks = [1] * 128
    cdef Py_ssize_t d, s, t, u, i, inside
    cdef int depth, mark, stuck, touches, code = 0
    cdef list texts = tokens.texts
    cdef Text text
    for mark in free:
        sticks[mark] = False
    for d in range(sentences.shape[0] - 1):
        text, stuck, i = view_in_turn(texts, d), False, 0
        for s in range(sentences[d], sentences[d + 1]):
            depth, inside = 0, bounds[s + 1]  # the token after the latest bracket, while that is open
            for t in range(bounds[s], bounds[s + 1]):
                mark = marks[types[t]]
                if at(text, i) >= 0xAD:  # a str ends in a NUL of its own
                    while i < spans[t, 0] and character_class(at(text, i)) == INVISIBLE:
                        i += 1
                touches, stuck, i = (i == spans[t, 0]) & stuck & sticks[mark], sticks[mark], spans[t, 1]
                codes[t - (t > 0)] = code + 2 * PLACES * touches
                codes[t] = code = PLACES * touches + (depth > 0)
                if STEPS[mark] > 0:
                    depth, inside = depth + 1, t + 1
                elif STEPS[mark]:
                    for u in range(inside, t + 1):
                        if spans[u, 0] != spans[u - 1, 1]:
                            break
                    else:
                        for u in range(inside, t):
                            codes[u] += ALONE - 1
                    codes[t] = code = code - (depth == 1)
                    depth, inside = max(depth - 1, 0), bounds[s + 1]
    return codes.base


def anchored_runs(tokens, const uint8_t[::1] classes, uint8_t gap, bytes strong, bytes weak):
    """Each run of a document's tokens without a `gap` that holds a strong anchor or two weak ones.

    Returns their classes with a gap after each run, and the token of each of those.
    """
    cdef const int32_t[::1] types = tokens.types, bounds = tokens.document_bounds
    cdef int32_t[::1] places = np.empty(2 * types.shape[0] + 1, np.int32)
    cdef uint8_t[256] weights = [0] * 256
    cdef Py_ssize_t d, t, first, weight, count = 0
    for t in strong + strong + weak:
        weights[t] += 1
    for d in range(bounds.shape[0] - 1):
        t = bounds[d]
        while t < bounds[d + 1]:
            if weights[classes[types[t]]]:
                while t > bounds[d] and classes[types[t - 1]] != gap:
                    t -= 1
                first, weight = count, 0
                while t < bounds[d + 1] and classes[types[t]] != gap:
                    places[count], count, weight, t = t, count + 1, weight + weights[classes[types[t]]], t + 1
                places[count], count = -1, count + 1 if weight > 1 else first
            t += 1
    cdef bytearray spelled = bytearray(count)
    for t in range(count):
        spelled[t] = classes[types[places[t]]] if places[t] >= 0 else gap
    return spelled, places.base
