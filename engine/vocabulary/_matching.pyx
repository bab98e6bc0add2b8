"""Longest lexicon matches over tokens, by a polynomial hash that can be extended a word at a time."""

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *
from genepipe.vocabulary.name_keys cimport *

cdef uint64_t BASE = 0xD6E8FEB86659FD93

cdef struct Opening:  # a word with which some name goes on
    uint64_t key      # of it and the next word
    int32_t token, end


def word_facts(list words):
    """Shape (words, 4), the last column empty. Only ASCII letters and digits count, and case is folded."""
    result = np.zeros((len(words), 4), np.uint64)
    cdef uint64_t[:, ::1] facts = result
    cdef Py_ssize_t w, i
    cdef uint64_t value, power, size, upper, lower, flags
    cdef unsigned int c
    cdef Text text
    for w in range(len(words)):
        text = view(words[w])
        value, power, size, upper, lower, flags = 0, 1, 0, 0, 0, 0
        for i in range(min(text.size, 1000)):
            c = at(text, i)
            if is_ascii_word(c):
                flags |= STARTS_UPPER * (size == 0 and c - 65u < 26u)
                value, power, size = value * BASE + (c | 32u), power * BASE, size + 1
                upper += c - 65u < 26u
                lower += c - 97u < 26u
        if text.size == 1 and at(text, 0) in (45, 47, 40, 41, 44, 46, 39, 43, 58, 95):  # - / ( ) , . ' + : _
            flags |= JOINS
        facts[w, HASH], facts[w, POWER], facts[w, COUNTS] = value, power, size | upper << 16 | lower << 32 | flags << 48
    return result


def keys_and_cases(const uint64_t[:, ::1] facts):
    key_array, case_array = np.empty(facts.shape[0], np.uint64), np.empty(facts.shape[0], np.uint16)
    cdef uint64_t[::1] keys = key_array
    cdef uint16_t[::1] cases = case_array
    cdef Py_ssize_t w
    for w in range(facts.shape[0]):
        keys[w], cases[w] = key_of(facts[w, HASH]), case_of(facts[w, COUNTS], facts[w, COUNTS])
    return key_array, case_array


cdef inline const uint64_t *filter_word(const uint64_t[::1] bloom, uint64_t key) noexcept nogil:
    return &bloom[(key >> 32) * bloom.shape[0] >> 32]


cdef inline bint passes(const uint64_t *word, uint64_t key, int shift) noexcept nogil:
    """A Bloom filter with three bits in one word: shift 0 asks for a prefix, 14 for a name. A false yes costs time."""
    cdef uint64_t one = 1, bits = one << (key >> shift & 63) | one << (key >> shift + 6 & 63) | one << (key >> shift + 12 & 63)
    return word[0] & bits == bits


cdef inline int code_of(int entry, uint64_t counts, uint64_t first_counts) noexcept nogil:
    """1 + (place in the match | same case << 2 | length class << 3 | sources << 5), with the place still 0."""
    cdef uint64_t size = counts & 0xFFFF
    return 1 + ((entry >> case_of(counts, first_counts) & 1) << 2 | ((size > 2) + (size > 3) + (size > 6)) << 3 | entry >> 4 << 5)


