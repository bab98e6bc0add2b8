"""Linking a document's names by three choices: its species, each name's group of orthologues, and the member.

A `Resolver` never changes, so threads may share it. A `Workspace` remembers only what each name's look-up gave.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.math cimport logf
from libc.string cimport memchr, memcpy, memset, strncpy

import numpy as np

from genepipe.core._hashing cimport *
from genepipe.core.text.characters cimport *
from genepipe.nn.products cimport add_product, exp_nonpositive

from genepipe.core.text.normalize import normalize
from genepipe.entities.gene import name_words, organisms
from genepipe.entities.gene.composites import split_composite

include "names.pxi"
include "lookup.pxi"
include "pools.pxi"
include "choices.pxi"
include "cues.pxi"
include "features.pxi"
include "survey.pxi"

cdef float UNLIKELY = 0.01  # a species that the index lacks is not weighed again below this probability

cpdef enum Stage:
    SPECIES_STAGE
    GROUP_STAGE
    MEMBER_STAGE


@cython.final
cdef class Workspace(DocumentNames):
    """Working memory for one thread's documents. `trace` collects each choice's options, for training."""

    cdef list trace
    cdef Choice choice

    def __init__(self, Resolver index not None, list trace=None):
        DocumentNames.__init__(self, index)
        self.trace = trace

    @property
    def is_small(self):
        """Whether it is worth keeping: a huge document leaves huge pools."""
        return max(self.places.capacity, self.cues.capacity, self.known.capacity) < 4 * MOST_KNOWN

    def link(self, table, const int32_t[::1] rows, abbreviations):
        """The gene of each of a MentionTable's `rows`, which are in text order; -1 is none. A composite gets a tuple."""
        cdef const int32_t[::1] bounds = table.bounds, defined = abbreviations.bounds
        cdef const int32_t[:, ::1] spans = table.spans, forms = abbreviations.forms
        cdef list texts = table.texts, names = table.names, genes = [NO_GENE] * rows.shape[0]
        cdef Py_ssize_t d, i = 0, first
        for d in range(len(texts)):
            first = i
            while i < rows.shape[0] and rows[i] < bounds[d + 1]:
                if i == first:
                    self.begin_document()
                if not 0 <= spans[rows[i], 0] <= spans[rows[i], 1] <= len(texts[d]):
                    raise ValueError("a mention lies outside the text")
                self.place_mention(i, spans[rows[i], 0], spans[rows[i], 1], names[rows[i]])
                i += 1
            if i > first and self.survey(texts[d], forms, defined[d], defined[d + 1]):
                self.choose_genes(genes)
        return genes

    cdef int choose_genes(self, list genes) except -1:
        cdef Py_ssize_t i, k, after = 0
        self.choose_species()
        for i in range(self.names.count):
            if self.name(i).mentioned:
                self.choose_group(i)
        cdef Place *places = <Place *> self.places.data
        if self.trace is not None:
            self.trace.append((None, [(places[k].mention, places[k].name) for k in range(self.places.count)]))
        while after < self.places.count:
            k, i = after, places[after].mention
            while after < self.places.count and places[after].mention == i:
                after += 1
            genes[i] = self.choose_member(k) if after == k + 1 else tuple([self.choose_member(n) for n in range(k, after)])
        return 0

    cdef int decide(self, int stage, Py_ssize_t subject) except -1:
        cdef int best = choose(&self.choice, &self.index.weights[stage, 0, 0])
        if self.trace is not None:
            self.trace.append((stage, (subject, *snapshot(&self.choice))))
        return best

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
        describe_no_gene(add_option(choice, NO_GENE) + OF_NO_GENE, name, partner)
        for k in range(count):
            self.add_group(name, partner, own + k, among(others, other_count, own[k].group))
        for k in range(0 if name.facts.safe_count and not name.is_short else other_count):
            if not among(own, count, others[k].group):
                self.add_group(name, partner, NULL, others + k)
        if choice.count == 1:
            return 0
        self.decide(GROUP_STAGE, number)
        best = 1
        for k in range(2, choice.count):
            rival = max(rival, min(choice.probability[k], choice.probability[best]))
            if choice.probability[k] > choice.probability[best]:
                best = k
        name.certainty = choice.probability[best]
        own = among(own, count, choice.label[best])
        if is_ruled_out(&name.facts, own, self.index.presume_foreign):
            return 0
        cdef float least = self.index.least_certainty
        if name.facts.listed_family or name.facts.has_siblings and not name.facts.safe_count:
            least = self.index.least_for_family  # the best-known member of a family is not good enough
        if name.certainty >= least and name.certainty >= rival * self.index.least_lead:
            name.meaning = (own if own else among(others, other_count, choice.label[best]))[0]
            name.has_meaning = True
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
            describe_match(row + OF_MATCH, own, &name.facts)
        if other:
            describe_partner(row + OF_PARTNER, own, other, name)
        describe_group(row + OF_GROUP, &index.traits[group, 0])
        row += OF_CONTEXT
        # Whether the name belongs to a species that the index lacks is the next choice's question.
        row[0] = logf(mass / (1.001 - context.near - context.far) + 0.003) / 2
        row[1] = borne / (1.001 - context.near - context.far)
        row[2] = has_other_witness(self.supporters, group, name.facts.keys.tight >> 40)
        row[3] = has_other_witness(self.stems, self.stem(group), group)
        if name.facts.size > 8:
            row[4] = 2 * overlap(name.facts.keys.signature, index.signatures[group])
            row[5] = row[4] if not name.facts.safe_count else 0
        if partner and name.is_short:
            row[6] = 2 * overlap(partner.facts.keys.signature, index.signatures[group])
        row[7] = name.prefix_slot >= 0 and slots >> name.prefix_slot & 1
        return 0

    cdef int choose_member(self, Py_ssize_t number) except -3:
        cdef Resolver index = self.index
        cdef Place *place = <Place *> self.places.data + number
        cdef Name *name = self.name(place.name)
        cdef Choice *choice = &self.choice
        cdef bint usual = place.nearby < 0 and self.trace is None
        if not name.has_meaning:
            return NO_GENE
        if usual and name.chosen != UNDECIDED:
            return name.chosen
        cdef uint32_t gene, first = index.members[name.meaning.group]
        cdef int k, slot, genes, best = 0
        cdef float foreign = 0
        choice.count, choice.probability[0] = 0, 1
        for gene in range(first, index.members[name.meaning.group + 1]):
            slot = index.slot_of(gene)
            if slot >= 0:
                describe_member(
                    add_option(choice, gene), name, &self.context, slot, index.classes[slot], gene - first,
                    place.beside, place.nearby,
                )
        genes = choice.count
        cdef float least = 0 if name.facts.worm_like or name.facts.bacterial or name.prefix_slot >= 0 else UNLIKELY
        for slot in range(index.slots):
            if index.classes[slot] >= NEAR_FOREIGN and self.context.probability[slot] > least:
                describe_member(
                    add_option(choice, NO_GENE), name, &self.context, slot, index.classes[slot], -1,
                    place.beside, place.nearby,
                )
        if choice.count > 1:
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
        if usual:
            name.chosen = chosen
        return chosen


cdef bint is_ruled_out(Facts *facts, Candidate *best, bint presume_foreign) noexcept:
    """Kinds of name of which the annotated abstracts hold too few to learn from."""
    if facts.plural and not (best and best.variants & 1 << AS_WRITTEN and best.kinds & ~(1 << SEEN)):
        return True  # JNKs, integrins
    if facts.no_gene and not (best and best.official):
        return True  # GAL4, Cas
    if facts.worm_like and presume_foreign and best:
        return not (best.same_case or best.kinds & (1 << SYMBOL_OF_GENE | 1 << SEEN))  # mig-10, but not bcl-2
    return False


cdef inline Candidate *among(Candidate *candidates, int count, uint32_t group) noexcept:
    cdef int k
    for k in range(count):
        if candidates[k].group == group:
            return candidates + k
    return NULL
