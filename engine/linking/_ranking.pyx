"""Choosing a meaning, or none, for each distinct name of a document."""

cimport cython
from libc.math cimport rint

import numpy as np

from genepipe.core.text.characters cimport view
from genepipe.linking._choices cimport *
from genepipe.linking._organisms cimport Organisms

cpdef enum NameFeature:  # the first are the name's `Note`s
    IS = 9
    TWO_LETTERS, THREE_LETTERS, ONE_WORD, MANY_WORDS, IN_LOWER, IN_CAPITALS, PLURAL, HAS_SIBLINGS, UNKNOWN, AMBIGUOUS
    SHARE_OTHER_TYPE, SHARE_OTHER_DEFINITION, IS_DEFINED, IS_UNTAGGED

cpdef enum MatchFeature:  # the first are the `Kind`s of entry, and the next the `Way`s
    SAME_CASE = 20
    OFFICIAL, SAME_SPELLING, SAFE, SOLE, SAFE_SYMBOL, SAFE_PHRASE, ONLY_MEMBER, SHARED_WORDS, LOST, SECOND_BEST, SPARE
    SHARE_ANNOTATED, SHARE_MODEL_LABELLED, SHARE_DEFINED, SHARE_CONFIRMED
    NO_HEAD, NO_TAIL, NO_MIDDLE, NO_NUMBER, SPLIT_WORD, NO_CODE, SAFE_LONG, SAFE_MEMBER

cpdef enum GroupFeature:  # the first are its `Trait`s
    NAMED_AGAIN = 5
    MAYBE_NAMED_AGAIN, KIN_NAMED, BOTH_FORMS, LONG_WORDS, OUTSHONE, LOG_FIT, FIT, FITS_BESIDE

cdef enum:
    SHORT_FORM = 4  # characters
    NAME_FEATURES = 24
    MATCH_FEATURES = 44
    # The parts of a row. The option "none" has the first two, and the others the rest.
    OF_NONE = 0
    OF_NONE_SHORT = NAME_FEATURES
    OF_NAME = 2 * NAME_FEATURES
    OF_MATCH = 3 * NAME_FEATURES
    OF_SHORT_MATCH = OF_MATCH + MATCH_FEATURES
    OF_GROUP = OF_SHORT_MATCH + MATCH_FEATURES

cdef enum:  # how a name speaks for a group
    SURE, LIKELY, RELATED

cdef struct Definition:
    const Reading *short
    const Reading *long
    bint is_tagged


cdef inline int count_bits(uint64_t bits) noexcept nogil:
    """The builtin is a library call on baseline x86-64."""
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56


cdef inline float overlap(uint64_t words, uint64_t signature) noexcept nogil:
    """The share of `words` in a group's names, beyond what chance gives."""
    return count_bits(words & signature) / (count_bits(words) + 0.5) - count_bits(signature) / 64.0 if words else 0


cdef float COUNTS[64]
COUNTS[:] = np.expm1(np.arange(64) / 8).tolist()


cdef inline float share(const Reading *name, int part, int whole) noexcept nogil:
    return COUNTS[name.notes[part]] / (COUNTS[name.notes[part]] + COUNTS[name.notes[whole]] + 1)


cdef void describe_name(float *row, const Name *name) noexcept nogil:
    cdef const Reading *own = name.reading
    cdef float defined = COUNTS[own.notes[<int> OTHER_DEFINITION]] + 1
    cdef int k
    for k in range(IS):
        row[k] = own.notes[k] / 16.0
    for k in range(own.safe_count):
        defined += COUNTS[candidates_of(own)[k].counts[<int> DEFINED - <int> ANNOTATED]]
    row[<int> IS], row[<int> TWO_LETTERS], row[<int> THREE_LETTERS] = 1, own.size <= 2, own.size == 3
    row[<int> ONE_WORD], row[<int> MANY_WORDS] = own.words == 1, own.words > 3
    row[<int> IN_LOWER], row[<int> IN_CAPITALS] = own.style == LOWER, own.style == UPPER
    row[<int> PLURAL], row[<int> HAS_SIBLINGS] = own.plural, own.has_siblings
    row[<int> UNKNOWN], row[<int> AMBIGUOUS] = own.safe_count == 0, name.meanings > 1
    row[<int> SHARE_OTHER_TYPE] = 2 * share(own, OTHER_TYPE, USED)
    row[<int> SHARE_OTHER_DEFINITION] = 2 * COUNTS[own.notes[<int> OTHER_DEFINITION]] / defined
    row[<int> IS_DEFINED], row[<int> IS_UNTAGGED] = name.short >= 0, not name.is_tagged


