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

cdef struct Own:  # of a span
    int32_t names[KEYS]  # the numbers of its name, typed name, cased name, core and typed core
    uint16_t entry       # in the lexicon
    uint8_t ends_long_form, inside_long_form
    float short_agreed, typed_short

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
    """For a table that counts tokens. `defined` is from `abbreviation_tokens`.

    A span is `wanted` if its type is `shown`, or if it is linked to such a span by overlaps, and so competes with it.
    A document's names are tallied first. Its rows can then be made a few at a time, however long it is.
    """

    cdef const int32_t[:, ::1] spans, offsets, defined
    cdef const float[:, ::1] posteriors
    cdef const float[::1] p  # their mean
    cdef const int32_t[::1] types, bounds
    cdef const uint64_t[:, ::1] facts, own_facts
    cdef const uint16_t[::1] entries
    cdef KeyTable lexicon
    cdef readonly object wanted, means
    cdef int32_t[::1] places  # of those wanted
    cdef Py_ssize_t done, width, kinds
    cdef uint8_t[::1] memory
    cdef float *cover         # for each token, the posterior of being inside any span
    cdef Own *own
    # Of the document in hand:
    cdef Py_ssize_t low, high, first, after, after_defined  # its tokens and spans, and the end of its definitions
    cdef int32_t *near        # the spans before `passed` that may still reach a later one
    cdef Py_ssize_t near_count, passed
    cdef float total          # of the posteriors
    cdef float *totals        # the same for each type
    cdef Numbering names
    cdef Tally *tallies       # for each of those
    cdef Definition *definitions

    def __init__(self, table, tokens, facts, own_facts, lexicon, defined, list shown):
        self.spans, self.posteriors, self.kinds, self.means = table.spans, table.posteriors, len(shown), table.average()
        self.types, self.offsets, self.bounds, self.p = tokens.types, tokens.spans, tokens.document_bounds, self.means
        self.facts, self.own_facts, self.defined, self.names = facts, own_facts, defined, Numbering()
        self.width = COLUMNS + 2 * (self.posteriors.shape[1] + 1) + self.kinds
        self.lexicon, self.entries = key_table(lexicon.index), lexicon.entries
        cdef Py_ssize_t i, t, count = self.spans.shape[0], most = KEYS * count + 2 * self.defined.shape[0] + 2
        cdef Py_ssize_t floats = self.types.shape[0] + self.kinds + count
        self.memory = np.empty(most * (sizeof(Tally) + sizeof(Definition)) + count * sizeof(Own) + 4 * floats, np.uint8)
        self.tallies = <Tally *> &self.memory[0]  # only what is used is touched
        self.definitions = <Definition *> (self.tallies + most)
        self.own = <Own *> (self.definitions + most)
        self.near = <int32_t *> (self.own + count)
        self.totals = <float *> (self.near + count)
        self.cover = self.totals + self.kinds
        memset(self.definitions, 0, sizeof(Definition))  # that of an absent name
        memset(self.cover, 0, self.types.shape[0] * sizeof(float))
        self.places = np.empty(count, np.int32)
        cdef Py_ssize_t listed = 0, kept = 0, reach = 0
        cdef bint is_shown = False
        for i in range(count):
            if self.spans[i, 0] >= reach:
                listed, is_shown = kept, False
            self.places[listed], listed, reach = i, listed + 1, max(reach, self.spans[i, 1])
            is_shown |= shown[self.spans[i, 2]] is True
            kept = listed if is_shown else kept
            for t in range(self.spans[i, 0], self.spans[i, 1]):
                self.cover[t] += self.p[i]
        self.wanted, self.places = self.places.base[:kept], self.places[:kept]

    def rows(self, Py_ssize_t count):
        """Of the next `count` of the wanted spans."""
        cdef float[:, ::1] out = np.zeros((min(count, self.places.shape[0] - self.done), self.width), np.float32)
        cdef Py_ssize_t k, i
        cdef float *row
        with nogil:
            for k in range(out.shape[0]):
                i, row = self.places[self.done], &out[k, 0]
                if i >= self.after:
                    self.survey(i)
                self.spell(i, row)
                self.surround(i, row)
                self.agree(i, row)
                self.read_definitions(i, row)
                self.compare(i, row)
                self.scale(i, row + <int> COLUMNS)
                self.done += 1
        return out.base

    cdef int survey(self, Py_ssize_t span) except -1 nogil:
        """Take the span's document in hand."""
        cdef Py_ssize_t i, k, d = first_from(&self.bounds[0], 1, 0, self.bounds.shape[0] - 1, self.spans[span, 0] + 1)
        self.low, self.high = self.bounds[d - 1], self.bounds[d]
        self.first, self.after = first_from(&self.spans[0, 0], 3, self.after, span, self.low), span + 1
        while self.after < self.spans.shape[0] and self.spans[self.after, 0] < self.high:
            self.after += 1
        self.names.restart(min(KEYS * (self.after - self.first) // 2 + 1, 4096))
        self.total, self.near_count, self.passed = 0, 0, self.first
        memset(self.totals, 0, self.kinds * sizeof(float))
        memset(self.own + self.first, 0, (self.after - self.first) * sizeof(Own))
        for i in range(self.first, self.after):
            self.tally(i)
        while self.after_defined < self.defined.shape[0] and self.defined[self.after_defined, 0] < self.high:
            if self.defined[self.after_defined, 0] >= self.low:
                self.define(&self.defined[self.after_defined, 0])
            self.after_defined += 1
        for k in range(self.done, self.places.shape[0]):
            if (i := self.places[k]) >= self.after:
                break
            if self.spans[i, 1] - self.spans[i, 0] > 1:
                self.own[i].entry = self.entry(self.name(self.spans[i, 0], self.spans[i, 1]))
        return 0

    cdef inline void scale(self, Py_ssize_t i, float *row) noexcept nogil:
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
        return self.own_facts[self.types[token], TRAITS]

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
        cdef uint64_t counts = 0, key = key_of(self.name(first, after)), core = self.own_facts[self.types[first], CORE]
        cdef int32_t *names = self.own[i].names
        cdef float least = 1
        for t in range(first, after):
            counts, least = counts + self.facts[self.types[t], COUNTS], min(least, self.cover[t])
        cdef int k, case = case_of(counts, head[COUNTS])
        if after - first > 1:
            __builtin_prefetch(self.lexicon.directory + (key >> self.lexicon.shift))
        names[0], names[1] = self.number(key), self.number(absorb(key, kind))
        names[2], self.own[i].entry = self.number(absorb(absorb(key, kind), 1 + (case if case > 1 else 0))), head[OWN]
        if core:
            names[3], names[4] = self.number(key_of(core)), self.number(absorb(key_of(core), kind))
        for k in range(KEYS if core else 3):
            count_in(&self.tallies[names[k]], self.p[i], least, first)
        self.total += self.p[i]
        self.totals[self.spans[i, 2]] += self.p[i]
        return 0

    cdef void spell(self, Py_ssize_t i, float *row) noexcept nogil:
        cdef Py_ssize_t first = self.spans[i, 0], after = self.spans[i, 1], t
        cdef uint64_t counts = 0, traits = 0
        cdef const uint64_t *head = &self.facts[self.types[first], 0]
        cdef int depth = 0, entry = self.own[i].entry, case, k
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

    cdef void surround(self, Py_ssize_t i, float *row) noexcept nogil:
        cdef Py_ssize_t first = self.spans[i, 0], after = self.spans[i, 1], t = first - 1, low = self.low, high = self.high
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

    cdef void agree(self, Py_ssize_t i, float *row) noexcept nogil:
        cdef Tally *name = &self.tallies[self.own[i].names[0]]
        cdef Tally *typed = &self.tallies[self.own[i].names[1]]
        cdef Tally *cased = &self.tallies[self.own[i].names[2]]
        cdef Tally *kin
        cdef float p = self.p[i], others = name.count - 1
        # Where the name is only part of a longer one, that counts neither for it nor against it.
        row[AGREED] = min(1, typed.total / max(name.count - max(name.cover - name.total, 0), <float> 0.5))
        row[AGREED_ODDS] = odds(row[AGREED])
        if others > 0:
            row[REPEATED], row[REPEATS] = 1, others / (others + 3)
            row[MEAN_ELSEWHERE] = min(1, (typed.total - p) / others)
            row[BEST_ELSEWHERE] = self.best_elsewhere(i)
            row[COVER_ELSEWHERE] = (name.cover - row[LEAST_COVER]) / others
        row[OTHER_ELSEWHERE] = (name.total - typed.total) / name.count
        if cased.count > 1:
            row[CASE_REPEATED], row[CASE_MEAN] = 1, min(1, (cased.total - p) / (cased.count - 1))
        if self.own[i].names[3]:
            kin = &self.tallies[self.own[i].names[3]]
            row[KIN_BEST] = kin.second if p == kin.best else kin.best
            if kin.count > name.count:
                row[HAS_KIN] = 1
                row[KIN_MEAN] = max(0, min(1, (kin.cover - name.cover) / (kin.count - name.count)))
                row[TYPED_KIN] = max(0, min(1, (self.tallies[self.own[i].names[4]].total - typed.total) / (kin.count - name.count)))

    cdef inline float best_elsewhere(self, Py_ssize_t i) noexcept nogil:
        cdef Tally *typed = &self.tallies[self.own[i].names[1]]
        return (typed.second if self.p[i] == typed.best else typed.best) * (self.tallies[self.own[i].names[0]].count > 1)

    cdef int define(self, const int32_t *tokens) except -1 nogil:
        cdef uint64_t short_name = self.name(tokens[0], tokens[1]), long_name = self.name(tokens[2], tokens[3])
        cdef Py_ssize_t slot = self.number(key_of(short_name)), typed, i
        cdef Definition *short = &self.definitions[slot]
        cdef Definition *long = &self.definitions[self.number(key_of(long_name))]
        short.is_short, short.exact, short.ending, short.listed = 1, 0, 0, self.entry(long_name) != 0
        short.last_cover, short.mean_cover = self.cover[tokens[3] - 1], self.mean_cover(tokens[2], tokens[3])
        long.is_long, long.short_listed = 1, self.entry(short_name) != 0
        cdef const Tally *uses = &self.tallies[slot]
        long.short_agreed = uses.cover / uses.count if uses.count else self.mean_cover(tokens[0], tokens[1])
        i = first_from(&self.spans[0, 0], 3, self.first, self.after, tokens[2] - LONGEST_LEAD)
        for i in range(i, first_from(&self.spans[0, 0], 3, i, self.after, tokens[3])):
            if tokens[2] < self.spans[i, 1] <= tokens[3]:
                self.own[i].short_agreed = long.short_agreed
                self.own[i].inside_long_form |= self.spans[i, 1] < tokens[3]
            if self.spans[i, 1] == tokens[3]:
                self.own[i].ends_long_form = True
                short.ending += self.p[i]
                short.exact += self.p[i] * (self.spans[i, 0] == tokens[2])
                if typed := slot_of(self.names, absorb(key_of(short_name), 8 + self.spans[i, 2])).number:
                    self.definitions[typed].ending = min(1, self.definitions[typed].ending + self.p[i])
                    self.own[i].typed_short = self.tallies[typed].total / uses.count
        return 0

    cdef void read_definitions(self, Py_ssize_t i, float *row) noexcept nogil:
        cdef Definition *known = &self.definitions[self.own[i].names[0]]
        cdef Py_ssize_t t
        row[IS_SHORT_FORM], row[LONG_EXACT], row[LONG_ENDING] = known.is_short, known.exact, known.ending
        row[LONG_LAST_COVER], row[LONG_MEAN_COVER], row[LONG_LISTED] = known.last_cover, known.mean_cover, known.listed
        row[ENDS_LONG_FORM], row[INSIDE_LONG_FORM] = self.own[i].ends_long_form, self.own[i].inside_long_form
        row[SHORT_AGREED], row[TYPED_SHORT] = self.own[i].short_agreed, self.own[i].typed_short
        row[TYPED_LONG] = self.definitions[self.own[i].names[1]].ending
        if known.is_short and row[CASE + 2] and not known.listed:  # capitals, for words that are no name at all
            row[DEFINED_OTHERWISE] = max(known.last_cover, known.mean_cover) < 0.12
        if known.is_long:
            row[IS_LONG_FORM], row[SHORT_AGREED], row[SHORT_LISTED] = 1, known.short_agreed, known.short_listed
        if self.spans[i, 1] - self.spans[i, 0] > 1:
            for t in range(self.spans[i, 0], self.spans[i, 1]):
                known = &self.definitions[slot_of(self.names, key_of(self.facts[self.types[t], HASH])).number]
                if known.is_short:
                    row[HOLDS_SHORT_FORM], row[HELD_LONG_COVER] = 1, known.last_cover

    cdef void compare(self, Py_ssize_t i, float *row) noexcept nogil:
        cdef Py_ssize_t j, k, count = 0, tokens = self.high - self.low
        for j in range(self.passed, i):
            self.near[self.near_count], self.near_count = j, self.near_count + 1
        for k in range(self.near_count):
            self.near[count] = self.near[k]
            count += self.spans[i, 0] < self.spans[self.near[k], 1] + NEARBY_TOKENS
        self.near_count, self.passed = count, i
        for k in range(count):
            self.relate(i, self.near[k], self.spans[i, 0] - self.spans[self.near[k], 1], row)
        for j in range(i + 1, self.after):
            if self.spans[j, 0] >= self.spans[i, 1] + NEARBY_TOKENS:
                break
            self.relate(i, j, self.spans[j, 0] - self.spans[i, 1], row)
        row[NEARBY] /= row[NEARBY] + 2
        row[DENSITY] = self.total / (self.total + <float> 0.05 * tokens)
        row[TYPED_NEARBY] /= row[TYPED_NEARBY] + 2
        row[TYPED_DENSITY] = self.totals[self.spans[i, 2]] / (self.totals[self.spans[i, 2]] + <float> 0.02 * tokens)

    cdef inline void relate(self, Py_ssize_t i, Py_ssize_t j, Py_ssize_t gap, float *row) noexcept nogil:
        """`gap` tokens lie between the two spans."""
        if gap < 0:
            self.rival(i, j, row)
        else:
            row[NEARBY] += self.p[j]
            row[TYPED_NEIGHBOUR if gap <= 2 else TYPED_NEARBY] += self.p[j] * (self.spans[i, 2] == self.spans[j, 2])

    cdef inline void rival(self, Py_ssize_t i, Py_ssize_t j, float *row) noexcept nogil:
        cdef int left = self.spans[i, 0] - self.spans[j, 0], right = self.spans[j, 1] - self.spans[i, 1]
        cdef float p = self.p[j], agreed = self.best_elsewhere(j), listed = self.own[j].entry != 0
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
