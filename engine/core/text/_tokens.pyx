"""Cutting sentences into tokens, with no Python object per token."""

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *


cdef Py_ssize_t cut(
    Text text, Py_ssize_t i, Py_ssize_t end, int32_t *spans, uint64_t *keys, Py_ssize_t count
) noexcept nogil:
    """Append the tokens of text[i:end] and a hash of each. Returns the new count."""
    cdef unsigned int c
    cdef int kind, next_kind
    cdef uint64_t key
    cdef Py_ssize_t stop
    while i < end:
        c = at(text, i)
        i += 1
        if c == 32:
            continue
        kind = character_class(c)
        if kind == SPACE or kind == INVISIBLE:
            continue
        spans[2 * count] = i - 1
        key, stop = absorb(HASH_SEED, c), i
        while i < end:
            c = at(text, i)
            if kind != WORD or not is_ascii_word(c):
                if c < 128:
                    break
                next_kind = character_class(c)
                if next_kind == INVISIBLE:
                    i += 1
                    continue
                if next_kind != MARK and not (next_kind == WORD and kind == WORD):
                    break
            key = absorb(key, c)
            i += 1
            stop = i
        spans[2 * count + 1] = stop
        keys[count] = key
        count += 1
    return count


def cut_sentences(list texts, const int32_t[:, ::1] sentences, const int32_t[::1] text_sentences, list given):
    """Tokenize sentences[text_sentences[d]:text_sentences[d + 1]] of each text d, unless given[d] holds its tokens.

    Returns the tokens' offsets, their hashes, and the index of each sentence's first token (and of the end).
    """
    cdef Py_ssize_t d, s, t, low, high, count = 0, capacity = 1
    cdef const int32_t[:, ::1] own
    cdef Text text
    for d in range(len(texts)):
        check_units(len(texts[d]), sentences, text_sentences[d], text_sentences[d + 1], given[d])
        capacity += len(texts[d] if given[d] is None else given[d])
    # Pages of the spare capacity are never touched, so they cost nothing.
    span_array, key_array = np.empty((capacity, 2), np.int32), np.empty(capacity, np.uint64)
    first_array = np.empty(sentences.shape[0] + 1, np.int32)
    cdef int32_t[:, ::1] spans = span_array
    cdef uint64_t[::1] keys = key_array
    cdef int32_t[::1] firsts = first_array
    for d in range(len(texts)):
        text, own, t = view(texts[d]), given[d], 0
        for s in range(text_sentences[d], text_sentences[d + 1]):
            firsts[s] = count
            if own is None:
                count = cut(text, sentences[s, 0], sentences[s, 1], &spans[0, 0], &keys[0], count)
                continue
            while t < own.shape[0] and own[t, 0] < sentences[s, 1]:
                low, high = own[t, 0], own[t, 1]
                spans[count, 0], spans[count, 1], keys[count] = low, high, hash_range(text, low, high)
                count, t = count + 1, t + 1
    firsts[sentences.shape[0]] = count
    return span_array[:count], key_array[:count], first_array