cdef class Matcher:
    """Over a `Lexicon`. An entry is a name's sources << 4, and a bit for each case that it was listed in."""

    cdef object index, describe
    cdef KeyTable table
    cdef const uint16_t[::1] entries
    cdef const uint64_t[::1] bloom
    cdef int32_t[::1] places  # of each code among `cells`, and 0 until it is met
    cdef readonly list cells

    def __init__(self, index, entries, bloom, describe):
        """`describe` gives a code's cell."""
        self.index, self.table, self.entries, self.bloom = index, key_table(index), entries, bloom
        self.describe, self.cells, self.places = describe, [describe(0)], np.zeros((1 << 17) + 1, np.int32)

    def facts(self, list words):
        """`word_facts`, and in OWN a word's entry | 1 << 16 if some name goes on after it | its code as a name << 32."""
        cdef uint64_t[:, ::1] facts = word_facts(words)
        cdef uint64_t[::1] keys = np.empty(facts.shape[0] + 1, np.uint64)
        cdef int32_t[::1] rows = np.empty(facts.shape[0] + 1, np.int32)
        cdef Py_ssize_t w, count = 0
        cdef uint64_t key, entry
        for w in range(facts.shape[0]):
            __builtin_prefetch(filter_word(self.bloom, key_of(facts[w, HASH])))
        for w in range(facts.shape[0]):
            if facts[w, COUNTS] & 0xFFFF:
                keys[count] = key = key_of(facts[w, HASH])
                facts[w, OWN] = passes(filter_word(self.bloom, key), key, 14)
                count += facts[w, OWN]
                facts[w, OWN] |= passes(filter_word(self.bloom, key), key, 0) << 16
        find_keys(&self.table, &keys[0], &rows[0], count)
        count = 0
        for w in range(facts.shape[0]):
            if facts[w, OWN] & 1:
                entry, count = self.entries[rows[count]] if rows[count] >= 0 else 0, count + 1
                facts[w, OWN] += entry - 1 + (<uint64_t> code_of(entry, facts[w, COUNTS], facts[w, COUNTS]) << 32 if entry else 0)
        return facts.base

    def longest_matches(self, const int32_t[::1] sentence_bounds, const int32_t[::1] types, const uint64_t[:, ::1] facts):
        """Each token's place among `cells`. Two passes without branches leave the few that may open a longer name."""
        cdef KeyTable table = self.table
        cdef const uint16_t[::1] entries = self.entries
        cdef const uint64_t[::1] bloom = self.bloom
        cdef int32_t[::1] codes = np.empty(types.shape[0], np.int32), places = self.places
        cdef uint8_t[::1] room = np.empty((types.shape[0] + 1) * sizeof(Opening), np.uint8)
        cdef Opening *openings = <Opening *> &room[0]
        cdef Py_ssize_t s, i, first, t, end, count = 0, kept, last = -1
        cdef uint64_t value, power, counts, best_counts = 0, key, joins, is_word, follows
        cdef const uint64_t *word
        cdef const uint64_t *head
        cdef int64_t row
        cdef int entry, code, going
        with nogil:
            for s in range(sentence_bounds.shape[0] - 2, -1, -1):
                value = power = follows = 0  # of the next word, if only joining punctuation lies between
                for t in range(sentence_bounds[s + 1] - 1, sentence_bounds[s] - 1, -1):
                    __builtin_prefetch(&facts[types[max(t - 24, 0)], 0])
                    word = &facts[types[t], 0]
                    codes[t], openings[count] = word[OWN] >> 32, Opening(key_of(word[HASH] * power + value), t, sentence_bounds[s + 1])
                    count += word[OWN] >> 16 & follows
                    is_word = word[COUNTS] & 0xFFFF != 0
                    joins = is_word - 1
                    value, power = value & joins | word[HASH] & ~joins, power & joins | word[POWER] & ~joins
                    follows = is_word | follows & (word[COUNTS] >> 48 & JOINS != 0)
            kept = 0
            for i in range(count):
                __builtin_prefetch(filter_word(bloom, openings[min(i + 32, count - 1)].key))
                openings[kept], key = openings[i], openings[i].key
                kept += passes(filter_word(bloom, key), key, 0) | passes(filter_word(bloom, key), key, 14)
            for i in range(kept - 1, -1, -1):
                __builtin_prefetch(table.directory + (openings[max(i - 8, 0)].key >> table.shift))
                __builtin_prefetch(table.fingerprints + table.directory[openings[max(i - 4, 0)].key >> table.shift])
                first = t = openings[i].token
                head = &facts[types[first], 0]
                value, counts, entry, going = head[HASH], head[COUNTS], 0, first > last
                while going:
                    t = next_word(&types[0], &facts[0, 0], facts.shape[1], t, min(openings[i].end, first + MAX_TOKENS))
                    if t < 0:
                        break
                    word = &facts[types[t], 0]
                    value, counts = value * word[POWER] + word[HASH], counts + word[COUNTS]
                    key = key_of(value)
                    going = passes(filter_word(bloom, key), key, 0)
                    row = find_key(&table, key) if passes(filter_word(bloom, key), key, 14) else -1
                    if row >= 0:
                        entry, last, best_counts = entries[row], t, counts
                if entry:
                    code = code_of(entry, best_counts, head[COUNTS])
                    for t in range(first, last + 1):
                        codes[t] = code + (t > first) + 2 * (t < last)
        for t in range(codes.shape[0]):
            if (codes[t] != 0) & (places[codes[t]] == 0):
                cell = self.describe(codes[t])  # another thread may run meanwhile, and at worst add the same cell
                places[codes[t]] = len(self.cells)
                self.cells.append(cell)
            codes[t] = places[codes[t]]
        return codes.base
