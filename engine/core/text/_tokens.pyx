"""Cutting sentences into tokens and numbering their words, with no Python object for a token."""

cimport cython
from libc.string cimport memchr, memcpy

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *

cdef enum:
    UNUSUAL = 128  # in the place of any character but ASCII's printable ones
    TAIL = 5       # the class of a mark that follows a symbol
    SHORT = 16     # letters; a word up to this long is read as two numbers, without a loop
    AHEAD = 32     # tokens by which a word's slot is fetched early

cdef const uint8_t *MASKS = b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"


cdef inline uint64_t eight(const uint8_t *letters) noexcept:
    cdef uint64_t value
    memcpy(&value, letters, 8)
    return value


cdef inline void narrow(const Character *characters, uint8_t *letters, Py_ssize_t size) noexcept:
    cdef Py_ssize_t i
    for i in range(size):
        letters[i] = characters[i] if <Character> (characters[i] - 32) < 95 else UNUSUAL


cdef inline Py_ssize_t in_registers(Py_ssize_t size) noexcept:
    """A loop that may run past its end needs no slow remainder."""
    return size + 15 & ~15


@cython.final
cdef class Cutter:
    """Appends tokens to `spans` and `types`. It works on a copy of the text in hand, a byte for each character."""

    cdef Numbering numbering
    cdef list words
    cdef str string
    cdef Py_ssize_t count, numbered
    cdef uint8_t[::1] letters, classes
    cdef int32_t[:, ::1] spans
    cdef int32_t[::1] types

    def __init__(self, word_types, list texts, Py_ssize_t capacity):
        self.numbering, self.words = word_types.numbering, word_types.recent
        cdef Py_ssize_t room = 0
        for text in texts:
            room = max(room, 2 * SHORT + len(<str?> text))
        # Pages of the spare capacity are never touched, so they cost nothing.
        self.letters = np.empty(2 * room, np.uint8)
        self.classes = self.letters[room:]
        self.spans, self.types = np.empty((capacity + 1, 2), np.int32), np.empty(capacity + 1, np.int32)

    cdef void narrow(self, str string, Py_ssize_t start, Py_ssize_t end) noexcept:
        cdef Text text = view(string)
        self.string = string
        if text.kind == 1:
            narrow(<const uint8_t *> text.data + start, &self.letters[start], end - start)
        elif text.kind == 2:
            narrow(<const uint16_t *> text.data + start, &self.letters[start], end - start)
        else:
            narrow(<const uint32_t *> text.data + start, &self.letters[start], end - start)

    cdef void classify(self, Py_ssize_t start, Py_ssize_t size) noexcept:
        """classes[i + 1] becomes SPACE, WORD, SYMBOL or TAIL for character i, with a space on either side."""
        cdef const uint8_t *letters = &self.letters[start]
        cdef const uint8_t *unusual
        cdef uint8_t *classes = &self.classes[1]
        cdef Py_ssize_t i, first
        cdef int kind, before
        cdef uint8_t is_word
        for i in range(in_registers(size)):
            is_word = (<uint8_t> ((letters[i] | 32) - 97) < 26) | (<uint8_t> (letters[i] - 48) < 10)
            classes[i] = SPACE if letters[i] == 32 else SYMBOL - is_word
        classes[-1] = classes[size] = SPACE
        i = 0
        while unusual := <const uint8_t *> memchr(letters + i, UNUSUAL, size - i):
            first = i = unusual - letters
            before, kind = classes[i - 1], INVISIBLE
            while kind == INVISIBLE and i < size:
                kind, i = character_class(at(view(self.string), start + i)), i + 1
            if kind == MARK:
                kind = SYMBOL if before == SPACE else WORD if before == WORD else TAIL
            for first in range(first, i):  # invisible characters are inside a token only if it goes on after them
                classes[first] = kind if kind == TAIL or kind == WORD == before else SPACE
            classes[i - 1] = SPACE if kind == INVISIBLE else kind

    cdef void cut(self, Py_ssize_t start, Py_ssize_t end) noexcept:
        cdef uint8_t *classes = &self.classes[0]
        cdef int32_t *edges = &self.spans[self.count, 0]
        cdef int32_t *edge = edges
        cdef Py_ssize_t i
        cdef uint8_t opens
        self.classify(start, end - start)
        for i in range(in_registers(end - start + 1)):  # how many edges of tokens lie before character i
            opens = (classes[i + 1] == SYMBOL) | (classes[i + 1] == WORD) & (classes[i] != WORD)
            classes[i] = opens + ((classes[i] != SPACE) & (opens | (classes[i + 1] == SPACE)))
        for i in range(end - start + 1):
            edge[0] = edge[1] = start + i
            edge += classes[i]
        self.count += (edge - edges) // 2

    cdef void take(self, const int32_t *edges, Py_ssize_t count) noexcept:
        """Tokens that have been cut already."""
        memcpy(&self.spans[self.count, 0], edges, 2 * count * sizeof(int32_t))
        self.count += count

    cdef int number(self) except -1:
        """Give the latest tokens their types. They lie in the text in hand."""
        cdef const uint8_t *letters = &self.letters[0]
        cdef const int32_t *edges = &self.spans[self.numbered, 0]
        cdef int32_t *types = &self.types[self.numbered]
        cdef uint64_t keys[AHEAD]
        cdef uint64_t head, tail, key
        cdef Py_ssize_t t, early, size, count = self.count - self.numbered, known = self.numbering.count
        for t in range(-min(count, AHEAD), count):
            if t >= 0:
                types[t] = insert(self.numbering, keys[t & AHEAD - 1]).number - 1
                if types[t] == known:
                    self.words.append(self.string[edges[2 * t]:edges[2 * t + 1]])
                    known += 1
            if (early := t + min(count, AHEAD)) < count:
                size = edges[2 * early + 1] - edges[2 * early]
                head = eight(letters + edges[2 * early]) & eight(MASKS + SHORT - min(size, SHORT))
                tail = eight(letters + edges[2 * early] + 8) & eight(MASKS + SHORT - min(size, SHORT) + 8)
                key = absorb(absorb(absorb(HASH_SEED, head), 0), 0) ^ tail
                if size > SHORT or (head | tail) & 0x8080808080808080ULL:
                    key = hash_range(view(self.string), edges[2 * early], edges[2 * early + 1])
                keys[early & AHEAD - 1] = key
                __builtin_prefetch(home_of(self.numbering, key))
        self.numbered = self.count
        return 0

    cdef tuple result(self, bounds):
        return self.spans.base[:self.count], self.types.base[:self.count], bounds


