"""Finding the other places in a document where a likely name stands."""

import numpy as np

include "../hashing.pxi"
include "../text/characters.pxi"
include "../lexicons/names.pxi"
include "tables.pxi"


def word_traits(list words):
    """The columns CORE and TRAITS. The core of `hDilp6` and of `DILPs` is `dilp`; 0 is none."""
    result = np.zeros((len(words), 2), np.uint64)
    cdef uint64_t[:, ::1] facts = result
    cdef Py_ssize_t w, i, first, size
    cdef Text text
    cdef uint64_t core, traits
    cdef unsigned int c
    for w in range(len(words)):
        word = <str?> words[w]
        text, traits, first = view(word), 0, 0
        size = min(text.size, 64)
        if size == 1:
            c = at(text, 0)
            traits = OPENS * (c in (40, 91)) | CLOSES * (c in (41, 93)) | LISTS * (c in (44, 47)) | HYPHEN * (c == 45)
        elif size < 4 and (word == "and" or word == "or"):
            traits = LISTS
        for i in range(size):
            traits |= DIGIT * (at(text, i) - 48u < 10u)
        if size > 2 and at(text, size - 1) == 115:
            traits |= PLURAL
            size -= 1
        while first < min(size, 3) and at(text, first) - 97u < 26u:
            first += 1
        if first == size or at(text, first) - 65u >= 26u:
            first = 0
        core, i = HASH_SEED, first
        while i < size and (at(text, i) | 32u) - 97u < 26u:
            core = absorb(core, at(text, i) | 32u)
            i += 1
        facts[w, 0], facts[w, 1] = core if i - first >= 2 else 0, traits
    return result


def repeats(
    const int32_t[:, ::1] spans, const float[::1] posteriors, float least, const int32_t[::1] document_spans,
    const int32_t[::1] document_sentences, const int32_t[::1] sentence_bounds, const int32_t[::1] types,
    const uint64_t[:, ::1] facts,
):
    """Every span that spells the name of a span whose posterior reaches `least`, with the best such span's type."""
    cdef Py_ssize_t d, i, s, t, first, slot, most = 0, count
    cdef uint64_t value
    cdef const uint64_t *word
    for i in range(spans.shape[0]):
        if posteriors[i] >= least:
            most += min(spans[i, 1] - spans[i, 0], LONGEST_REPEAT)
    cdef Slots slots = Slots(most)
    cdef int32_t[::1] best = np.full(slots.mask + 1, -1, np.int32)  # the span, or −1 for a mere prefix
    cdef int32_t[:, ::1] out
    with nogil:
        for d in range(document_spans.shape[0] - 1):
            for i in range(document_spans[d], document_spans[d + 1]):
                if posteriors[i] >= least and spans[i, 1] - spans[i, 0] <= LONGEST_REPEAT:
                    value = 0
                    for t in range(spans[i, 0], spans[i, 1]):
                        value = value * facts[types[t], POWER] + facts[types[t], HASH]
                        slot = slots.add(in_document(value, d))
                    if best[slot] < 0 or posteriors[i] > posteriors[best[slot]]:
                        best[slot] = i
    room = 2 * spans.shape[0]
    while True:
        out, count = np.empty((room, 3), np.int32), 0
        with nogil:
            for d in range(document_spans.shape[0] - 1):
                if document_spans[d] == document_spans[d + 1]:
                    continue
                for s in range(document_sentences[d], document_sentences[d + 1]):
                    for first in range(sentence_bounds[s], sentence_bounds[s + 1]):
                        value = 0
                        for t in range(first, min(sentence_bounds[s + 1], first + LONGEST_REPEAT)):
                            word = &facts[types[t], 0]
                            if word[COUNTS] & 0xFFFF == 0:
                                if t > first and word[COUNTS] >> 48 & JOINS:
                                    continue
                                break
                            value = value * word[POWER] + word[HASH]
                            slot = slots.place(in_document(value, d))
                            if slots.keys[slot] == 0:
                                break
                            if best[slot] >= 0:
                                if count < out.shape[0]:
                                    out[count, 0], out[count, 1], out[count, 2] = first, t + 1, spans[best[slot], 2]
                                count += 1
        if count <= room:
            return out.base[:count]
        room = count
