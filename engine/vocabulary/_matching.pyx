"""Longest lexicon matches over tokens, by a polynomial hash that can be extended a word at a time."""

cimport cython

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *
from genepipe.vocabulary.name_keys cimport *

cdef uint64_t BASE = 0xD6E8FEB86659FD93

cdef enum:
    MATCHES_AT_ONCE = 256
    AHEAD = 48  # how many steps early a far place in memory is asked for

cdef struct Filter:
    const uint64_t *words
    uint64_t size

cdef struct Opening:  # a word with which some name goes on
    uint64_t key      # of it and the next word
    int32_t first, end  # its token, and the end of its sentence

cdef struct Match:  # an opening that has passed the filter
    uint64_t value, counts
    int32_t first, end, last  # `last` is the latest word so far
    int32_t best, code        # the last word and the code of the longest name so far, or 0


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


cdef inline const uint64_t *filter_word(Filter bloom, uint64_t key) noexcept nogil:
    return bloom.words + ((key >> 32) * bloom.size >> 32)


cdef inline bint passes(const uint64_t *word, uint64_t key, int shift) noexcept nogil:
    """A Bloom filter with three bits in one word: shift 0 asks for a prefix, 14 for a name. A false yes costs time."""
    cdef uint64_t one = 1, bits = one << (key >> shift & 63) | one << (key >> shift + 6 & 63) | one << (key >> shift + 12 & 63)
    return word[0] & bits == bits


cdef inline int code_of(int entry, uint64_t counts, uint64_t first_counts) noexcept nogil:
    """1 + (place in the match | same case << 2 | length class << 3 | sources << 5), with the place still 0."""
    cdef uint64_t size = counts & 0xFFFF
    return 1 + ((entry >> case_of(counts, first_counts) & 1) << 2 | ((size > 2) + (size > 3) + (size > 6)) << 3 | entry >> 4 << 5)


@cython.final
cdef class Matcher:
    """Over a `Lexicon`. An entry is a name's sources << 4, and a bit for each case that it was listed in."""

    cdef object arrays, describe
    cdef KeyTable table
    cdef const uint16_t[::1] entries
    cdef Filter bloom
    cdef int32_t[::1] places  # of each code among `cells`, from 1, and 0 until it is met
    cdef readonly list cells

    def __init__(self, index, entries, const uint64_t[::1] bloom, describe):
        """`describe` gives a code's cell."""
        self.arrays, self.table, self.entries = (index, bloom), key_table(index), entries
        self.bloom = Filter(&bloom[0], bloom.shape[0])
        self.describe, self.cells, self.places = describe, [], np.zeros((1 << 17) + 1, np.int32)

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
        cdef int32_t[::1] codes = np.empty(types.shape[0], np.int32), places = self.places
        cdef uint8_t[::1] room = np.empty((types.shape[0] + 1) * sizeof(Opening), np.uint8)
        cdef Opening *openings = <Opening *> &room[0]
        cdef Match matches[MATCHES_AT_ONCE]
        cdef Py_ssize_t s, i, t, count = 0, kept = 0, some, last = -1
        cdef uint64_t value, power, key, joins, is_word, follows
        cdef const uint64_t *word
        cdef Filter bloom = self.bloom
        with nogil:
            for s in range(sentence_bounds.shape[0] - 2, -1, -1):
                value = power = follows = 0  # of the next word, if only joining punctuation lies between
                for t in range(sentence_bounds[s + 1] - 1, sentence_bounds[s] - 1, -1):
                    __builtin_prefetch(&facts[types[max(t - AHEAD, 0)], 0])
                    word = &facts[types[t], 0]
                    codes[t], openings[count] = word[OWN] >> 32, Opening(key_of(word[HASH] * power + value), t, sentence_bounds[s + 1])
                    count += word[OWN] >> 16 & follows
                    is_word = word[COUNTS] & 0xFFFF != 0
                    joins = is_word - 1
                    value, power = value & joins | word[HASH] & ~joins, power & joins | word[POWER] & ~joins
                    follows = is_word | follows & (word[COUNTS] >> 48 & JOINS != 0)
            for i in range(count):
                __builtin_prefetch(filter_word(bloom, openings[min(i + AHEAD, count - 1)].key))
                openings[kept], key = openings[i], openings[i].key
                kept += passes(filter_word(bloom, key), key, 0) | passes(filter_word(bloom, key), key, 14)
            while kept:
                some = min(kept, MATCHES_AT_ONCE)
                for i in range(some):
                    kept -= 1
                    t, word = openings[kept].first, &facts[types[openings[kept].first], 0]
                    matches[i] = Match(word[HASH], word[COUNTS], t, min(openings[kept].end, t + MAX_TOKENS), t, 0, 0)
                self.lengthen(matches, some, &types[0], facts)
                for i in range(some):
                    if matches[i].code and matches[i].first > last:
                        last = matches[i].best
                        for t in range(matches[i].first, last + 1):
                            codes[t] = matches[i].code + (t > matches[i].first) + 2 * (t < last)
        for t in range(codes.shape[0]):
            if not places[codes[t]]:
                cell = self.describe(codes[t])  # another thread may run meanwhile, and at worst add the same cell
                self.cells.append(cell)
                places[codes[t]] = len(self.cells)
            codes[t] = places[codes[t]] - 1
        return codes.base

    cdef void lengthen(self, Match *matches, Py_ssize_t count, const int32_t *types, const uint64_t[:, ::1] facts) noexcept nogil:
        """Add a word to every match in each round, so that their cache misses overlap."""
        cdef Match *going[MATCHES_AT_ONCE]
        cdef Match *named[MATCHES_AT_ONCE]
        cdef uint64_t keys[MATCHES_AT_ONCE]
        cdef int32_t rows[MATCHES_AT_ONCE]
        cdef Py_ssize_t i, t, longer, names
        cdef Match *match
        cdef const uint64_t *word
        cdef Filter bloom = self.bloom
        cdef uint64_t key
        for i in range(count):
            going[i] = matches + i
        while count:
            longer = 0
            for i in range(count):
                match = going[i]
                if (t := next_word(types, &facts[0, 0], facts.shape[1], match.last, match.end)) >= 0:
                    word = &facts[types[t], 0]
                    match.value, match.counts, match.last = match.value * word[POWER] + word[HASH], match.counts + word[COUNTS], t
                    going[longer], keys[longer] = match, key_of(match.value)
                    __builtin_prefetch(filter_word(bloom, keys[longer]))
                    longer += 1
            count = names = 0
            for i in range(longer):
                match, key = going[i], keys[i]
                going[count], named[names], keys[names] = match, match, key
                count += passes(filter_word(bloom, key), key, 0)
                names += passes(filter_word(bloom, key), key, 14)
            find_keys(&self.table, keys, rows, names)
            for i in range(names):
                __builtin_prefetch(&self.entries[0] + rows[i])
            for i in range(names):
                if rows[i] >= 0:
                    match = named[i]
                    match.best, match.code = match.last, code_of(self.entries[rows[i]], match.counts, facts[types[match.first], COUNTS])