def cut_sentences(word_types, list texts, const int32_t[:, ::1] sentences, const int32_t[::1] text_sentences, list given):
    """Tokenize sentences[text_sentences[d]:text_sentences[d + 1]] of each text d, unless given[d] holds its tokens.

    Returns the tokens' offsets, their types, and the index of each sentence's first token (and of the end).
    """
    cdef Py_ssize_t d, s, capacity = 0
    cdef const int32_t[:, ::1] own
    for d in range(len(texts)):
        capacity += len(texts[d] if given[d] is None else given[d])
    cdef Cutter cutter = Cutter(word_types, texts, capacity)
    cdef int32_t[::1] bounds = np.empty(sentences.shape[0] + 1, np.int32)
    for d in range(len(texts)):
        check_order(sentences, text_sentences[d], text_sentences[d + 1], len(texts[d]))
        cutter.narrow(texts[d], 0, view_in_turn(texts, d).size)
        own = given[d]
        if own is None:
            for s in range(text_sentences[d], text_sentences[d + 1]):
                bounds[s] = cutter.count
                cutter.cut(sentences[s, 0], sentences[s, 1])
        else:
            check_order(own, 0, own.shape[0], len(texts[d]))
            place(sentences, text_sentences[d], text_sentences[d + 1], own, 0, own.shape[0], bounds, cutter.count)
            if own.shape[0]:
                cutter.take(&own[0, 0], own.shape[0])
        cutter.number()
    bounds[sentences.shape[0]] = cutter.count
    return cutter.result(bounds.base)


def number_tokens(word_types, list texts, const int32_t[:, ::1] spans, const int32_t[::1] text_tokens):
    """The types of tokens that have been checked."""
    cdef Cutter cutter = Cutter(word_types, texts, spans.shape[0])
    cdef Py_ssize_t d
    for d in range(len(texts)):
        if text_tokens[d] < text_tokens[d + 1]:
            cutter.narrow(texts[d], 0, len(texts[d]))
            cutter.take(&spans[text_tokens[d], 0], text_tokens[d + 1] - text_tokens[d])
            cutter.number()
    return cutter.types.base[:cutter.count]


