"""Which organisms a document is about, and which of them a gene's name belongs to."""

cimport cython
from libc.math cimport sqrtf

import numpy as np

from genepipe.core._hashing import hash_cells

# The value of a phrase, from its lowest bit: 1 if a longer one opens with it | strength 2 | realm 3 | taxon 26.
cpdef enum Strength:
    NO_PHRASE
    NAMES_IT
    HINTS_AT_IT  # its people, strains and cell lines
    TELLS_NOTHING  # a reagent: "mouse monoclonal"

cpdef enum Realm:
    HUMAN
    MOUSE
    RAT
    OTHER_VERTEBRATE
    MODEL_ORGANISM
    OTHER_ORGANISM
    BACTERIUM
    VIRUS

cpdef enum OrganismFeature:
    NAMED, HINTED, NAMED_SHARE, HINTED_SHARE, IS_NAMED, IS_CUED, IN_TITLE, NAMED_FIRST, BESIDE_GENES, NEAR_GENES, PREFIXED
    HAS_NAMES, HAS_CASE, HAS_SYMBOLS, HAS_LOWER_SYMBOLS, HAS_ALONE, IN_INDEX, TOPIC, TOPIC_LEADS, TOPIC_ALONE

cpdef enum RealmFeature:  # these have a column for each realm
    IS, IS_AND_NAMED, IS_AND_HINTED, CAPITALISED_NAMES, LOWER_NAMES, UNKNOWN_NAMES, VERTEBRATE_NAMES, NOBODY_CUED

cpdef enum MemberFeature:
    LOG_PRIOR, PRIOR, BESIDE, BESIDE_ELSEWHERE, NEARBY, NEAR, HAS_PREFIX, CUED, BEARS, IN_CASE, AS_SYMBOL, LATER_PARALOGUE
    MISSING, MISSING_ALIAS, MISSING_UNCERTAIN, MISSING_NEAR_KIN

cpdef enum MemberRealmFeature:
    OF, OF_LOG_PRIOR, OF_LOWER, OF_CAPITALISED, OF_UPPER, OF_MIXED

cdef enum:
    ORGANISM_FEATURES = 20
    REALM_FEATURES = 8
    MEMBER_FEATURES = 16
    MEMBER_REALM_FEATURES = 6
    TOKENS_AT_ONCE = 256
    MOST_TOPIC_WORDS = 1 << 23  # so that no sum overflows
    LONGEST_PHRASE = 12  # tokens
    SHORT_DOCUMENT = 30  # sentences; in a longer one, only an organism beside a name changes its id
    SHORT_NAME = 9       # letters; the case of a longer name tells nothing

cdef float UNLIKELY = 0.002


def word_facts(organism_words, list words):
    cdef const uint32_t[::1] values = organism_words.values
    cdef const uint16_t[::1] topic_rows = organism_words.topic_rows
    cdef uint64_t[:, ::1] facts = np.zeros((len(words), 2), np.uint64)
    cdef const uint64_t[::1] keys = hash_cells(words)
    cdef const int32_t[::1] rows = organism_words.keys.find(keys.base)
    cdef Py_ssize_t w
    for w in range(len(words)):
        facts[w, 0] = keys[w]
        if rows[w] >= 0:
            (<WordFacts *> &facts[w, 0])[0] = WordFacts(keys[w], values[rows[w]], topic_rows[rows[w]])
    return facts.base