cdef void describe_match(float *row, const Candidate *own, const Name *whose) noexcept nogil:
    cdef const Reading *name = whose.reading
    cdef bint safe = own.ways & SAFE_WAYS != 0
    cdef float total
    cdef int k, kind
    for kind in range(ANNOTATED):
        row[kind] = own.kinds >> kind & 1
    for kind in range(4):
        if own.counts[kind]:
            total = 0.5 + COUNTS[name.notes[<int> (UNLINKED if kind < 2 else OTHER_DEFINITION if kind < 3 else USED)]]
            for k in range(name.count if kind < 3 else 0):
                total += COUNTS[candidates_of(name)[k].counts[kind]]
            row[<int> ANNOTATED + kind] = own.counts[kind] / 16.0
            row[<int> SHARE_ANNOTATED + kind] = 2 * min(COUNTS[own.counts[kind]] / total, 1) if safe else 0
    for k in range(WAYS):
        row[<int> NOTE + k] = own.ways >> k & 1
    row[<int> SAME_CASE], row[<int> OFFICIAL] = own.same_case != 0, own.official != 0
    row[<int> SAME_SPELLING], row[<int> SAFE], row[<int> SOLE] = own.same_spelling, safe, safe and whose.meanings == 1
    row[<int> SAFE_SYMBOL] = safe and own.kinds >> SYMBOL & 1
    row[<int> SAFE_PHRASE] = safe and name.size > 3 and name.words > 1
    row[<int> SAFE_LONG] = safe and own.kinds & (1 << <int> RARE_WORD) - 1 and min(name.size, 30) / 20.0 * (name.size > 10)
    row[<int> SAFE_MEMBER] = row[<int> SAFE_LONG] * name.ends_in_code
    row[<int> ONLY_MEMBER] = own.ways >> NUMBERED & 1 and not name.has_siblings
    row[<int> SHARED_WORDS] = 0 if safe else 2 * overlap(name.signature, own.signature)
    if own.ways >> IN_PART & 1:
        row[<int> LOST], row[<int> SECOND_BEST], row[<int> SPARE] = 2 - own.coverage / 50.0, own.rank, own.spare / 2
        for k in range(6):
            row[<int> NO_HEAD + k] = own.cuts >> k & 1


cdef inline const Candidate *among(const Reading *name, uint32_t group) noexcept nogil:
    cdef int k
    for k in range(name.count if name else 0):
        if candidates_of(name)[k].group == group:
            return candidates_of(name) + k
    return NULL


cdef inline uint64_t stem_of(const Candidate *candidate) noexcept nogil:
    return candidate.traits[<int> STEM] << 8 | candidate.traits[<int> STEM_MORE]


cdef inline uint64_t hash_of(str name) noexcept:
    return hash_range(view(name), 0, len(name))