def recut(tokens, const uint8_t[:, ::1] cuts, const int32_t[::1] joined):
    """Cut each token at its type's `cuts`, where 0 is none, or extend it over the `joined` next ones.

    Returns the new tokens' offsets and types, each type's hash and first token, and the sentences' bounds.
    """
    cdef const int32_t[:, ::1] old = tokens.spans
    cdef const int32_t[::1] old_types = tokens.types, bounds = tokens.sentence_bounds, sentences = tokens.document_sentences
    cdef const uint64_t[::1] old_keys = tokens.type_keys
    cdef Py_ssize_t d, s, t, k, start, end, count = 0, room = old.shape[0] * (cuts.shape[1] + 1)
    cdef int32_t[:, ::1] spans = np.empty((room, 2), np.int32)
    cdef int32_t[::1] types = np.empty(room, np.int32), firsts = np.empty(room, np.int32), new_bounds = np.empty_like(bounds)
    cdef int32_t[::1] renamed = np.full(old_keys.shape[0], -1, np.int32)  # of the types that stay whole, once they are met
    cdef uint64_t[::1] keys = np.empty(room, np.uint64)
    cdef Numbering numbering = Numbering(old_keys.shape[0] // 2)
    cdef uint64_t key
    cdef Text text
    cdef bint is_cut, may_change
    for d in range(sentences.shape[0] - 1):
        text, may_change = view(tokens.texts[d]), tokens.were_cut[d]
        for s in range(sentences[d], sentences[d + 1]):
            new_bounds[s], t = count, bounds[s]
            while t < bounds[s + 1]:
                spans[count, 0], spans[count, 1], types[count] = old[t, 0], old[t, 1], renamed[old_types[t]]
                if types[count] >= 0 and not joined[t]:
                    count, t = count + 1, t + 1
                    continue
                start, end, key = old[t, 0], old[t + joined[t], 1], old_keys[old_types[t]]
                # Equal types may differ in the invisible characters that they hold.
                is_cut = cuts[old_types[t], 0] and may_change and not joined[t] and hash_range(text, start, end) == key
                for k in range(cuts.shape[1] + 1):
                    if k == cuts.shape[1] or is_cut and cuts[old_types[t], k]:
                        spans[count, 0], spans[count, 1] = start, end if k == cuts.shape[1] else old[t, 0] + cuts[old_types[t], k]
                        if is_cut or joined[t]:
                            key = hash_range(text, start, spans[count, 1])
                        keys[numbering.count], firsts[numbering.count] = key, count
                        types[count], start = insert(numbering, key).number - 1, spans[count, 1]
                        count += 1
                if not (cuts[old_types[t], 0] or joined[t]):
                    renamed[old_types[t]] = types[count - 1]
                t += 1 + joined[t]
    new_bounds[bounds.shape[0] - 1] = count
    return spans.base[:count], types.base[:count], keys.base[:numbering.count], firsts.base[:numbering.count], new_bounds.base


cdef int check_order(const int32_t[:, ::1] spans, Py_ssize_t first, Py_ssize_t after, Py_ssize_t size) except -1:
    cdef Py_ssize_t i, reached = 0
    for i in range(first, after):
        if not reached <= spans[i, 0] <= spans[i, 1] <= size:
            raise ValueError("offsets overlap or lie outside the text")
        reached = spans[i, 1]
    return 0


cdef int check_units(
    Py_ssize_t size, const int32_t[:, ::1] sentences, Py_ssize_t s, Py_ssize_t after, const int32_t[:, ::1] units
) except -1:
    cdef Py_ssize_t t
    check_order(sentences, s, after, size)
    if units is None:
        return 0
    check_order(units, 0, units.shape[0], size)
    for t in range(units.shape[0]):
        while s < after and sentences[s, 1] <= units[t, 0]:
            s += 1
        if s == after or units[t, 0] < sentences[s, 0]:
            raise ValueError(f"the token at {units[t, 0]} lies outside every sentence")
    return 0


def check(Py_ssize_t size, const int32_t[:, ::1] sentences, const int32_t[:, ::1] units):
    """Sentences and units follow each other inside a text of `size`, and each unit starts in a sentence."""
    if sentences is not None:
        check_units(size, sentences, 0, sentences.shape[0], units)
    elif units is not None:
        check_order(units, 0, units.shape[0], size)


def words_at(list texts, const int32_t[::1] text_tokens, const int32_t[:, ::1] spans, const int32_t[::1] tokens):
    """The text of each of `tokens`, which are in order."""
    cdef Py_ssize_t d = 0, i
    cdef list words = []
    for i in range(tokens.shape[0]):
        while text_tokens[d + 1] <= tokens[i]:
            d += 1
        words.append((<str> texts[d])[spans[tokens[i], 0]:spans[tokens[i], 1]])
    return words