@cython.final
cdef class Organisms:
    """For one batch. `choices` is an `OrganismChoices`."""

    def __init__(self, words, tokens, choices=None, list trace=None):
        self.words, self.table, self.trace = words, key_table(words.keys), trace
        self.values, self.topics = words.values, words.topics
        self.types, self.facts, self.spans = tokens.types, tokens.word_types.facts(words.facts), tokens.spans
        self.sentence_bounds, self.document_sentences = tokens.sentence_bounds, tokens.document_sentences
        self.room = np.empty(self.types.shape[0] * sizeof(Cue) + 1, np.uint8)  # only as much as is used is touched
        self.cues = <Cue *> &self.room[0]
        if choices:
            self.standing, self.closed, self.places = choices.standing, choices.closed, choices.places
            self.species, self.anywhere = choices.species, choices.anywhere
            self.organism_weights, self.member_weights = choices.weights

    def phrases(self, Py_ssize_t document):
        """The start, end, strength, realm and taxon of each."""
        self.scan(document)
        return [
            (cue.start, cue.end, cue.value >> 1 & 3, cue.value >> 3 & 7, cue.value >> 6)
            for cue in self.cues[:self.cue_count]
        ]

    cdef void scan(self, Py_ssize_t document) noexcept nogil:
        """Find the longest phrases, and sum the words' topics."""
        cdef Py_ssize_t s = self.document_sentences[document], first = self.sentence_bounds[s], last = -1, t, i, k, count
        cdef Py_ssize_t after = self.sentence_bounds[self.document_sentences[document + 1]]
        cdef const WordFacts *word
        cdef int32_t telling[TOKENS_AT_ONCE]
        cdef int32_t sums[TOPICS]
        memset(sums, 0, sizeof(sums))
        self.topic_words = self.cue_count = 0
        while first < after:
            count = 0
            for t in range(first, min(first + TOKENS_AT_ONCE, after)):  # without a branch, so that cache misses overlap
                telling[count], count = t, count + (self.word(t).value | self.word(t).topic_row != 0)
                __builtin_prefetch(&self.topics[self.word(t).topic_row, 0])
            for i in range(count):
                t, word = telling[i], self.word(telling[i])
                if self.topic_words < MOST_TOPIC_WORDS:
                    self.topic_words += word.topic_row > 0
                    for k in range(TOPICS):  # the first row is zeros
                        sums[k] += self.topics[word.topic_row, k]
                if word.value and t > last:
                    while self.sentence_bounds[s + 1] <= t:
                        s += 1
                    last = self.read_phrase(t, self.sentence_bounds[s], self.sentence_bounds[s + 1])
            first += TOKENS_AT_ONCE
        memcpy(self.topic, sums, sizeof(sums))

    cdef inline const WordFacts *word(self, Py_ssize_t token) noexcept nogil:
        return <const WordFacts *> &self.facts[self.types[token], 0]

    cdef Py_ssize_t read_phrase(self, Py_ssize_t t, Py_ssize_t first, Py_ssize_t after) noexcept nogil:
        """The longest that opens at `t`, in the sentence first:after. Returns its last token."""
        cdef uint32_t value = self.word(t).value, best = value
        cdef uint64_t key = self.word(t).key
        cdef Py_ssize_t row, next = t + 1, last = t
        while value & 1 and next < min(after, t + LONGEST_PHRASE):
            key = absorb(key, self.word(next).key)
            row = find_key(&self.table, key)
            value = self.values[row] if row >= 0 else 0
            if value >> 1:
                best, last = value, next
            next += 1
        if NO_PHRASE < best >> 1 & 3 < TELLS_NOTHING:
            self.cues[self.cue_count] = Cue(
                self.spans[t, 0], self.spans[last, 1], self.spans[first, 0], self.spans[after - 1, 1], best, -1
            )
            self.cue_count += 1
        return last

    cdef int number_of(self, int taxon, int realm, int topic) noexcept nogil:
        """Its place among the document's organisms; −1 if it is ruled out, or if there are too many."""
        cdef int k
        for k in range(self.count):
            if self.known[k].taxon == taxon:
                return k
        if self.count == MOST_ORGANISMS or self.closed and self.count == self.standing.shape[0]:
            return -1
        cdef Organism *new = &self.known[self.count]
        memset(new, 0, sizeof(Organism))
        new.taxon, new.realm, new.topic = taxon, realm, topic
        new.species = slot_of(self.places, taxon).number - 1
        self.count += 1
        return self.count - 1

    cdef void weigh_cues(self, Py_ssize_t document, Place *places, Py_ssize_t count, Name *names) noexcept nogil:
        cdef Py_ssize_t i, k = 0
        cdef Cue *cue
        cdef Cue *nearest
        cdef Organism *organism
        cdef bint anybody = False
        self.count, self.viruses, self.has_virus = 0, 0, False
        for i in range(self.standing.shape[0]):
            self.number_of(self.standing[i, 0], self.standing[i, 1], self.standing[i, 2])
        for i in range(self.cue_count):
            cue = &self.cues[i]
            self.has_virus |= cue.value >> 3 & 7 == VIRUS
            cue.organism = self.number_of(cue.value >> 6, cue.value >> 3 & 7, -1)
            if cue.organism >= 0:
                organism = &self.known[cue.organism]
                self.viruses |= <uint32_t> (organism.realm == VIRUS) << cue.organism
                if cue.value >> 1 & 3 == NAMES_IT:
                    organism.named, organism.first, anybody = organism.named + 1, organism.first + (not anybody), True
                else:
                    organism.hinted += 1
                organism.in_title = organism.in_title or cue.sentence_start == 0
        for i in range(count):
            while k < self.cue_count and self.cues[k].start < places[i].end:
                k += 1
            nearest = &self.cues[k - 1] if k and self.cues[k - 1].sentence_end > places[i].start else NULL
            if nearest and nearest.value >> 1 & 3 == NAMES_IT and places[i].start - nearest.end < 2 <= places[i].end - nearest.end:
                places[i].beside = nearest.organism
            elif k < self.cue_count and self.cues[k].sentence_start <= places[i].start:
                nearest = &self.cues[k]
            if nearest and nearest.organism >= 0:
                self.known[nearest.organism].near += 1
                if self.document_sentences[document + 1] - self.document_sentences[document] <= SHORT_DOCUMENT:
                    places[i].nearby = nearest.organism
                names[places[i].name].near[nearest.organism] += names[places[i].name].near[nearest.organism] < 1000
            if places[i].beside >= 0:
                self.known[places[i].beside].beside += 1
                names[places[i].name].beside |= 1u << places[i].beside

    cdef int survey(
        self, Py_ssize_t document, Place *places, Py_ssize_t count, Name *names, Py_ssize_t name_count
    ) except -1 nogil:
        """Give each organism its probability of being that of one of the document's genes."""
        cdef Choice choice
        cdef Organism *own
        cdef const Reading *reading
        cdef float *row
        cdef float named = 0, hinted = 0, capitalised = 0, lower = 0, unknown = 0, vertebrate = 0
        cdef float each = 2.0 / (name_count + 2), top = -1e9
        cdef uint64_t bit
        cdef Py_ssize_t i
        cdef int k
        self.scan(document)
        self.weigh_cues(document, places, count, names)
        for i in range(name_count):
            reading = names[i].reading
            vertebrate += each * reading.of_vertebrate
            if reading.size < SHORT_NAME:
                capitalised += each * (reading.style == CAPITALISED)
                lower += each * (reading.style == LOWER)
                unknown += each * (reading.safe_count == 0)
        for k in range(self.count):
            named, hinted = named + self.known[k].named, hinted + self.known[k].hinted
            if self.known[k].topic >= 0:
                top = max(top, <float> self.topic[self.known[k].topic])
        choice.weights, choice.width, choice.count = &self.organism_weights[0, 0], self.organism_weights.shape[0] - 1, 0
        for k in range(self.count):
            own = &self.known[k]
            row = add_option(&choice, own.taxon)
            row[<int> NAMED], row[<int> HINTED] = damped(min(own.named, 12)), damped(min(own.hinted, 12))
            row[<int> NAMED_SHARE], row[<int> HINTED_SHARE] = own.named / (named + 0.5), own.hinted / (hinted + 0.5)
            row[<int> IS_NAMED], row[<int> IS_CUED] = own.named > 0, own.named + own.hinted > 0
            row[<int> IN_TITLE], row[<int> NAMED_FIRST], row[<int> IN_INDEX] = own.in_title, own.first, own.species >= 0
            row[<int> BESIDE_GENES], row[<int> NEAR_GENES] = damped(min(own.beside, 6)), 2 * own.near / (count + 2)
            bit = 1ULL << min(own.species, LAST_SPECIES_BIT) if own.species >= 0 else 0
            for i in range(name_count):
                reading = names[i].reading
                row[<int> PREFIXED] += each * (reading.prefix_taxon == own.taxon > 0 and not reading.official)
                if reading.bearers & bit:
                    row[<int> HAS_NAMES] += each
                    row[<int> HAS_CASE] += each * (reading.same_case & bit != 0)
                    row[<int> HAS_SYMBOLS] += each * (reading.official & bit != 0)
                    row[<int> HAS_LOWER_SYMBOLS] += 2 * each * (reading.official & bit != 0 and reading.style == LOWER)
                    row[<int> HAS_ALONE] += each * (reading.bearers == bit)
            if own.topic >= 0:  # a mean of log odds, which counts for more the more words it has
                row[<int> TOPIC] = max((self.topic[own.topic] - top) / (32 * sqrtf(self.topic_words + 4)), -4)
                row[<int> TOPIC_LEADS] = self.topic_words and self.topic[own.topic] == top
                row[<int> TOPIC_ALONE] = row[<int> TOPIC] * (named == 0)
            row += ORGANISM_FEATURES + REALM_FEATURES * own.realm
            row[<int> IS], row[<int> NOBODY_CUED], row[<int> VERTEBRATE_NAMES] = 1, named + hinted == 0, vertebrate
            row[<int> IS_AND_NAMED], row[<int> IS_AND_HINTED] = damped(min(own.named, 12)), damped(min(own.hinted, 12))
            row[<int> CAPITALISED_NAMES], row[<int> LOWER_NAMES], row[<int> UNKNOWN_NAMES] = capitalised, lower, unknown
        weigh(&choice)
        # Work on rice uses the words and gene names of work on Arabidopsis, and annotated abstracts have too little of it.
        for i in range(self.count):
            for k in range(self.count if self.known[i].realm == OTHER_ORGANISM and self.known[i].named else 0):
                if self.known[k].realm == MODEL_ORGANISM and not self.known[k].named + self.known[k].hinted:
                    choice.probability[i], choice.probability[k] = choice.probability[i] + choice.probability[k], 0
        for k in range(self.count):
            self.known[k].probability = choice.probability[k]
            self.known[k].log_probability = logf(choice.probability[k] + UNLIKELY)
        if self.trace is not None:
            with gil:
                record(self.trace, "organism", places[0].row, &choice)
        return 0

    cdef float fit(self, const Candidate *candidate, uint32_t among) noexcept nogil:
        """The probability that the group has a gene of the document's organism, counting only those `among`."""
        cdef float total = 0
        cdef int k
        if self.anywhere[self.species[candidate.first]]:
            return among == ~0u
        for k in range(self.count):
            if among >> k & 1 and self.known[k].species >= 0:
                if candidate.species >> min(self.known[k].species, LAST_SPECIES_BIT) & 1:
                    total += self.known[k].probability
            elif among >> k & 1 and self.known[k].realm <= OTHER_VERTEBRATE and candidate.traits[<int> VERTEBRATE]:
                total += self.known[k].probability  # it is this gene, though the index has no id for it
        return total

    cdef int32_t member(
        self, const Name *name, const Name *kin, const Place *at, Py_ssize_t place, float *certainty
    ) except -2 nogil:
        """The gene of the name's group, or −1. `kin` has what was seen beside any of the group's names."""
        cdef const Candidate *group = &name.meaning
        cdef const Reading *reading = name.reading
        cdef Choice choice
        cdef Organism *own
        cdef float *row
        cdef uint32_t member, members
        cdef int k, paralogue
        if self.anywhere[self.species[group.first]]:
            certainty[0] = 1
            return group.first
        choice.weights, choice.width, choice.count = &self.member_weights[0, 0], self.member_weights.shape[0] - 1, 0
        for k in range(self.count):
            own = &self.known[k]
            members = 0
            if own.species >= 0 and group.species >> min(own.species, LAST_SPECIES_BIT) & 1:
                for member in range(group.members):
                    members |= <uint32_t> (self.species[group.first + member] == own.species) << member
            if own.probability < UNLIKELY and k != at.nearby and k != at.beside and not (own.probability and members & group.official):
                continue
            if members & group.official:  # of paralogues, only those that bear the name best
                members &= group.official
            elif members & group.bearers:
                members &= group.bearers
            paralogue = 0
            for member in range(group.members):
                if choice.count == MOST_OPTIONS or (members and not members >> member & 1) or (not members and member):
                    continue
                row = add_option(&choice, <int> (group.first + member) if members else -1 - own.taxon)
                row[<int> LOG_PRIOR], row[<int> PRIOR] = own.log_probability / 2, 2 * own.probability
                row[<int> BESIDE], row[<int> BESIDE_ELSEWHERE] = at.beside == k, kin.beside >> k & 1
                row[<int> NEARBY] = at.nearby == k
                row[<int> NEAR], row[<int> CUED] = 2.0 * kin.near[k] / (kin.mentions + 1), own.named + own.hinted > 0
                row[<int> HAS_PREFIX] = reading.prefix_taxon == own.taxon > 0 and not group.official
                if members:
                    row[<int> BEARS], row[<int> IN_CASE] = group.bearers >> member & 1, group.same_case >> member & 1
                    row[<int> AS_SYMBOL], row[<int> LATER_PARALOGUE] = group.official >> member & 1, paralogue
                else:
                    row[<int> MISSING], row[<int> MISSING_ALIAS] = 1, not group.kinds >> SYMBOL & 1
                    row[<int> MISSING_UNCERTAIN] = 1 - name.certainty
                    row[<int> MISSING_NEAR_KIN] = own.realm <= OTHER_VERTEBRATE and group.traits[<int> VERTEBRATE]
                row += MEMBER_FEATURES + MEMBER_REALM_FEATURES * own.realm
                row[<int> OF], row[<int> OF_LOG_PRIOR] = 1, own.log_probability / 2
                row[<int> OF_LOWER + reading.style] = reading.size < SHORT_NAME
                paralogue = 1
        weigh(&choice)
        if self.trace is not None:
            with gil:
                record(self.trace, "member", place, &choice)
        k = likeliest(&choice)
        certainty[0] = choice.probability[k] if k >= 0 else 0
        return choice.label[k] if k >= 0 else -1