@cython.final
cdef class Ranking:
    """The work on one batch. `organisms` is for genes alone."""

    cdef const float[:, ::1] weights
    cdef Organisms organisms
    cdef bint initials
    cdef float least_related
    cdef list trace
    cdef Numbering numbers, witnesses
    cdef Name *names
    cdef Py_ssize_t count

    def __init__(self, weights, Organisms organisms, bint initials, float least_related, list trace):
        self.least_related = least_related
        self.weights, self.organisms, self.initials, self.trace = weights, organisms, initials, trace
        self.numbers, self.witnesses = Numbering(), Numbering()

    def link(self, table, const int32_t[::1] rows, abbreviations, read):
        """`rows` of the table are in text order, and `read` gives the readings of a name's parts.

        For each part: its place in `rows`, its concept or −1, the probability of that, and whether it is a family.
        """
        cdef const int32_t[:, ::1] spans = table.spans, forms = abbreviations.forms
        cdef const int32_t[::1] bounds = table.bounds, form_bounds = abbreviations.bounds
        cdef list names = table.names, texts = table.texts, parts = []
        cdef Py_ssize_t i, k, d, size = 0, documents = len(texts), most = 0
        cdef Numbering spelled = Numbering(min(rows.shape[0], 1024))  # a name's note is its first place, from 1
        cdef Slot *slot
        for i in range(rows.shape[0]):
            slot = insert(spelled, hash_of(names[rows[i]]))
            slot.note = slot.note or i + 1
            parts.append(parts[slot.note - 1] if slot.note <= i else read(names[rows[i]]))
            size += len(<tuple> parts[i])
        cdef bytearray room = bytearray(size * sizeof(Place) + 2 * forms.shape[0] * sizeof(Definition))
        cdef Place *places = <Place *> <char *> room
        cdef Definition *definitions = <Definition *> (places + size)
        cdef Py_ssize_t[:, ::1] firsts = np.zeros((documents + 1, 2), np.intp)  # each document's place and definition
        cdef Py_ssize_t placed = 0, defined = 0, at
        cdef list long_forms = []
        i = 0
        for d in range(documents):
            while i < rows.shape[0] and rows[i] < bounds[d + 1]:
                for reading in <tuple> parts[i]:
                    places[placed] = Place(<const Reading *> <char *> reading, i, spans[rows[i], 0], spans[rows[i], 1], -1, -1, -1)
                    placed += 1
                i += 1
            at = firsts[d, 0]
            for k in range(form_bounds[d], form_bounds[d + 1] if placed > at else 0):
                short = (<str> texts[d])[forms[k, 0]:forms[k, 1]]
                while at + 1 < placed and places[at].end < forms[k, 3]:
                    at += 1
                for spelling in (short, short[:len(short) - 1] if short.endswith("s") else short + "s"):
                    slot = slot_of(spelled, hash_of(spelling))
                    if not slot.note or len(own := parts[slot.note - 1]) != 1:
                        continue
                    tagged = places[at].end == forms[k, 3]
                    covers = tagged and places[at].start <= forms[k, 2]
                    long = parts[places[at].row] if covers else read((<str> texts[d])[forms[k, 2]:forms[k, 3]])
                    long_forms.append(long)
                    definitions[defined] = Definition(<const Reading *> <char *> own[0], <const Reading *> <char *> long[0], tagged)
                    defined += len(long) == 1
            firsts[d + 1, 0], firsts[d + 1, 1] = placed, defined
            most = max(most, placed - firsts[d, 0] + defined - firsts[d, 1])
        cdef uint8_t[::1] name_room = np.empty(most * sizeof(Name) + 1, np.uint8)  # only as much as is used is touched
        self.names = <Name *> &name_room[0]
        found = np.empty(size, np.int32), np.full(size, -1, np.int32), np.zeros(size, np.float32), np.zeros(size, np.uint8)
        cdef int32_t[::1] owners = found[0], concepts = found[1]
        cdef float[::1] scores = found[2]
        cdef uint8_t[::1] families = found[3]
        cdef Name *name
        with nogil:
            for d in range(documents):
                i, k = firsts[d, 0], firsts[d, 1]
                if firsts[d + 1, 0] > i:
                    self.gather(places + i, firsts[d + 1, 0] - i, i, definitions + k, firsts[d + 1, 1] - k)
                    self.decide(d, places + i, firsts[d + 1, 0] - i)
                for i in range(firsts[d, 0], firsts[d + 1, 0]):
                    name = self.names + places[i].name
                    owners[i], families[i] = places[i].row, name.is_family
                    if name.certainty:
                        concepts[i] = self.concept(name, places + i, i, &scores[i])
        return found

    cdef Py_ssize_t number_of(self, const Reading *reading, Py_ssize_t place) except -1 nogil:
        cdef Py_ssize_t number = insert(self.numbers, reading.text).number - 1
        cdef Name *name = self.names + number
        if number == self.count:
            self.count += 1
            memset(name, 0, sizeof(Name))
            name.reading, name.place, name.short, name.long, name.member_certainty = reading, place, -1, -1, -1
        return number

    cdef int gather(
        self, Place *places, Py_ssize_t count, Py_ssize_t offset, const Definition *definitions, Py_ssize_t defined
    ) except -1 nogil:
        """List the document's names, and pair short forms with long ones. The first definition holds throughout."""
        cdef Py_ssize_t i, short, long
        cdef Slot *slot
        self.count = 0
        self.numbers.restart(min(count, 256))
        for i in range(count):
            places[i].name = self.number_of(places[i].reading, offset + i)
            self.names[places[i].name].mentions += 1
            self.names[places[i].name].is_tagged = True
        for i in range(defined):
            short = slot_of(self.numbers, definitions[i].short.text).number - 1
            if short >= 0 and self.names[short].place >= 0 and self.names[short].long < 0 and self.names[short].short < 0:
                long = self.number_of(definitions[i].long, -1)
                if long != short and self.names[long].long < 0:
                    self.names[short].long = long
                    self.names[long].is_tagged |= definitions[i].is_tagged
                    if self.names[long].short < 0:
                        self.names[long].short = short
        if self.initials:
            self.witnesses.restart(self.count)
            for i in range(self.count):
                if self.names[i].reading.initialled and self.names[i].long < 0:
                    slot = insert(self.witnesses, self.names[i].reading.initialled)
                    slot.note = slot.note or i + 1
            for i in range(self.count):
                long = slot_of(self.witnesses, self.names[i].reading.tight).note - 1
                if long >= 0 and not self.names[i].reading.initialled and self.names[i].long < 0 > self.names[i].short:
                    self.names[i].long = long
        return 0

    cdef int witness(self, uint64_t key, int how, uint64_t by) except -1 nogil:
        """A key's note is its one witness, or −1 if it has several."""
        cdef Slot *slot = insert(self.witnesses, key << 2 | how)
        slot.note = <int32_t> (by & 0xFFFFFF) + 1 if slot.note in (0, <int32_t> (by & 0xFFFFFF) + 1) else -1
        return 0

    cdef inline bint has_other_witness(self, uint64_t key, int how, uint64_t own) noexcept nogil:
        return slot_of(self.witnesses, key << 2 | how).note not in (0, <int32_t> (own & 0xFFFFFF) + 1)

    cdef int decide(self, Py_ssize_t document, Place *places, Py_ssize_t count) except -1 nogil:
        cdef Name *name
        cdef Name *other
        cdef const Candidate *candidate
        cdef Slot *slot
        cdef Py_ssize_t i, options = 0
        cdef int k
        for i in range(self.count):
            options += self.names[i].reading.count
        if not options:
            return 0
        if self.organisms is not None:
            self.organisms.survey(document, places, count, self.names, self.count)
        self.witnesses.restart(min(options, 512))
        for i in range(self.count):
            name = self.names + i
            other = self.names + name.long if name.long >= 0 else name  # two forms are one witness
            for k in range(name.reading.safe_count):
                candidate = candidates_of(name.reading) + k
                name.meanings += self.organisms is None or self.organisms.fit(candidate, ~0u) > 0.05
                self.witness(candidate.group, LIKELY, other.reading.tight)
                if name.reading.safe_count == 1 or candidate.kinds >> SYMBOL & 1 or candidate.counts[0]:
                    self.witness(candidate.group, SURE, other.reading.tight)
                    self.witness(stem_of(candidate), RELATED, candidate.group)
        for i in range(self.count):
            if self.names[i].long < 0:
                self.choose(self.names + i)
        self.witnesses.restart(min(self.count, 512))
        for i in range(self.count):
            name = self.names + i
            if name.long >= 0:
                other = self.names + name.long
                name.meaning, name.certainty, name.is_family = other.meaning, other.certainty, other.is_family
                if candidate := among(name.reading, other.meaning.group):
                    name.meaning = candidate[0]
            if name.certainty and self.organisms is not None:
                slot = insert(self.witnesses, name.meaning.group)
                slot.note = slot.note or i + 1
                name.kin, other = slot.note - 1, self.names + slot.note - 1
                if other != name:
                    other.beside, other.mentions = other.beside | name.beside, other.mentions + name.mentions
                    for k in range(MOST_ORGANISMS):
                        other.near[k] = min(other.near[k] + name.near[k], 1000)
        return 0

    cdef int choose(self, Name *name) except -1 nogil:
        """A long form is judged together with its short form."""
        cdef const Name *short = self.names + name.short if name.short >= 0 else NULL
        cdef const Reading *own = name.reading
        cdef const Reading *other = short.reading if short else NULL
        cdef const Candidate *options[MOST_OPTIONS]
        cdef const Candidate *candidate
        cdef Choice choice
        cdef float *row
        cdef float related = 0
        cdef int i, k, brightest = 0
        choice.weights, choice.width, choice.count = &self.weights[0, 0], self.weights.shape[0] - 1, 0
        row = add_option(&choice, -1)
        for k in range(own.count + (other.count if short else 0)):
            candidate = candidates_of(own) + k if k < own.count else candidates_of(other) + k - own.count
            if k < own.count or not among(own, candidate.group):
                if not self.is_barred(name if k < own.count else short, candidate):
                    options[choice.count] = candidate
                    add_option(&choice, candidate.group)
                    brightest = max(brightest, <int> candidate.traits[<int> IN_TEXT])
        if choice.count == 1:
            return 0
        describe_name(row + OF_NONE, name)
        if short:
            describe_name(row + OF_NONE_SHORT, short)
        for k in range(1, choice.count):
            row = choice.features + k * choice.width
            memcpy(row + OF_NAME, choice.features + OF_NONE, NAME_FEATURES * sizeof(float))
            if candidate := among(own, options[k].group):
                describe_match(row + OF_MATCH, candidate, name)
            if candidate := among(other, options[k].group):
                describe_match(row + OF_SHORT_MATCH, candidate, short)
                row[OF_GROUP + <int> BOTH_FORMS] = candidate != options[k]
                row[OF_GROUP + <int> LONG_WORDS] = 2 * overlap(own.signature, candidate.signature)
            self.describe_group(row + OF_GROUP, options[k], name, short)
            row[OF_GROUP + <int> OUTSHONE] = (brightest - options[k].traits[<int> IN_TEXT]) / 32.0
        weigh(&choice)
        if self.trace is not None:
            with gil:
                record(self.trace, "meaning", name.place if name.place >= 0 else short.place, &choice)
        k = likeliest(&choice)
        for i in range(1, choice.count if k >= 0 else 0):
            if i == k or self.organisms is not None and stem_of(options[i]) == stem_of(options[k]):
                related += choice.probability[i]
        if k >= 0 and related >= self.least_related:
            name.meaning, name.certainty = options[k][0], choice.probability[k]
            name.is_family = is_family(own, name.meaning.group) or other != NULL and is_family(other, name.meaning.group)
        return 0

    cdef bint is_barred(self, const Name *place, const Candidate *candidate) noexcept nogil:
        """A reagent is never a gene with that alias, and a virus's protein is never its host's.

        An organism's acronym counts only if its long form agrees, and then it is not asked about here.
        """
        cdef const Reading *name = place.reading
        if place.short < 0 > place.long and is_stray(name, candidate, self.organisms is None):
            return True
        if self.organisms is None:
            if place.short >= 0 and self.names[place.short].reading.notes[<int> NEVER]:
                return True
            if self.initials and candidate.cuts & (CUT_WORD | CUT_CODE) and candidate.coverage < 70:  # human CMV
                return True
            return name.notes[<int> NEVER] != 0 or self.initials and place.long >= 0 and name.words == 1
        cdef bint is_hosts = candidate.official and candidate.traits[<int> CITED] > WELL_CITED
        if candidate.ways & SAFE_WAYS and candidate.kinds >> <int> FULL_NAME & 3 and name.size > 16:
            is_hosts = True
        if place.beside & self.organisms.viruses and not is_hosts:  # as the poliovirus receptor is
            return True
        if name.notes[<int> VIRAL] and (self.organisms.has_virus or not candidate.official):
            return self.organisms.has_virus or name.notes[<int> VIRAL] > 8
        return name.notes[<int> NEVER] and not (candidate.kinds >> SYMBOL & 1 and candidate.same_spelling and self.organisms.fit(candidate, ~0u) > 0.5)

    cdef void describe_group(self, float *row, const Candidate *own, const Name *name, const Name *short) noexcept nogil:
        cdef int k
        for k in range(MAJOR):
            row[k] = own.traits[k] / 48.0
        row[<int> MAJOR] = own.traits[<int> MAJOR]
        row[<int> NAMED_AGAIN] = self.has_other_witness(own.group, SURE, name.reading.tight)
        row[<int> MAYBE_NAMED_AGAIN] = self.has_other_witness(own.group, LIKELY, name.reading.tight)
        if self.organisms is not None:
            row[<int> KIN_NAMED] = self.has_other_witness(stem_of(own), RELATED, own.group)
            row[<int> FIT] = self.organisms.fit(own, ~0u)
            row[<int> LOG_FIT] = logf(row[<int> FIT] + 0.002) / 2
            row[<int> FITS_BESIDE] = self.organisms.fit(own, name.beside | (short.beside if short else 0)) > 0

    cdef int32_t concept(self, Name *name, const Place *at, Py_ssize_t place, float *score) except -2 nogil:
        cdef int32_t concept = name.meaning.first
        score[0] = 1
        if self.organisms is not None:
            if at.beside >= 0 or at.nearby >= 0:
                concept = self.organisms.member(name, self.names + name.kin, at, place, score)
            else:
                if name.member_certainty < 0 or self.trace is not None:
                    name.concept = self.organisms.member(name, self.names + name.kin, at, place, &name.member_certainty)
                concept, score[0] = name.concept, name.member_certainty
        score[0] *= name.certainty
        return concept