def recut(tokens, const uint8_t[:, ::1] cuts, dict joined):
    """Cut each token at its type's `cuts`, where 0 is none, or extend it over as many of the next ones as `joined` says.

    Returns what `cut_sentences` does, or None if nothing changes.
    """
    cdef const int32_t[::1] types = tokens.types
    cdef Py_ssize_t d, s, k, t, more = 0, count = types.shape[0]
    for t in range(count):
        more += cuts[types[t], 0] != 0
    if not more and not joined:
        return None
    cdef const int32_t[:, ::1] old = tokens.spans
    cdef const int32_t[::1] old_bounds = tokens.sentence_bounds, sentences = tokens.document_sentences
    cdef int32_t[::1] bounds = np.empty(old_bounds.shape[0], np.int32)
    cdef Cutter cutter = Cutter(tokens.word_types, tokens.texts, count + more * cuts.shape[1])
    cdef list heads = sorted(joined, reverse=True)
    cdef Py_ssize_t first, after, head = heads.pop() if heads else -1
    cdef int32_t piece[2]
    cdef bint may_change
    for d in range(sentences.shape[0] - 1):
        may_change = tokens.were_cut[d]
        for s in range(sentences[d], sentences[d + 1]):
            bounds[s], t, after = cutter.count, old_bounds[s], old_bounds[s + 1]
            while t < after:
                first = t
                while t < after and t != head and not (may_change and cuts[types[t], 0]):
                    t += 1
                memcpy(&cutter.spans[cutter.count, 0], &old[first, 0], 2 * (t - first) * sizeof(int32_t))
                memcpy(&cutter.types[cutter.count], &types[first], (t - first) * sizeof(int32_t))
                cutter.count = cutter.numbered = cutter.count + t - first
                if t == after:
                    break
                piece[1], first = old[t, 0], t
                for k in range(cuts.shape[1] * (t != head)):
                    if cuts[types[t], k]:
                        piece[0], piece[1] = piece[1], old[t, 0] + cuts[types[t], k]
                        cutter.take(piece, 1)
                if t == head:
                    t += <Py_ssize_t> joined[t]
                while 0 <= head <= t:
                    head = heads.pop() if heads else -1
                piece[0], piece[1] = piece[1], old[t, 1]
                cutter.take(piece, 1)
                cutter.narrow(tokens.texts[d], old[first, 0], old[t, 1])
                cutter.number()
                t += 1
    bounds[bounds.shape[0] - 1] = cutter.count
    return cutter.result(bounds.base)


cdef int check_order(const int32_t[:, ::1] spans, Py_ssize_t first, Py_ssize_t after, Py_ssize_t size) except -1:
    if first == after:
        return 0
    cdef const int32_t *edges = &spans[first, 0]
    cdef int wrong = edges[0] < 0 or spans[after - 1, 1] > size
    cdef Py_ssize_t i
    for i in range(2 * (after - first) - 1):
        wrong |= edges[i] > edges[i + 1]
    if wrong:
        raise ValueError("offsets overlap or lie outside the text")
    return 0


cdef int place(
    const int32_t[:, ::1] sentences, Py_ssize_t s, Py_ssize_t after, const int32_t[:, ::1] units, Py_ssize_t t,
    Py_ssize_t stop, int32_t[::1] bounds, Py_ssize_t origin,
) except -1:
    """Each of units[t:stop] must start in one of sentences[s:after]. `bounds` gets each one's first, plus `origin`."""
    cdef Py_ssize_t left
    for s in range(s, after):
        if t < stop and units[t, 0] < sentences[s, 0]:
            break
        if bounds is not None:
            bounds[s] = origin + t
        left = stop - t
        while left:  # a binary search without branches
            t, left = t + (units[t + left // 2, 0] < sentences[s, 1]) * (left - left // 2), left // 2
    if t < stop:
        raise ValueError(f"the token at {units[t, 0]} lies outside every sentence")
    return 0


def check(Py_ssize_t size, const int32_t[:, ::1] sentences, const int32_t[:, ::1] units):
    """Sentences and units follow each other inside a text of `size`, and each unit starts in a sentence."""
    if sentences is not None:
        check_order(sentences, 0, sentences.shape[0], size)
    if units is not None:
        check_order(units, 0, units.shape[0], size)
    if sentences is not None and units is not None:
        place(sentences, 0, sentences.shape[0], units, 0, units.shape[0], None, 0)


def sentence_bounds(
    list texts, const int32_t[:, ::1] sentences, const int32_t[::1] firsts, const int32_t[:, ::1] spans, const int32_t[::1] starts
):
    """`check` for texts whose sentences begin at `firsts` and whose tokens at `starts`. Gives each sentence's first token."""
    cdef int32_t[::1] bounds = np.full(sentences.shape[0] + 1, spans.shape[0], np.int32)
    cdef Py_ssize_t d
    for d in range(len(texts)):
        check_order(sentences, firsts[d], firsts[d + 1], len(texts[d]))
        check_order(spans, starts[d], starts[d + 1], len(texts[d]))
        place(sentences, firsts[d], firsts[d + 1], spans, starts[d], starts[d + 1], bounds, 0)
    return bounds.base
