"""From a name to the concepts that it may mean. This is done once for each distinct name."""

from libc.string cimport memset

from genepipe.core.text.characters cimport is_upper, view

cdef enum:
    MOST_PIECES = 12  # words of a name that may match in part
    ONLY_NOTES = -1   # as a way


cdef inline bint is_glued(const Words *words, int i) noexcept:
    """Whether nothing lies between this word and the one before."""
    return 0 < i < words.count and words.at[i - 1].after == words.at[i].start


cdef inline int first_of(uint64_t mask) noexcept:
    return __builtin_ctzll(mask)


cdef inline int last_of(uint64_t mask) noexcept:
    return 63 - __builtin_clzll(mask)


cdef extern from *:
    int __builtin_ctzll(uint64_t bits)
    int __builtin_clzll(uint64_t bits)


cdef inline bytes text_of(const Words *words, uint64_t mask):
    return (<const char *> words.name)[words.at[first_of(mask)].start:words.at[last_of(mask)].after]


cdef class Lookup:
    """Over an `Index`, which has checked its arrays."""

    def __init__(self, index):
        self.index, self.speller, self.table = index.keys, index.speller, key_table(index.keys)
        self.known_bits, self.entries, self.size = index.known_bits, index.arrays["entries"], len(index)
        self.starts, self.groups, self.species = index.starts, index.groups, index.species
        self.signatures, self.traits = index.arrays["signatures"], index.arrays["traits"]
        for trait in Trait:
            self.columns[<int> trait] = index.traits.index(trait) if trait in index.traits else -1
        self.whole_names = index.whole_names
        self.endings = tuple([f" {ending}".encode() for ending in index.spelling.endings])

    def read(self, str name, bint clues=True):
        """A `Reading` and its candidates, as bytes, which threads can share. Without `clues`, only the whole name counts."""
        cdef bytes plain = plain_bytes(name)
        cdef Search search
        cdef Reading *reading = &search.reading
        cdef Words words
        cdef Keys keys
        cdef uint64_t mask
        memset(reading, 0, sizeof(Reading))
        memset(&search.part, 0, sizeof(Candidate))
        reading.size, reading.text = len(plain), hash_range(view(name), 0, len(name))
        if self.speller.split(plain, False, &words):
            mask = all_of(words.count)
            self.speller.make_keys(&words, mask, False, &keys)
            reading.tight, reading.signature = keys.tight, keys.signature
            reading.words, reading.style = keys.words, keys.style
            self.probe(&search, keys.tight + 1 + keys.style, &keys, AS_WRITTEN)
            self.try_words(&search, &words, mask, AS_WRITTEN)
            if words.count > 1 and words.at[0].end - words.at[0].start > 1:
                words.at[0].end = words.at[0].start + 1
                self.speller.make_keys(&words, mask, False, &keys)
                reading.initialled = keys.tight
            if self.speller.split(plain, True, &words):
                self.try_whole(&search, &words, &mask)
                reading.safe_count, reading.of_vertebrate = reading.count, reading.is_settled
                if clues and not self.whole_names:
                    self.try_clues(&search, &words, mask)
            self.sum_up(&search)
        return (<char *> &search)[:<char *> &search.found[reading.count] - <char *> &search]

    cdef int probe(self, Search *search, uint64_t key, const Keys *keys, int way) noexcept:
        """Note the entries of one key, and return how many were concepts. With the way ONLY_NOTES, none is added."""
        key &= self.known_bits
        cdef int64_t i = find_key(&self.table, key), after = self.table.directory[(key >> self.table.shift) + 1]
        cdef uint32_t detail, kind, concept, members
        cdef int hits = 0
        cdef Candidate *candidate
        while 0 <= i < after and self.table.fingerprints[i] == <uint32_t> key:
            detail, kind, concept = self.entries[i] & 63, self.entries[i] >> 6 & 15, self.entries[i] >> 10
            i += 1
            if kind >= NOTE:
                if way < NUMBERED and way != UNPREFIXED and concept < NOTES:
                    search.reading.notes[concept] = max(search.reading.notes[concept], <uint8_t> detail)
                continue
            hits += 1
            candidate = self.candidate(search, concept) if way != ONLY_NOTES and concept < self.size else NULL
            if not candidate or way >= NUMBERED and candidate.ways & SAFE_WAYS:
                continue
            if way == IN_PART:
                if candidate.ways >> IN_PART & 1 and candidate.coverage != search.part.coverage:
                    continue
                candidate.cuts, candidate.coverage = search.part.cuts, search.part.coverage
                candidate.rank, candidate.spare = search.part.rank, search.part.spare
            candidate.ways |= 1 << way
            candidate.kinds |= 1 << kind
            members = 1u << (concept - candidate.first)
            if kind >= ANNOTATED:
                candidate.counts[kind - ANNOTATED] = max(candidate.counts[kind - ANNOTATED], <uint8_t> detail)
            elif kind <= SYNONYM:
                candidate.bearers |= members
                candidate.same_spelling |= <int> detail >> 2 == keys.spelling
                if <int> detail & 3 == keys.style:
                    candidate.same_case |= members
                    candidate.official |= members * (kind == SYMBOL)
            elif kind != RARE_WORD:
                candidate.bearers |= all_of(candidate.members) if detail else members
                if kind == FULL_NAME and keys.words == 1 and not detail:  # the fly's hunchback, in any case
                    candidate.same_case |= members
                    candidate.official |= members
        return hits

    cdef Candidate *candidate(self, Search *search, uint32_t concept) noexcept:
        """That of the concept's group, which is added if it is new and there is room."""
        cdef uint32_t group = self.groups[concept] if self.groups.shape[0] else concept
        cdef int k
        for k in range(search.reading.count):
            if search.found[k].group == group:
                return &search.found[k]
        if search.reading.count == MOST_CANDIDATES:
            return NULL
        cdef Candidate *candidate = &search.found[search.reading.count]
        search.reading.count += 1
        memset(candidate, 0, sizeof(Candidate))
        candidate.group, candidate.first, candidate.members = group, group, 1
        if self.groups.shape[0]:
            candidate.first, candidate.members = self.starts[group], self.starts[group + 1] - self.starts[group]
        for k in range(TRAITS):
            if self.columns[k] >= 0:
                candidate.traits[k] = self.traits[group, self.columns[k]]
        # That a fly gene has the alias ERK1/2 is no reason to stop looking.
        search.reading.is_settled |= candidate.traits[<int> VERTEBRATE] > 0 or self.columns[<int> VERTEBRATE] < 0
        return candidate

    cdef int try_words(self, Search *search, const Words *words, uint64_t mask, int way) noexcept:
        cdef Keys keys
        cdef int reworded = REWORDED if way == AS_WRITTEN else way
        cdef int size = words.at[last_of(mask)].after - words.at[first_of(mask)].start
        if size < (1 if way == AS_WRITTEN else 2 if way < NUMBERED else 3):
            return 0
        self.speller.make_keys(words, mask, way == ABBREVIATED, &keys)
        cdef int hits = self.probe(search, keys.tight, &keys, way)
        if keys.respelled != keys.tight:
            hits += self.probe(search, keys.respelled, &keys, reworded)
        if keys.bag and keys.bag != keys.tight and way != ABBREVIATED:
            hits += self.probe(search, keys.bag, &keys, reworded)
        return hits

    cdef int try_name(self, Search *search, bytes name, int way) noexcept:
        cdef Words words
        return self.speller.split(name, False, &words) and self.try_words(search, &words, all_of(words.count), way)

    cdef int try_whole(self, Search *search, Words *words, uint64_t *mask) except -1:
        """The ways that lose nothing. `mask` is left with the words that matter."""
        cdef Reading *reading = &search.reading
        cdef int i, first = 0, last = words.count - 1
        while first < last:
            if words.at[last].role.roles & (FILLER | WRAPPING):
                last -= 1
            elif words.at[first].role.roles & (FILLER | WRAPPING) and not words.at[first + 1].is_number:
                first += 1
            else:
                break
            if not reading.is_settled:
                self.try_words(search, words, all_of(last + 1) >> first << first, UNWRAPPED)
        mask[0] = all_of(last + 1) >> first << first
        if first < last and words.at[first].role.roles & PREFIX and words.at[first].small and not words.at[first + 1].is_number:
            reading.prefix_taxon = words.at[first].role.taxon
            if not reading.count:
                mask[0] &= mask[0] - 1
            self.try_words(search, words, all_of(last + 1) >> first + 1 << first + 1, UNPREFIXED)
        cdef bytes name = text_of(words, mask[0])
        cdef const uint8_t *end = <const uint8_t *> name + max(len(name) - 2, 0)
        if len(name) > 3 and end[1] == 115:
            reading.plural = is_upper(end[0]) or len(name) > 6 and end[0] not in (105, 115, 117)
            reading.plural &= not (last and words.at[last - 1].is_number)  # "KCNQ1 channels" are of one gene
            if not reading.is_settled:
                self.try_name(search, name[:len(name) - 1], SINGULAR)
        for i in range(first + 1, last + 1):
            if words.at[i].role.roles & SHORTENED:
                return self.try_words(search, words, mask[0], ABBREVIATED)
        return 0

    cdef int try_clues(self, Search *search, const Words *words, uint64_t mask) except -1:
        """The ways that lose something. A name that has matched is only tried as a family's."""
        cdef Reading *reading = &search.reading
        cdef bytes ending, initials = b"", name = text_of(words, mask)
        cdef bint numbered = words.at[last_of(mask)].is_number
        cdef Keys keys
        cdef const Word *word
        cdef int i
        word = &words.at[last_of(mask)]
        reading.ends_in_code = numbered or word.end - word.start < 2 or not word.small
        if len(name) > 2 and not (numbered and reading.is_settled):
            for ending in self.endings:
                if self.try_name(search, name + ending, NUMBERED):
                    reading.has_siblings = not numbered and self.try_name(search, name + b" 2", ONLY_NOTES) > 0
                if reading.of_vertebrate:
                    break
        if reading.safe_count:
            return 0
        self.try_parts(search, words, mask)
        if self.endings and len(name) > 3 and name[0] | 32 in b"dhm":
            self.try_name(search, name[1:], RUN_ON)
        for i in range(first_of(mask), last_of(mask) + 1):
            word = &words.at[i]
            if word.small >= RARE_LETTERS - 1:
                self.speller.make_keys(words, 1ULL << i, False, &keys)
                self.probe(search, keys.bag ^ WORD_SALT, &keys, BY_RARE_WORD)
            initials += (<const char *> words.name)[word.start:word.end if word.is_number else word.start + 1]
        if self.endings and reading.signature:
            self.try_name(search, initials, INITIALS)
        return 0

    cdef int try_parts(self, Search *search, const Words *words, uint64_t mask) noexcept:
        """Leave out words at either end and at most one inside: few first, and one more than the fewest that match."""
        cdef int first = first_of(mask), last = last_of(mask), count = last - first + 1
        cdef int i, gone, head, gap, tail, letters = 0, kept_letters
        cdef float spare[MOST_PIECES]
        cdef uint64_t kept
        cdef bint hits = False
        cdef Keys keys
        cdef Search notes
        cdef Candidate *part = &search.part
        cdef const Word *word
        if count > MOST_PIECES:
            return 0
        for i in range(first, last + 1):
            memset(&notes.reading, 0, sizeof(Reading))
            self.probe(&notes, words.at[i].stem ^ WORD_SALT, &keys, ONLY_NOTES)
            spare[i - first] = (notes.reading.notes[<int> SPARE_WORD] - notes.reading.notes[<int> KEPT_WORD]) / 8.0
            letters += words.at[i].end - words.at[i].start
        for gone in range(1, count):
            for head in range(gone + 1):
                for gap in range(head, count - 1):  # at `head` there is none
                    tail = gone - head - (gap > head)
                    if tail < 0 or gap > head and gap >= count - tail - 1:
                        break
                    kept = all_of(last + 1 - tail) >> first + head << first + head & ~((gap > head) * 1ULL << first + gap)
                    part.cuts = CUT_HEAD * (head > 0) | CUT_TAIL * (tail > 0) | CUT_INSIDE * (gap > head)
                    part.spare, kept_letters = 4, letters
                    for i in range(first, last + 1):
                        word = &words.at[i]
                        if not kept >> i & 1:
                            if word.role.roles & ESSENTIAL:
                                break
                            kept_letters -= word.end - word.start
                            part.cuts |= CUT_NUMBER if word.is_number else CUT_CODE * (word.capitals > 1)
                            if not word.role.roles & (FILLER | WRAPPING):
                                part.spare = min(part.spare, spare[i - first])
                        if i > first and is_glued(words, i) and (kept >> i ^ kept >> i - 1) & 1:
                            part.cuts |= CUT_WORD
                    else:
                        part.coverage = 100 * kept_letters // letters
                        hits |= self.try_words(search, words, kept, IN_PART) > 0
            if part.rank:
                break
            part.rank = hits
        return 0

    cdef void sum_up(self, Search *search) noexcept:
        """Fetch what is known of each group, and see which species have the name."""
        cdef Reading *reading = &search.reading
        cdef Candidate *candidate
        cdef uint64_t bit
        cdef uint32_t member
        cdef int k
        for k in range(reading.count):
            candidate = &search.found[k]
            candidate.signature = self.signatures[candidate.group] if self.signatures.shape[0] else 0
            for member in range(candidate.members if self.species.shape[0] else 0):
                bit = 1ULL << min(<int> self.species[candidate.first + member], LAST_SPECIES_BIT)
                candidate.species |= bit
                if k < reading.safe_count:
                    reading.bearers |= bit * (candidate.bearers >> member & 1)
                    reading.same_case |= bit * (candidate.same_case >> member & 1)
                    reading.official |= bit * (candidate.official >> member & 1)


def is_known(bytes reading, bint widely=False):
    """Whether a vocabulary has the whole name. `widely` asks for a vertebrate's gene, and not as a mere annotation."""
    cdef const Reading *own = <const Reading *> <char *> reading
    cdef const Candidate *candidate
    cdef int k
    for k in range(own.safe_count):
        candidate = candidates_of(own) + k
        if candidate.kinds & (1 << (ANNOTATED if widely else MODEL_LABELLED)) - 1:
            if not widely or candidate.traits[<int> VERTEBRATE]:
                return True
    return False


def candidates(bytes reading, bint safe=False):
    """Each as a dictionary. `safe` keeps those that match the whole name."""
    cdef const Reading *own = <const Reading *> <char *> reading
    cdef Candidate candidate
    found = []
    for k in range(own.safe_count if safe else own.count):
        candidate = candidates_of(own)[k]
        found.append((
            candidate.group, candidate.ways, candidate.kinds, candidate.bearers, candidate.same_case, candidate.official
        ))
    return found
