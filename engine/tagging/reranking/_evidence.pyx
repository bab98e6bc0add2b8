"""The evidence for each candidate span: its spelling, its rivals, its repeats and its definition.

A stored reranker knows the columns by name, so a column may be added anywhere, but its meaning never changes.
"""

cimport cython
from libc.math cimport sqrtf
from libc.string cimport memset

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.vocabulary.name_keys cimport *
from genepipe.tagging.reranking.facts cimport *

cpdef enum:  # the module's only constants that Python sees
    # Vetoes
    UNPAIRED_BRACKET, RUN_OF_BASES, CITED_AUTHOR, PANEL_LABEL, FIGURE_REFERENCE, DEFINED_OTHERWISE
    # Spelling
    ONE_TOKEN, TOKENS, SHORT, VERY_SHORT, HAS_DIGIT, IS_PLURAL, HAS_BRACKET, HAS_LIST
    CASE  # 4 columns
    LISTED = CASE + 4
    SAME_CASE
    SOURCES  # 12 columns
    # Surroundings
    HYPHEN_BEFORE = SOURCES + 12
    HYPHEN_AFTER, BRACKETED, BRACKET_AFTER, LISTED_AFTER_ONE, LISTED_BEFORE_ONE, COVER_BEFORE, COVER_AFTER
    NEARBY, DENSITY
    # Rivals that overlap it
    LONGER_RIGHT, LONGER_LEFT, SHORTER_RIGHT, SHORTER_LEFT, AROUND, OTHER_TYPE, LEAST_COVER, MOST_COVER, BEST_RIVAL
    LONGER_AGREED, SHORTER_AGREED, LONGER_LISTED, SHORTER_LISTED
    # The same name elsewhere in the document, and other names with the same core
    REPEATED, REPEATS, MEAN_ELSEWHERE, BEST_ELSEWHERE, COVER_ELSEWHERE, AGREED, AGREED_ODDS, CASE_REPEATED, CASE_MEAN
    HAS_KIN, KIN_MEAN, KIN_BEST
    # Abbreviations
    IS_SHORT_FORM, LONG_EXACT, LONG_ENDING, LONG_LAST_COVER, LONG_MEAN_COVER, LONG_LISTED
    IS_LONG_FORM, SHORT_AGREED, SHORT_LISTED, ENDS_LONG_FORM, INSIDE_LONG_FORM, HOLDS_SHORT_FORM, HELD_LONG_COVER
    # Its own type against the others
    TYPED_NEIGHBOUR, TYPED_NEARBY, TYPED_DENSITY, TYPED_KIN, TYPED_LONG, TYPED_SHORT, OTHER_RIVAL, OTHER_ELSEWHERE
    GLUED_BEFORE, GLUED_AFTER
    COLUMNS

cdef enum:
    KEYS = 5  # for each span
    NEARBY_TOKENS = 20
    ONE_CAPITAL = 0x10001  # the lower half of a word's COUNTS

cdef struct Tally:
    float count, total, cover, best, second
    int32_t last  # the last place that was counted, since spans of several types may share one

cdef struct Definition:
    float is_short, exact, ending, last_cover, mean_cover, listed, is_long, short_agreed, short_listed


cdef inline void count_in(Tally *tally, float posterior, float cover, int32_t place) noexcept nogil:
    if tally.last != place + 1:
        tally.count, tally.cover, tally.last = tally.count + 1, tally.cover + cover, place + 1
    tally.total += posterior
    tally.second = max(tally.second, min(tally.best, posterior))
    tally.best = max(tally.best, posterior)


cdef inline float odds(float p) noexcept nogil:
    """Like a logit, but bounded, and exact on every CPU."""
    return sqrtf(sqrtf(max(p, 0))) - sqrtf(sqrtf(max(1 - p, 0)))