cdef inline bint is_stray(const Reading *name, const Candidate *meaning, bint by_definitions) noexcept nogil:
    """Whether an abbreviation that the document does not define is too seldom used in this meaning.

    No network learns this, since annotated abstracts define their abbreviations and hold no false mentions.
    """
    cdef bint is_listed = meaning.kinds & (1 << <int> RARE_WORD) - 1
    cdef float uses = COUNTS[meaning.counts[0]] + COUNTS[meaning.counts[2]] + (COUNTS[meaning.counts[1]] + COUNTS[meaning.counts[3]]) / 2
    if name.size > SHORT_FORM or name.style == CAPITALISED and name.size > 3:
        return False
    if by_definitions and name.size <= 3 and name.style == UPPER and name.notes[<int> USED] and uses < 2:
        return True
    return uses < 2 and not is_listed or by_definitions and uses + is_listed < COUNTS[name.notes[<int> OTHER_DEFINITION]]


cdef inline bint is_family(const Reading *name, uint32_t group) noexcept nogil:
    """Whether the name is a family's, and not the member's own symbol or full name too."""
    cdef const Candidate *meaning = among(name, group)
    if meaning and meaning.ways & SAFE_WAYS and meaning.kinds & (1 << SYMBOL | 1 << FULL_NAME) and meaning.official:
        return False
    cdef int as_member = meaning.counts[0] if meaning else 0
    cdef bint numbered = meaning and meaning.ways >> NUMBERED & 1
    return name.notes[<int> LISTED_FAMILY] or name.notes[<int> ANNOTATED_FAMILY] > as_member or name.has_siblings and (numbered or name.words == 1)


