"""Finding the other places in a document where a likely name stands, and where its abbreviations are defined."""

from libc.string cimport memset

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *
from genepipe.vocabulary.name_keys cimport *
from genepipe.tagging.reranking.facts cimport *


def word_traits(list words):
    """The columns CORE and TRAITS. The core of `hDilp6` and of `DILPs` is `dilp`; 0 is none."""
    result = np.zeros((len(words), 2), np.uint64)
    cdef uint64_t[:, ::1] facts = result
    cdef Py_ssize_t w, i, first, size, bases, small
    cdef Text text
    cdef uint64_t core, traits
    cdef unsigned int c
    for w in range(len(words)):
        word = <str?> words[w]
        text, traits, first = view(word), 0, 0
        size = min(text.size, 64)
        if size == 1:
            c = at(text, 0)
            traits = OPENS * (nesting(c) > 0) | CLOSES * (nesting(c) < 0) | LISTS * (c in (44, 47)) | HYPHEN * (c == 45) | STOP * (c == 46)
        elif size < 4 and (word == "and" or word == "or"):
            traits = LISTS
        elif size < 8 and at(text, 0) == 70 and word in ("Fig", "Figs", "FIG", "FIGS", "Figure", "Figures", "FIGURE"):
            traits = FIGURE
        elif size == 2:
            traits = ET * (word == "et") | AL * (word == "al")
        elif size in (4, 5) and at(text, 0) in (49, 50) and word[:4].isdigit() and word[:2] in ("19", "20"):
            traits = YEAR
        bases = small = 0
        for i in range(size):
            c = at(text, i)
            bases, small = (bases + 1) * (c in (65, 67, 71, 84, 85)), small + (c - 97u < 26u)
            traits |= DIGIT * (c - 48u < 10u) | BASES * (bases >= 10)
        if 0 < small == size - 1 and at(text, 0) - 65u < 26u:
            traits |= SURNAME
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


def abbreviation_tokens(tokens, abbreviations):
    """For each abbreviation: the first token of its short form and the token after it, then those of its long form."""
    cdef const int32_t[::1] bounds = tokens.document_bounds, firsts = abbreviations.bounds
    cdef const int32_t[:, ::1] offsets = tokens.spans, forms = abbreviations.forms
    cdef int32_t[:, ::1] out = np.empty((forms.shape[0], 4), np.int32)
    cdef Py_ssize_t d, i, k, count = 0
    for d in range(bounds.shape[0] - 1):
        for i in range(firsts[d], firsts[d + 1] if bounds[d] < bounds[d + 1] else 0):
            for k in range(4):
                out[count, k] = first_from(&offsets[0, 0], 2, bounds[d], bounds[d + 1], forms[i, k])
            count += out[count, 0] < out[count, 1] and out[count, 2] < out[count, 3]
    return out.base[:count]


cdef enum:
    MARK_BITS = 12


cdef inline Py_ssize_t mark_of(uint64_t word) noexcept nogil:
    return (word + 1) * 0x9E3779B97F4A7C15ULL >> 64 - MARK_BITS


cdef inline int name_span(
    Numbering names, uint8_t *opens, uint8_t stamp, int32_t *best, const float *posteriors, Py_ssize_t span, const int32_t *types,
    const uint64_t[:, ::1] facts, Py_ssize_t first, Py_ssize_t after,
) except -1 nogil:
    """Enter the tokens first:after and their prefixes, as a name of `span` unless a likelier one has it."""
    cdef uint64_t value = 0
    cdef int32_t number = 0
    cdef Py_ssize_t t
    if after - first <= LONGEST_REPEAT:
        for t in range(first, after):
            value = value * facts[types[t], POWER] + facts[types[t], HASH]
            opens[mark_of(value)] = stamp
            number = insert(names, key_of(value)).number
        if best[number] < 0 or posteriors[span] > posteriors[best[number]]:
            best[number] = span
    return 0


def repeats(
    const int32_t[:, ::1] spans, const float[::1] posteriors, float least, tokens, const uint64_t[:, ::1] facts,
    const int32_t[:, ::1] defined,
):
    """Every span that spells the name of a span whose posterior reaches `least`, with the best such span's type.

    A span that ends the long form of a `defined` abbreviation also has the short form for a name.
    """
    cdef const int32_t[::1] types = tokens.types, document_sentences = tokens.document_sentences, bounds = tokens.sentence_bounds
    cdef Py_ssize_t d, i, s, t, first, low, high, keys, count, k, first_defined, after_defined, room = 2 * spans.shape[0]
    cdef Numbering names = Numbering()
    cdef int32_t[::1] best = np.empty((spans.shape[0] + defined.shape[0]) * LONGEST_REPEAT + 1, np.int32)  # a span, or −1 for a prefix
    cdef int32_t[:, ::1] out
    cdef int32_t number
    cdef uint8_t[1 << MARK_BITS] opens  # most words are turned away here, sooner than by `names`
    cdef uint8_t stamp = 0  # of the document; a stale mark only costs a look-up
    cdef uint64_t value
    cdef const uint64_t *word
    memset(opens, 0, sizeof(opens))
    while True:
        out, count, high, after_defined = np.empty((room, 3), np.int32), 0, 0, 0
        with nogil:
            for d in range(document_sentences.shape[0] - 1):
                low, keys = high, 0
                while high < spans.shape[0] and spans[high, 0] < bounds[document_sentences[d + 1]]:
                    keys += (posteriors[high] >= least) * min(spans[high, 1] - spans[high, 0], LONGEST_REPEAT)
                    high += 1
                first_defined = after_defined
                while after_defined < defined.shape[0] and defined[after_defined, 0] < bounds[document_sentences[d + 1]]:
                    after_defined += 1
                if not keys:
                    continue
                keys += (after_defined - first_defined) * LONGEST_REPEAT
                names.restart(min(keys, 4096))
                stamp += 1
                memset(&best[0], -1, (keys + 1) * sizeof(int32_t))
                for i in range(low, high):
                    if posteriors[i] >= least:
                        name_span(names, opens, stamp, &best[0], &posteriors[0], i, &types[0], facts, spans[i, 0], spans[i, 1])
                for k in range(first_defined, after_defined):
                    first = first_from(&spans[0, 0], 3, low, high, defined[k, 2] - LONGEST_LEAD)
                    for i in range(first, first_from(&spans[0, 0], 3, first, high, defined[k, 3])):
                        if posteriors[i] >= least and spans[i, 1] == defined[k, 3]:
                            name_span(names, opens, stamp, &best[0], &posteriors[0], i, &types[0], facts, defined[k, 0], defined[k, 1])
                for s in range(document_sentences[d], document_sentences[d + 1]):
                    for first in range(bounds[s], bounds[s + 1]):
                        __builtin_prefetch(&facts[types[min(first + 48, types.shape[0] - 1)], 0])
                        word = &facts[types[first], 0]
                        value, t = word[HASH], first
                        number = opens[mark_of(value)] == stamp and slot_of(names, key_of(value)).number
                        while number and word[COUNTS] & 0xFFFF:
                            if best[number] >= 0:
                                if count < room:
                                    out[count, 0], out[count, 1], out[count, 2] = first, t + 1, spans[best[number], 2]
                                count += 1
                            t = next_word(&types[0], &facts[0, 0], facts.shape[1], t, min(bounds[s + 1], first + LONGEST_REPEAT))
                            if t < 0:
                                break
                            word = &facts[types[t], 0]
                            value = value * word[POWER] + word[HASH]
                            number = slot_of(names, key_of(value)).number
        if count <= room:
            return out.base[:count]
        room = count
