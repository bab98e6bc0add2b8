"""Linking a document's names by three choices: its species, each name's group of orthologues, and the member.

Nothing is kept from one document to the next, so a `Resolver` is safe in threads and its memory does not grow.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.math cimport logf
from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset, strncpy

import numpy as np

from genepipe.linking import vocabulary
from genepipe.text.normalize import normalize

cdef extern from "network.h":
    float network_score(const float *features, const float *weights)
    float exp_nonpositive(float x)
    int count_bits(uint64_t bits)

include "../text/characters.pxi"
include "names.pxi"
include "lookup.pxi"
include "choices.pxi"
include "cues.pxi"
include "features.pxi"

cpdef enum Stage:
    SPECIES_STAGE
    GROUP_STAGE
    MEMBER_STAGE

cdef enum:
    NO_GENE = -1
    UNDECIDED = -2
    EARLY = 160   # characters: about a title
    BESIDE = 2    # from a species' word to the name that it describes
    NEARBY = 120


@cython.final
cdef class Resolver:
    """The arrays of an index, which the caller has checked, and the species to choose among."""

    cdef const uint64_t[::1] entries, signatures
    cdef const uint32_t[::1] buckets, members
    cdef const uint16_t[::1] species
    cdef const uint8_t[:, ::1] traits
    cdef const float[:, :, ::1] weights
    cdef const int8_t[::1] slot_of_species  # -1 for a species that is ruled out
    cdef Table table
    cdef CueFinder finder
    cdef dict prefixes
    cdef int slots
    cdef int classes[MOST_SLOTS]
    cdef bint presume_foreign
    cdef float least_certainty, least_lead, most_foreign

    def __init__(self, arrays, slots, CueFinder finder not None, rules):
        self.entries, self.buckets, self.members = arrays["entries"], arrays["buckets"], arrays["members"]
        self.signatures, self.traits = arrays["signatures"], arrays["traits"]
        self.species, self.weights = arrays["species"], arrays["weights"]
        self.table = Table(&self.entries[0], &self.buckets[0], len(self.signatures), rules.whole_names)
        self.finder, self.slot_of_species, self.slots = finder, slots.of_species, len(slots.classes)
        self.prefixes = {int.from_bytes(text.encode(), "little"): slot for text, slot in slots.prefixes.items()}
        self.presume_foreign = slots.presume_foreign
        if self.slots > MOST_SLOTS:
            raise ValueError("too many species slots")
        for slot, category in enumerate(slots.classes):
            self.classes[slot] = category
        self.least_certainty, self.least_lead = rules.least_certainty, rules.least_lead
        self.most_foreign = rules.most_foreign

    cdef inline int slot_of(self, uint32_t gene) noexcept:
        return self.slot_of_species[self.species[gene]]


@cython.final
cdef class Reading:
    """Working memory for one thread's documents. `trace` collects each choice's options, for training."""

    cdef Resolver index
    cdef Pool names, candidates, cues, places
    cdef dict numbers, supporters, stems
    cdef list trace
    cdef Context context
    cdef Choice choice

    def __init__(self, Resolver index not None, list trace=None):
        self.index, self.trace = index, trace
        self.names, self.candidates = Pool(sizeof(Name)), Pool(sizeof(Candidate))
        self.cues, self.places = Pool(sizeof(Cue)), Pool(sizeof(Place))

    def link(self, str text not None, list spans not None, abbreviations):
        """The gene of each (start, end, name), or -1. Spans are in the order of their starts."""
        cdef Py_ssize_t i, count = len(spans)
        cdef Place *place
        self.names.count = self.candidates.count = self.cues.count = self.places.count = 0
        self.numbers = {}
        for start, end, name in spans:
            if not 0 <= start <= end <= len(text):
                raise ValueError("a mention lies outside the text")
            i = self.number_of(name)
            self.name(i).mentioned = True
            (<Place *> self.places.add(1))[0] = Place(start, end, i, -1, -1)
        self.pair_names(text, abbreviations)
        if self.candidates.count == 0:
            return [NO_GENE] * count
        self.index.finder.scan(view(text), self.cues)
        self.weigh_words(view(text))
        self.weigh_names()
        self.choose_species()
        for i in range(self.names.count):
            if self.name(i).mentioned:
                self.choose_group(i)
        if self.trace is not None:
            self.trace.append((None, [(<Place *> self.places.data)[i].name for i in range(count)]))
        return [self.choose_member(i) for i in range(count)]

    cdef inline Name *name(self, Py_ssize_t number) noexcept:
        return <Name *> self.names.data + number if number >= 0 else NULL

    cdef inline Candidate *candidates_of(self, Name *name) noexcept:
        return <Candidate *> self.candidates.data + name.first

    cdef Py_ssize_t number_of(self, str text) except -1:
        """Look a name up, once in a document."""
        known = self.numbers.get(text)
        if known is not None:
            return known
        cdef bytes plain = plain_bytes(text) if len(text) <= LONGEST_NAME else b""
        cdef Name *name = <Name *> self.names.add(1)
        cdef Search search
        memset(name, 0, sizeof(Name))
        search.table, search.facts = &self.index.table, &name.facts
        look_up(&search, plain, len(plain))
        name.first, name.partner, name.chosen = self.candidates.count, -1, UNDECIDED
        name.prefix_slot = self.index.prefixes.get(name.facts.prefix, -1) if name.facts.prefix else -1
        memcpy(self.candidates.add(name.facts.count), search.found, name.facts.count * sizeof(Candidate))
        self.numbers[text] = self.names.count - 1
        return self.names.count - 1

    cdef int pair_names(self, str text, abbreviations) except -1:
        """Give short forms their long forms and the reverse, and pair the aliases of "p21 (CDKN1A)"."""
        cdef Place *places = <Place *> self.places.data
        cdef Py_ssize_t i, short, long, short_start, short_end, long_start, long_end, count = self.places.count
        cdef Text units = view(text)
        for short_start, short_end, long_start, long_end in abbreviations:
            short = self.numbers.get(text[short_start:short_end], -1)
            i = first_ending_from(places, count, long_end)
            if i < count and places[i].end == long_end:
                long = places[i].name
            elif short >= 0:
                long = self.number_of(text[long_start:long_end])
            else:
                continue
            if short < 0:
                short = self.number_of(text[short_start:short_end])
            if short != long and self.name(short).partner < 0:
                self.name(short).partner, self.name(short).is_short = long, True
            if short != long and self.name(long).partner < 0:
                self.name(long).partner = short
        for i in range(count - 1):
            short, long = places[i + 1].name, places[i].name
            if short != long and 0 < places[i + 1].start - places[i].end <= 2 and places[i + 1].end < units.size:
                if at(units, places[i + 1].start - 1) == 40 and at(units, places[i + 1].end) == 41:
                    if self.name(short).partner < 0:
                        self.name(short).partner, self.name(short).is_alias = long, True
                    if self.name(long).partner < 0:
                        self.name(long).partner, self.name(long).is_alias = short, True
        return 0

    cdef void weigh_words(self, Text text) noexcept:
        """Count the species' words, and note those next to a mention."""
        cdef Context *context = &self.context
        cdef Cue *cues = <Cue *> self.cues.data
        cdef Place *place
        cdef Py_ssize_t i, k, count = 0
        memset(context, 0, sizeof(Context))
        for i in range(self.cues.count):
            if cues[i].strength == 0:
                context.slots[cues[i].slot].first += context.words[0] == 0
            context.slots[cues[i].slot].words[cues[i].strength] += 1
            context.words[cues[i].strength] += 1
            if cues[i].strength < 2:
                if cues[i].start < EARLY:
                    context.slots[cues[i].slot].early = 1
                cues[count] = cues[i]
                count += 1
        k = 0  # cues before k start before the mention ends
        for i in range(self.places.count):
            place = <Place *> self.places.data + i
            while k < count and cues[k].start < place.end:
                k += 1
            if k and cues[k - 1].strength == 0 and place.start - cues[k - 1].end < BESIDE:
                place.beside = place.nearby = cues[k - 1].slot
                self.name(place.name).beside |= 1u << place.beside
                context.slots[place.beside].beside += 1
            elif k < count and in_one_sentence(text, place.end, cues[k].start):
                place.nearby = cues[k].slot
            elif k and in_one_sentence(text, cues[k - 1].end, place.start):
                place.nearby = cues[k - 1].slot

    cdef int weigh_names(self) except -1:
        """What the genes around tell: which species have such names, and which groups and families are named."""
        cdef Resolver index = self.index
        cdef Context *context = &self.context
        cdef Name *name
        cdef Candidate *candidate
        cdef uint32_t matched, same_case, first
        cdef Py_ssize_t i
        cdef int k, member, slot
        self.supporters, self.stems = {}, {}
        for i in range(self.names.count):
            name = self.name(i)
            if not name.mentioned:
                continue
            matched = same_case = 0
            for k in range(name.facts.safe_count):
                candidate = self.candidates_of(name) + k
                first = index.members[candidate.group]
                for member in range(<int> (index.members[candidate.group + 1] - first)):
                    slot = index.slot_of(first + member)
                    if slot >= 0:
                        matched |= <uint32_t> (candidate.members >> member & 1) << slot
                        same_case |= <uint32_t> (candidate.same_case >> member & 1) << slot
                if name.facts.safe_count == 1 or candidate.kinds >> SYMBOL_OF_GENE & 1 or candidate.seen:
                    note(self.supporters, candidate.group, name.facts.keys.tight >> 40)
                    note(self.stems, self.stem(candidate.group), candidate.group)
            for slot in range(index.slots):
                context.slots[slot].matched += matched >> slot & 1
                context.slots[slot].same_case += same_case >> slot & 1
                context.slots[slot].alone += matched == 1u << slot
            if name.prefix_slot >= 0 and not same_case:
                context.slots[name.prefix_slot].prefixed += 1
            else:
                name.prefix_slot = -1 if same_case and name.facts.prefix == 109 else name.prefix_slot  # mTOR
            context.names += 1
            context.capitalised += name.facts.keys.style == CAPITALISED and name.facts.size < 9
            context.lower += name.facts.keys.style == LOWER and name.facts.size < 7
            context.unmatched += name.facts.safe_count == 0 and name.facts.size < 9
            context.foreign += name.facts.foreign
            context.only_foreign += name.facts.foreign and not same_case
            context.worm_like += name.facts.worm_like and not same_case
            context.bacterial += name.facts.bacterial and not same_case
        return 0

    cdef inline int stem(self, uint32_t group) noexcept:
        return self.index.traits[group, <int> STEM] << 8 | self.index.traits[group, <int> STEM_MORE]

    cdef int decide(self, int stage, Py_ssize_t subject) except -1:
        if self.trace is not None:
            self.trace.append((stage, (subject, *snapshot(&self.choice))))
        return choose(&self.choice, &self.index.weights[stage, 0, 0])

    cdef int choose_species(self) except -1:
        cdef Context *context = &self.context
        cdef int k, slot, category
        self.choice.count = 0
        for slot in range(self.index.slots):
            category = self.index.classes[slot]
            if category < NEAR_FOREIGN or self.index.presume_foreign or context.slots[slot].words[0]:
                describe_species(add_option(&self.choice, slot), context, slot, category)
        self.decide(SPECIES_STAGE, 0)
        for k in range(self.choice.count):
            slot = self.choice.label[k]
            context.probability[slot] = self.choice.probability[k] + 1e-4
            context.log_probability[slot] = logf(context.probability[slot])
            if self.index.classes[slot] == NEAR_FOREIGN:
                context.near = context.probability[slot]
            elif self.index.classes[slot] == FAR_FOREIGN:
                context.far = context.probability[slot]
        return 0

    cdef int choose_group(self, Py_ssize_t number) except -1:
        cdef Name *name = self.name(number)
        cdef Name *partner = self.name(name.partner)
        cdef Choice *choice = &self.choice
        cdef Candidate *own = self.candidates_of(name)
        cdef Candidate *others = self.candidates_of(partner) if partner else NULL
        cdef int k, best, count = name.facts.count, other_count = partner.facts.count if partner else 0
        cdef float rival = 0
        choice.count = 0
        describe_no_gene(add_option(choice, NO_GENE), name, partner, &self.context)
        for k in range(count):
            self.add_group(name, partner, own + k, among(others, other_count, own[k].group))
        for k in range(other_count):
            if not among(own, count, others[k].group):
                self.add_group(name, partner, NULL, others + k)
        name.chosen = NO_GENE
        if choice.count == 1:
            return 0
        self.decide(GROUP_STAGE, number)
        best = 1
        for k in range(2, choice.count):
            rival = max(rival, min(choice.probability[k], choice.probability[best]))
            if choice.probability[k] > choice.probability[best]:
                best = k
        name.certainty = choice.probability[best]
        if name.certainty >= self.index.least_certainty and name.certainty >= rival * self.index.least_lead:
            own = among(own, count, choice.label[best])
            name.meaning = (own if own else among(others, other_count, choice.label[best]))[0]
            name.chosen = UNDECIDED
        return 0

    cdef int add_group(self, Name *name, Name *partner, Candidate *own, Candidate *other) except -1:
        cdef Resolver index = self.index
        cdef Context *context = &self.context
        cdef uint32_t gene, group = own.group if own else other.group, slots = 0, bearers = 0
        cdef float mass = 0, borne = 0
        cdef int slot
        for gene in range(index.members[group], index.members[group + 1]):
            slot = index.slot_of(gene)
            if slot >= 0 and not slots >> slot & 1:
                slots |= 1u << slot
                mass += context.probability[slot]
                if (own if own else other).members >> (gene - index.members[group]) & 1:
                    borne += context.probability[slot]
        if not slots:
            return 0
        cdef float *row = add_option(&self.choice, group)
        if own:
            describe_match(row, own, &name.facts)
        if other:
            describe_partner(row, own, other, name)
        describe_group(row, &index.traits[group, 0])
        # Whether the name belongs to a species that the index lacks is the next choice's question.
        row[39] = logf(mass / (1.001 - context.near - context.far) + 0.003) / 2
        row[40] = borne / (1.001 - context.near - context.far)
        row[41] = has_other(self.supporters, group, name.facts.keys.tight >> 40)
        row[42] = has_other(self.stems, self.stem(group), group)
        row[43] = 2 * overlap(name.facts.keys.signature, index.signatures[group]) if name.facts.size > 8 else 0
        if partner and name.is_short:
            row[60] = 2 * overlap(partner.facts.keys.signature, index.signatures[group])
        row[61] = name.prefix_slot >= 0 and slots >> name.prefix_slot & 1
        row[62] = 1
        return 0

    cdef int choose_member(self, Py_ssize_t number) except -3:
        cdef Resolver index = self.index
        cdef Place *place = <Place *> self.places.data + number
        cdef Name *name = self.name(place.name)
        cdef Choice *choice = &self.choice
        cdef bint usual = place.nearby < 0 and self.trace is None
        if name.chosen == NO_GENE or usual and name.chosen != UNDECIDED:
            return name.chosen
        cdef uint32_t gene, first = index.members[name.meaning.group]
        cdef int k, slot, genes, best = 0
        cdef float foreign = 0
        choice.count = 0
        for gene in range(first, index.members[name.meaning.group + 1]):
            slot = index.slot_of(gene)
            if slot >= 0:
                describe_member(
                    add_option(choice, gene), name, &self.context, slot, index.classes[slot], gene - first,
                    place.beside, place.nearby,
                )
        genes = choice.count
        for slot in range(index.slots):
            if index.classes[slot] >= NEAR_FOREIGN and self.context.probability[slot]:
                describe_member(
                    add_option(choice, NO_GENE), name, &self.context, slot, index.classes[slot], -1,
                    place.beside, place.nearby,
                )
        self.decide(MEMBER_STAGE, number)
        for k in range(choice.count):
            if k >= genes:
                foreign += choice.probability[k]
            elif choice.probability[k] > choice.probability[best]:
                best = k
        cdef int chosen = choice.label[best] if foreign <= index.most_foreign else NO_GENE
        for k in range(genes):
            if k != best and choice.probability[k] == choice.probability[best]:  # nothing tells the paralogues apart
                chosen = NO_GENE
        if usual and chosen != NO_GENE:
            name.chosen = chosen
        return chosen


cdef struct Place:  # of a mention
    Py_ssize_t start, end, name
    int beside, nearby  # the slot of a species named just before it, and in its sentence; or -1


cdef Py_ssize_t first_ending_from(Place *places, Py_ssize_t count, Py_ssize_t end) noexcept:
    cdef Py_ssize_t low = 0, middle
    while low < count:
        middle = (low + count) // 2
        if places[middle].end < end:
            low = middle + 1
        else:
            count = middle
    return low


cdef bint in_one_sentence(Text text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef Py_ssize_t i
    if end - start > NEARBY:
        return False
    for i in range(start, end - 1):
        if at(text, i) == 46 and not is_ascii_word(at(text, i + 1)):
            return False
    return True


cdef inline Candidate *among(Candidate *candidates, int count, uint32_t group) noexcept:
    cdef int k
    for k in range(count):
        if candidates[k].group == group:
            return candidates + k
    return NULL


cdef inline int note(dict witnesses, object subject, object witness) except -1:
    """Keep a subject's only witness, or None once it has several."""
    if witnesses.setdefault(subject, witness) != witness:
        witnesses[subject] = None
    return 0


cdef inline bint has_other(dict witnesses, object subject, object witness) except -1:
    return witnesses.get(subject, witness) != witness