def accepted(parts, const int32_t[::1] rows, double threshold, int digits):
    """Of the parts that `link` gave, those whose rounded score reaches the threshold, gathered by mention.

    Returns the mentions' rows, each one's place in a list of meanings, that list, and the least score of each.
    A meaning is twice a concept, plus 1 for a family; or a tuple of those.
    """
    cdef const int32_t[::1] owners = parts[0], concepts = parts[1]
    cdef const float[::1] scores = parts[2]
    cdef const uint8_t[::1] families = parts[3]
    cdef int32_t[:, ::1] out = np.empty((2, owners.shape[0]), np.int32)
    cdef double[::1] least = np.empty(owners.shape[0])
    cdef Numbering numbering = Numbering(min(owners.shape[0], 1024))
    cdef Py_ssize_t i, count = 0
    cdef double score, scale = 10.0 ** digits
    cdef list meanings = []
    cdef Slot *slot
    for i in range(owners.shape[0]):
        score = rint(scores[i] * scale) / scale
        if concepts[i] < 0 or not score >= threshold:
            continue
        if count and out[0, count - 1] == rows[owners[i]]:
            earlier = meanings[out[1, count - 1]]
            out[1, count - 1], least[count - 1] = len(meanings), min(least[count - 1], score)
            meanings.append((*(earlier if type(earlier) is tuple else [earlier]), 2 * concepts[i] + families[i]))
            continue
        slot = insert(numbering, 2 * concepts[i] + families[i])
        if not slot.note:
            meanings.append(2 * concepts[i] + families[i])
            slot.note = len(meanings)
        out[0, count], out[1, count], least[count] = rows[owners[i]], slot.note - 1, score
        count += 1
    return out.base[0, :count], out.base[1, :count], meanings, least.base[:count]
