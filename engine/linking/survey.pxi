# All that a document tells before anything is chosen: its names, their candidates and its species' words.

cdef enum:
    NO_GENE = -1
    UNDECIDED = -2
    EARLY = 160   # characters: about a title
    BESIDE = 2    # from a species' word to the name that it describes
    NEARBY = 120
    MOST_KNOWN = 40_000

cdef int OWN_PREFIX = ord(name_words.OWN_PREFIX)

cdef struct Known:  # a name that has been looked up
    Facts facts
    Py_ssize_t first             # of its candidates
    Py_ssize_t document, number  # where it was last met
    int prefix_slot

cdef struct Place:  # of a mention
    Py_ssize_t start, end, mention, name
    int beside, nearby  # the slot of a species named just before it, and in its sentence; or -1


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
    cdef float least_certainty, least_for_family, least_lead, most_foreign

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
        self.least_for_family, self.most_foreign = rules.least_for_family, rules.most_foreign

    cdef inline int slot_of(self, uint32_t gene) noexcept:
        return self.slot_of_species[self.species[gene]]


cdef class DocumentNames:
    cdef Resolver index
    cdef Pool known, candidates  # kept from one document to the next
    cdef dict numbers            # each name's place in `known`
    cdef Pool names, cues, places
    cdef Py_ssize_t document, candidate_count
    cdef Numbering supporters, stems  # the names that may mean each group, and the groups of each stem
    cdef Context context

    def __init__(self, Resolver index not None):
        self.index = index
        self.known, self.candidates, self.numbers = Pool(sizeof(Known)), Pool(sizeof(Candidate)), {}
        self.names, self.cues, self.places = Pool(sizeof(Name)), Pool(sizeof(Cue)), Pool(sizeof(Place))
        self.supporters, self.stems = Numbering(), Numbering()

    cdef int begin_document(self) except -1:
        if self.known.count > MOST_KNOWN:
            self.known.count = self.candidates.count = 0
            self.numbers = {}
        self.names.count = self.cues.count = self.places.count = self.candidate_count = 0
        self.document += 1
        return 0

    cdef int place_mention(self, Py_ssize_t number, Py_ssize_t start, Py_ssize_t end, str name) except -1:
        """Each part of a composite takes a place."""
        if not may_be_composite(view(name)):
            return self.add_place(Place(start, end, number, self.number_of(name), -1, -1))
        for part in split_composite(name):
            self.add_place(Place(start, end, number, self.number_of(part), -1, -1))
        return 0

    cdef inline int add_place(self, Place place) except -1:
        (<Place *> self.places.add(1))[0] = place
        self.name(place.name).mentioned = True
        return 0

    cdef bint survey(self, str text, const int32_t[:, ::1] forms, Py_ssize_t first, Py_ssize_t after) except -1:
        """False, without reading the text, if no name has a candidate."""
        self.pair_names(text, forms, first, after)
        if self.candidate_count == 0:
            return False
        self.prefetch_groups()
        self.index.finder.scan(view(text), self.cues)
        self.weigh_words(view(text))
        self.weigh_names()
        return True

    cdef inline Name *name(self, Py_ssize_t number) noexcept:
        return <Name *> self.names.data + number if number >= 0 else NULL

    cdef inline Candidate *candidates_of(self, Name *name) noexcept:
        return <Candidate *> self.candidates.data + name.first

    cdef Py_ssize_t number_of(self, str text) except -1:
        """The name's place among this document's, to which it is added if it is new."""
        if len(text) > LONGEST_NAME:
            text = ""
        place = self.numbers.get(text)
        if place is None:
            place = self.numbers[text] = self.learn(text)
        cdef Known *known = <Known *> self.known.data + <Py_ssize_t> place
        cdef Name *name
        if known.document != self.document:
            known.document, known.number = self.document, self.names.count
            name = <Name *> self.names.add(1)
            memset(name, 0, sizeof(Name))
            name.facts, name.first, name.prefix_slot = known.facts, known.first, known.prefix_slot
            name.partner, name.chosen = -1, UNDECIDED
            self.candidate_count += known.facts.count
        return known.number

    cdef Py_ssize_t number_if_present(self, str text) except -2:
        place = self.numbers.get(text)
        if place is None:
            return -1
        cdef Known *known = <Known *> self.known.data + <Py_ssize_t> place
        return known.number if known.document == self.document else -1

    cdef Py_ssize_t learn(self, str text) except -1:
        cdef bytes plain = plain_bytes(text)
        cdef Known *known = <Known *> self.known.add(1)
        cdef Search search
        search.table, search.facts = &self.index.table, &known.facts
        look_up(&search, plain, len(plain))
        known.first, known.document = self.candidates.count, 0
        known.prefix_slot = self.index.prefixes.get(known.facts.prefix, -1) if known.facts.prefix else -1
        memcpy(self.candidates.add(known.facts.count), search.found, known.facts.count * sizeof(Candidate))
        return self.known.count - 1

    cdef void prefetch_groups(self) noexcept:
        """Their records arrive while the text is read."""
        cdef Py_ssize_t i
        cdef uint32_t group
        cdef int k
        for i in range(min(self.names.count, 64)):
            for k in range(self.name(i).facts.count):
                group = self.candidates_of(self.name(i))[k].group
                __builtin_prefetch(&self.index.members[group])
                __builtin_prefetch(&self.index.traits[group, 0])
                __builtin_prefetch(&self.index.signatures[group])

    cdef int pair_names(self, str text, const int32_t[:, ::1] forms, Py_ssize_t first, Py_ssize_t after) except -1:
        """Give short forms their long forms and the reverse, and pair the aliases of "p21 (CDKN1A)"."""
        cdef Place *places = <Place *> self.places.data
        cdef Py_ssize_t i, k, short, long, short_start, short_end, long_start, long_end, count = self.places.count
        cdef Text units = view(text)
        for k in range(first, after):
            short_start, short_end, long_start, long_end = forms[k, 0], forms[k, 1], forms[k, 2], forms[k, 3]
            short = self.number_if_present(text[short_start:short_end])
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
        cdef uint32_t matched, same_case, official, first
        cdef Py_ssize_t i
        cdef int k, member, slot
        self.supporters.restart(self.candidate_count)
        self.stems.restart(self.candidate_count)
        for i in range(self.names.count):
            name = self.name(i)
            if not name.mentioned:
                continue
            matched = same_case = official = 0
            for k in range(name.facts.safe_count):
                candidate = self.candidates_of(name) + k
                first = index.members[candidate.group]
                for member in range(<int> (index.members[candidate.group + 1] - first)):
                    slot = index.slot_of(first + member)
                    if slot >= 0:
                        matched |= <uint32_t> (candidate.members >> member & 1) << slot
                        same_case |= <uint32_t> (candidate.same_case >> member & 1) << slot
                        official |= <uint32_t> (candidate.official >> member & 1) << slot
                if name.facts.safe_count == 1 or candidate.kinds >> SYMBOL_OF_GENE & 1 or candidate.seen:
                    note_witness(self.supporters, candidate.group, name.facts.keys.tight >> 40)
                    note_witness(self.stems, self.stem(candidate.group), candidate.group)
            for slot in range(index.slots):
                context.slots[slot].matched += matched >> slot & 1
                context.slots[slot].same_case += same_case >> slot & 1
                context.slots[slot].lower_case += official >> slot & (name.facts.keys.style == LOWER)
                context.slots[slot].official += official >> slot & 1
                context.slots[slot].alone += matched == 1u << slot
            if name.prefix_slot >= 0 and not same_case:
                context.slots[name.prefix_slot].prefixed += 1
            elif name.facts.prefix == OWN_PREFIX:
                name.prefix_slot = -1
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


cdef inline bint may_be_composite(Text name) noexcept:
    cdef Py_ssize_t i
    cdef int spaces = 0
    for i in range(name.size):
        if at(name, i) in (47, 44, 38):  # / , &
            return True
        spaces += at(name, i) == 32
    return spaces > 1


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