@cython.final
cdef class Evidence:
    """For a table that counts tokens. `bounds` are the documents', and `defined` is from `abbreviation_tokens`.

    A document's names are tallied first. Its rows can then be made a few at a time, however long it is.
    """

    cdef const int32_t[:, ::1] spans, offsets, defined
    cdef const float[:, ::1] posteriors
    cdef const float[::1] p  # their mean
    cdef const int32_t[::1] types, bounds
    cdef const uint64_t[:, ::1] facts
    cdef const uint16_t[::1] entries
    cdef KeyTable lexicon
    cdef float *out           # the row of the span `base`
    cdef Py_ssize_t base, width, longest
    cdef float[::1] cover     # for each token, the posterior of being inside any span
    cdef int32_t[:, ::1] own  # for each span, the numbers of its name, typed name, cased name, core and typed core
    cdef uint8_t[::1] memory
    # Of the document in hand:
    cdef Py_ssize_t low, high, first, after, first_defined, after_defined  # its tokens, spans and definitions
    cdef float total          # of the posteriors
    cdef float[::1] totals    # the same for each type
    cdef Numbering names
    cdef Tally *tallies       # for each of those
    cdef Definition *definitions

    def __init__(self, table, types, facts, lexicon, bounds, defined):
        self.spans, self.posteriors, self.p = table.spans, table.posteriors, table.average()
        self.types, self.facts, self.offsets, self.bounds, self.defined = types, facts, table.tokens, bounds, defined
        self.totals, self.names = np.empty(len(table.type_names), np.float32), Numbering()
        self.width = COLUMNS + 2 * (self.posteriors.shape[1] + 1) + len(table.type_names)
        self.lexicon, self.entries = key_table(lexicon.index), lexicon.entries
        self.cover, self.own = np.zeros(len(types) + 1, np.float32), np.empty((len(table.spans), KEYS), np.int32)
        cdef Py_ssize_t i, t, most = KEYS * self.spans.shape[0] + 2 * self.defined.shape[0] + 2
        self.memory = np.empty(most * (sizeof(Tally) + sizeof(Definition)), np.uint8)  # only what is used is touched
        self.tallies = <Tally *> &self.memory[0]
        self.definitions = <Definition *> (self.tallies + most)
        memset(self.definitions, 0, sizeof(Definition))  # that of an absent name
        for i in range(self.spans.shape[0]):
            self.longest = max(self.longest, self.spans[i, 1] - self.spans[i, 0])
            for t in range(self.spans[i, 0], self.spans[i, 1]):
                self.cover[t] += self.p[i]

    def rows(self, Py_ssize_t first, Py_ssize_t after):
        """Of the spans first:after. Those near them are described too, since they are their rivals and neighbours."""
        if not 0 <= first < after <= self.spans.shape[0]:
            return np.zeros((0, self.width), np.float32)
        cdef Py_ssize_t reach = self.longest + NEARBY_TOKENS, count = self.spans.shape[0]
        cdef Py_ssize_t i = first_from(&self.spans[0, 0], 3, 0, first, self.spans[first, 0] - reach)
        cdef Py_ssize_t end = first_from(&self.spans[0, 0], 3, after, count, self.spans[after - 1, 0] + reach)
        cdef float[:, ::1] out = np.zeros((end - i, self.width), np.float32)
        self.out, self.base, i = &out[0, 0], i, first
        with nogil:
            while i < after:
                if not self.first <= i < self.after:
                    self.survey(i)
                self.describe(max(self.first, self.base), min(self.after, end))
                i = self.after
        return out.base[first - self.base:after - self.base]

    cdef inline float *row(self, Py_ssize_t i) noexcept nogil:
        return self.out + (i - self.base) * self.width

    cdef int survey(self, Py_ssize_t span) except -1 nogil:
        """Take the span's document in hand."""
        cdef const int32_t *starts = &self.spans[0, 0]
        cdef Py_ssize_t i, d = first_from(&self.bounds[0], 1, 0, self.bounds.shape[0] - 1, self.spans[span, 0] + 1)
        self.low, self.high = self.bounds[d - 1], self.bounds[d]
        self.first, self.after = first_from(starts, 3, self.after * (span >= self.after), span, self.low), span + 1
        while self.after < self.spans.shape[0] and self.spans[self.after, 0] < self.high:
            self.after += 1
        if self.defined.shape[0]:
            self.first_defined = self.after_defined = self.after_defined * (self.defined[max(self.after_defined - 1, 0), 0] < self.low)
            while self.after_defined < self.defined.shape[0] and self.defined[self.after_defined, 0] < self.high:
                self.first_defined += self.defined[self.after_defined, 0] < self.low
                self.after_defined += 1
        self.names.restart(min(KEYS * (self.after - self.first) // 2 + 1, 4096))
        self.totals[:], self.total = 0, 0
        for i in range(self.first, self.after):
            self.tally(i)
        for i in range(self.first_defined, self.after_defined):
            self.define(&self.defined[i, 0])
        return 0

    cdef void describe(self, Py_ssize_t first, Py_ssize_t after) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(first, after):
            self.spell(i)
            self.surround(i, self.low, self.high)
            self.agree(i)
            self.scale(i)
        for i in range(self.first_defined, self.after_defined):
            if self.spans[first, 0] < self.defined[i, 3] and self.defined[i, 2] - LONGEST_LEAD <= self.spans[after - 1, 0]:
                self.mark_long_form(&self.defined[i, 0], first, after)
        for i in range(first, after):
            self.read_definitions(i)
        self.compare(first, after)

    cdef inline void scale(self, Py_ssize_t i) noexcept nogil:
        cdef float *row = self.row(i) + <int> COLUMNS
        cdef Py_ssize_t k, count = self.posteriors.shape[1] + 1
        for k in range(count):
            row[k] = self.posteriors[i, k - 1] if k else self.p[i]
            row[count + k] = odds(row[k])
        row[2 * count + self.spans[i, 2]] = 1

    cdef inline bint is_cited(self, Py_ssize_t t, Py_ssize_t high) noexcept nogil:
        """Whether token t is a name in `X et al`, `X, 1999` or `X and Y, 1999`."""
        if not self.traits(t) & SURNAME or t + 2 >= high:
            return False
        if self.traits(t + 1) & ET:
            return self.traits(t + 2) & AL != 0
        if self.traits(t + 1) & LISTS and self.traits(t + 2) & SURNAME and t + 4 < high:
            t += 2
        # A quantity or a time may follow a gene, but a year ends the citation.
        return (
            self.traits(t + 1) & LISTS and self.traits(t + 2) & YEAR
            and (t + 3 == high or self.facts[self.types[t + 3], COUNTS] & 0xFFFF == 0)
        )

    cdef inline bint is_panel(self, Py_ssize_t first, Py_ssize_t after, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
        """Whether the span opens with a figure's panel label, `(B)` or `(A–C)`, or is a range of panels in brackets."""
        cdef Py_ssize_t opening = first if self.traits(first) & OPENS else first - 1, t = opening + 1
        if opening < low or not self.traits(opening) & OPENS:
            return False
        while t + 1 < min(high, opening + 12) and <uint32_t> self.facts[self.types[t], COUNTS] == ONE_CAPITAL:
            if self.traits(t + 1) & CLOSES:
                return opening == first or t > opening + 1
            if not self.traits(t + 1) & (HYPHEN | LISTS):
                break
            t += 2
        return False

    cdef inline bint is_figure(self, Py_ssize_t first, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
        """Whether the span opens with either part of `Fig. 2A` or `Figure S3`."""
        cdef Py_ssize_t word, number
        for word in range(max(low, first - 2), min(first + 1, high - 1)):
            if self.traits(word) & FIGURE:
                number = word + 1 + (self.traits(word + 1) & STOP != 0)
                if first <= number and (number > word + 1 and word == first or number < high and self.traits(number) & DIGIT):
                    return True
        return False

    cdef inline int32_t number(self, uint64_t key) except -1 nogil:
        cdef Py_ssize_t known = self.names.count
        cdef int32_t number = insert(self.names, key).number
        memset(self.tallies + known + 1, 0, sizeof(Tally))  # of the next new name, which may be this one
        memset(self.definitions + known + 1, 0, sizeof(Definition))
        return number

    cdef inline uint64_t traits(self, Py_ssize_t token) noexcept nogil:
        return self.facts[self.types[token], TRAITS]

    cdef inline bint is_word(self, Py_ssize_t token) noexcept nogil:
        return self.facts[self.types[token], COUNTS] & 0xFFFF != 0

    cdef inline uint64_t name(self, Py_ssize_t first, Py_ssize_t after) noexcept nogil:
        cdef uint64_t value = 0
        cdef Py_ssize_t t
        for t in range(first, after):
            value = value * self.facts[self.types[t], POWER] + self.facts[self.types[t], HASH]
        return value

    cdef inline int entry(self, uint64_t name) noexcept nogil:
        cdef int64_t row = find_key(&self.lexicon, key_of(name))
        return self.entries[row] if row >= 0 else 0

    cdef inline float mean_cover(self, Py_ssize_t first, Py_ssize_t after) noexcept nogil:
        cdef float total = 0
        cdef Py_ssize_t t
        for t in range(first, after):
            total += self.cover[t]
        return total / (after - first)

    cdef int tally(self, Py_ssize_t i) except -1 nogil:
        cdef Py_ssize_t first = self.spans[i, 0], after = self.spans[i, 1], kind = 8 + self.spans[i, 2], t
        cdef const uint64_t *head = &self.facts[self.types[first], 0]
        cdef uint64_t counts = 0, key = key_of(self.name(first, after))
        cdef float least = 1
        for t in range(first, after):
            counts, least = counts + self.facts[self.types[t], COUNTS], min(least, self.cover[t])
        cdef int k, case = case_of(counts, head[COUNTS])
        if after - first > 1:
            __builtin_prefetch(self.lexicon.directory + (key >> self.lexicon.shift))
        self.own[i, 0], self.own[i, 1] = self.number(key), self.number(absorb(key, kind))
        self.own[i, 2], self.own[i, 3] = self.number(absorb(absorb(key, kind), 1 + (case if case > 1 else 0))), -1
        if head[CORE]:
            self.own[i, 3], self.own[i, 4] = self.number(key_of(head[CORE])), self.number(absorb(key_of(head[CORE]), kind))
        for k in range(KEYS if head[CORE] else 3):
            count_in(&self.tallies[self.own[i, k]], self.p[i], least, first)
        self.total += self.p[i]
        self.totals[self.spans[i, 2]] += self.p[i]
        return 0

    cdef void spell(self, Py_ssize_t i) noexcept nogil:
        cdef float *row = self.row(i)
        cdef Py_ssize_t first = self.spans[i, 0], after = self.spans[i, 1], t
        cdef uint64_t counts = 0, traits = 0
        cdef const uint64_t *head = &self.facts[self.types[first], 0]
        cdef int depth = 0, entry = head[3] & 0xFFFF if after - first == 1 else self.entry(self.name(first, after)), case, k
        cdef float least = 1
        cdef bint closed_early = False
        for t in range(first, after):
            counts += self.facts[self.types[t], COUNTS]
            traits |= self.traits(t)
            depth += (self.traits(t) & OPENS != 0) - (self.traits(t) & CLOSES != 0)
            closed_early |= depth < 0
            least, row[MOST_COVER] = min(least, self.cover[t]), max(row[MOST_COVER], self.cover[t])
        case = case_of(counts, head[COUNTS])
        row[ONE_TOKEN], row[TOKENS] = after - first == 1, min(after - first, 10) / <float> 10
        row[SHORT], row[VERY_SHORT] = counts & 0xFFFF <= 3, counts & 0xFFFF <= 2
        row[HAS_DIGIT], row[IS_PLURAL] = traits & DIGIT != 0, self.traits(after - 1) & PLURAL != 0
        row[UNPAIRED_BRACKET], row[RUN_OF_BASES] = closed_early or depth != 0, traits & BASES != 0
        row[HAS_BRACKET], row[HAS_LIST] = traits & OPENS != 0, traits & LISTS != 0
        row[CASE + case], row[LISTED], row[SAME_CASE], row[LEAST_COVER] = 1, entry != 0, entry >> case & 1, least
        for k in range(12):
            row[SOURCES + k] = entry >> (4 + k) & 1

    cdef void surround(self, Py_ssize_t i, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
        cdef float *row = self.row(i)
        cdef Py_ssize_t first = self.spans[i, 0], after = self.spans[i, 1], t = first - 1
        cdef uint64_t left = self.traits(first - 1) if first > low else 0, right = self.traits(after) if after < high else 0
        row[CITED_AUTHOR], row[PANEL_LABEL] = self.is_cited(after - 1, high), self.is_panel(first, after, low, high)
        row[FIGURE_REFERENCE] = self.is_figure(first, low, high)
        row[GLUED_BEFORE] = first > low and self.offsets[first - 1, 1] == self.offsets[first, 0] and self.is_word(first - 1)
        row[GLUED_AFTER] = after < high and self.offsets[after - 1, 1] == self.offsets[after, 0] and self.is_word(after)
        row[HYPHEN_BEFORE], row[HYPHEN_AFTER] = left & HYPHEN != 0, right & HYPHEN != 0
        row[BRACKETED], row[BRACKET_AFTER] = left & OPENS != 0 and right & CLOSES != 0, right & OPENS != 0
        row[COVER_BEFORE] = self.cover[first - 1] if first > low else 0
        row[COVER_AFTER] = self.cover[after] if after < high else 0
        while t >= max(low, first - 3) and self.traits(t) & (LISTS | CLOSES):
            t -= 1
        if low <= t < first - 1:
            row[LISTED_AFTER_ONE] = 2 * self.cover[t] - 1
        t = after
        while t < min(high, after + 3) and self.traits(t) & LISTS:
            t += 1
        if after < t < high:
            row[LISTED_BEFORE_ONE] = 2 * self.cover[t] - 1

    cdef void agree(self, Py_ssize_t i) noexcept nogil:
        cdef float *row = self.row(i)
        cdef Tally *name = &self.tallies[self.own[i, 0]]
        cdef Tally *typed = &self.tallies[self.own[i, 1]]
        cdef Tally *cased = &self.tallies[self.own[i, 2]]
        cdef Tally *kin
        cdef float p = self.p[i], others = name.count - 1
        # Where the name is only part of a longer one, that counts neither for it nor against it.
        row[AGREED] = min(1, typed.total / max(name.count - max(name.cover - name.total, 0), <float> 0.5))
        row[AGREED_ODDS] = odds(row[AGREED])
        if others > 0:
            row[REPEATED], row[REPEATS] = 1, others / (others + 3)
            row[MEAN_ELSEWHERE] = min(1, (typed.total - p) / others)
            row[BEST_ELSEWHERE] = typed.second if p == typed.best else typed.best
            row[COVER_ELSEWHERE] = (name.cover - row[LEAST_COVER]) / others
        row[OTHER_ELSEWHERE] = (name.total - typed.total) / name.count
        if cased.count > 1:
            row[CASE_REPEATED], row[CASE_MEAN] = 1, min(1, (cased.total - p) / (cased.count - 1))
        if self.own[i, 3] >= 0:
            kin = &self.tallies[self.own[i, 3]]
            row[KIN_BEST] = kin.second if p == kin.best else kin.best
            if kin.count > name.count:
                row[HAS_KIN] = 1
                row[KIN_MEAN] = max(0, min(1, (kin.cover - name.cover) / (kin.count - name.count)))
                row[TYPED_KIN] = max(0, min(1, (self.tallies[self.own[i, 4]].total - typed.total) / (kin.count - name.count)))

    cdef inline float short_agreed(self, const int32_t *tokens, const Tally *uses) noexcept nogil:
        return uses.cover / uses.count if uses.count else self.mean_cover(tokens[0], tokens[1])

    cdef int define(self, const int32_t *tokens) except -1 nogil:
        cdef uint64_t short_name = self.name(tokens[0], tokens[1]), long_name = self.name(tokens[2], tokens[3])
        cdef Py_ssize_t slot = self.number(key_of(short_name)), typed, i
        cdef Definition *short = &self.definitions[slot]
        cdef Definition *long = &self.definitions[self.number(key_of(long_name))]
        short.is_short, short.exact, short.ending, short.listed = 1, 0, 0, self.entry(long_name) != 0
        short.last_cover, short.mean_cover = self.cover[tokens[3] - 1], self.mean_cover(tokens[2], tokens[3])
        long.is_long, long.short_listed = 1, self.entry(short_name) != 0
        long.short_agreed = self.short_agreed(tokens, &self.tallies[slot])
        i = first_from(&self.spans[0, 0], 3, self.first, self.after, tokens[2] - LONGEST_LEAD)
        for i in range(i, first_from(&self.spans[0, 0], 3, i, self.after, tokens[3])):
            if self.spans[i, 1] == tokens[3]:
                short.ending += self.p[i]
                short.exact += self.p[i] * (self.spans[i, 0] == tokens[2])
                if typed := slot_of(self.names, absorb(key_of(short_name), 8 + self.spans[i, 2])).number:
                    self.definitions[typed].ending = min(1, self.definitions[typed].ending + self.p[i])
        return 0

    cdef void mark_long_form(self, const int32_t *tokens, Py_ssize_t first, Py_ssize_t after) noexcept nogil:
        cdef uint64_t short = key_of(self.name(tokens[0], tokens[1]))
        cdef const Tally *uses = &self.tallies[slot_of(self.names, short).number]
        cdef Py_ssize_t typed, i = first_from(&self.spans[0, 0], 3, first, after, tokens[2] - LONGEST_LEAD)
        for i in range(i, first_from(&self.spans[0, 0], 3, i, after, tokens[3])):
            if tokens[2] < self.spans[i, 1] <= tokens[3]:
                self.row(i)[SHORT_AGREED] = self.short_agreed(tokens, uses)
                self.row(i)[<int> ENDS_LONG_FORM if self.spans[i, 1] == tokens[3] else <int> INSIDE_LONG_FORM] = 1
                typed = slot_of(self.names, absorb(short, 8 + self.spans[i, 2])).number
                if typed and self.spans[i, 1] == tokens[3]:
                    self.row(i)[TYPED_SHORT] = self.tallies[typed].total / uses.count

    cdef void read_definitions(self, Py_ssize_t i) noexcept nogil:
        cdef float *row = self.row(i)
        cdef Definition *known = &self.definitions[self.own[i, 0]]
        cdef Py_ssize_t t
        row[IS_SHORT_FORM], row[LONG_EXACT], row[LONG_ENDING] = known.is_short, known.exact, known.ending
        row[LONG_LAST_COVER], row[LONG_MEAN_COVER], row[LONG_LISTED] = known.last_cover, known.mean_cover, known.listed
        row[TYPED_LONG] = self.definitions[self.own[i, 1]].ending
        if known.is_short and row[CASE + 2] and not known.listed:  # capitals, for words that are no name at all
            row[DEFINED_OTHERWISE] = max(known.last_cover, known.mean_cover) < 0.12
        if known.is_long:
            row[IS_LONG_FORM], row[SHORT_AGREED], row[SHORT_LISTED] = 1, known.short_agreed, known.short_listed
        if self.spans[i, 1] - self.spans[i, 0] > 1:
            for t in range(self.spans[i, 0], self.spans[i, 1]):
                known = &self.definitions[slot_of(self.names, key_of(self.facts[self.types[t], HASH])).number]
                if known.is_short:
                    row[HOLDS_SHORT_FORM], row[HELD_LONG_COVER] = 1, known.last_cover

    cdef void compare(self, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
        cdef Py_ssize_t i, j, column, tokens = self.high - self.low
        for i in range(low, high):
            for j in range(i + 1, high):
                if self.spans[j, 0] < self.spans[i, 1]:
                    self.rival(i, j)
                    self.rival(j, i)
                elif self.spans[j, 0] < self.spans[i, 1] + NEARBY_TOKENS:
                    self.row(i)[NEARBY] += self.p[j]
                    self.row(j)[NEARBY] += self.p[i]
                    if self.spans[i, 2] == self.spans[j, 2]:
                        column = TYPED_NEIGHBOUR if self.spans[j, 0] <= self.spans[i, 1] + 2 else TYPED_NEARBY
                        self.row(i)[column] += self.p[j]
                        self.row(j)[column] += self.p[i]
                else:
                    break
        for i in range(low, high):
            self.row(i)[NEARBY] /= self.row(i)[NEARBY] + 2
            self.row(i)[DENSITY] = self.total / (self.total + <float> 0.05 * tokens)
            self.row(i)[TYPED_NEARBY] /= self.row(i)[TYPED_NEARBY] + 2
            self.row(i)[TYPED_DENSITY] = self.totals[self.spans[i, 2]] / (self.totals[self.spans[i, 2]] + <float> 0.02 * tokens)

    cdef inline void rival(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        cdef float *row = self.row(i)
        cdef int left = self.spans[i, 0] - self.spans[j, 0], right = self.spans[j, 1] - self.spans[i, 1]
        cdef float p = self.p[j], agreed = self.row(j)[BEST_ELSEWHERE], listed = self.row(j)[LISTED]
        row[BEST_RIVAL] = max(row[BEST_RIVAL], p)
        if self.spans[i, 2] != self.spans[j, 2]:
            row[OTHER_RIVAL] = max(row[OTHER_RIVAL], p)
        if left == 0 and right == 0:
            row[OTHER_TYPE] += p
        elif left >= 0 and right >= 0:
            row[LONGER_RIGHT if left == 0 else LONGER_LEFT if right == 0 else AROUND] += p
            row[LONGER_AGREED], row[LONGER_LISTED] = max(row[LONGER_AGREED], agreed), max(row[LONGER_LISTED], listed * p)
        elif left <= 0 and right <= 0:
            if left == 0 or right == 0:
                row[SHORTER_RIGHT if left == 0 else SHORTER_LEFT] += p
            row[SHORTER_AGREED] = max(row[SHORTER_AGREED], agreed)
            row[SHORTER_LISTED] = max(row[SHORTER_LISTED], listed * p)
