# From a name to the groups of orthologues that it may mean, by way of its spelling variants.
#
# An entry of the table, from its lowest bit: detail 5 | style 2 | kind 3 | member 4 | group 22 | fingerprint 28.
# The top 16 bits of a key choose a bucket, and its lowest 28 are the fingerprint.

cpdef enum Kind:
    SYMBOL_OF_GENE
    SYNONYM
    FULL_NAME
    DESIGNATION
    SEEN           # in annotated text; the detail counts documents
    SEEN_FAMILY    # annotated as a family; likewise
    LISTED_FAMILY  # with a detail of 1, a name that is never taken as a gene's alias
    FOREIGN_GENE   # of a species that has no ids here

cdef enum:  # how a name was changed before it matched; those before NUMBERED lose nothing
    AS_WRITTEN
    REWORDED
    UNWRAPPED
    UNPREFIXED
    SHORTENED  # "IL-7 receptor" as IL7R
    SINGULAR
    NUMBERED   # "Akt" as AKT1
    UNNUMBERED
    BRACKETED
    HEADLESS
    TAILLESS
    GAPPED
    INITIALS
    RARE_WORD
    RUN_ON  # a species' letter before a name in lower case: htau, Dmyc
    VARIANTS

cdef enum:
    WHOLE_GROUP = 15  # as a member
    MOST_CANDIDATES = 24
    MOST_CUTS = 4
    SAFE_VARIANTS = (1 << NUMBERED) - 1

cpdef enum:  # a word that few genes' names have is a key too
    RARE_LETTERS = 5
    RARE_SALT = 0x5555555

cdef struct Table:
    const uint64_t *entries
    const uint32_t *buckets
    uint32_t groups
    bint whole_names  # try no variant that loses something

cdef struct Candidate:
    uint32_t group
    uint16_t variants   # bits
    uint8_t kinds       # bits
    uint8_t seen
    uint16_t members    # bits: those that bear the name themselves
    uint16_t same_case  # and in this case
    uint16_t official   # and as their symbol
    uint8_t coverage    # percent of the name that matched
    uint8_t same_spelling

cdef struct Facts:  # about a name itself
    Keys keys
    int size, count, safe_count, seen_family, prefix
    bint listed_family, no_gene, foreign, has_siblings, plural, worm_like, bacterial

cdef struct Search:
    Table *table
    Facts *facts
    Candidate found[MOST_CANDIDATES]


cdef int probe(Search *search, uint64_t key, Keys *keys, int variant, int size) noexcept:
    """Note the entries of one key, and return how many were genes."""
    cdef Table *table = search.table
    cdef Facts *facts = search.facts
    cdef uint64_t entry, fingerprint = key & 0xFFFFFFF
    cdef uint32_t i, group, members, first = table.buckets[key >> 48], last = table.buckets[(key >> 48) + 1]
    cdef int k, kind, hits = 0
    cdef Candidate *candidate
    # Fingerprints are sorted and evenly spread, so start where this one should be.
    i = first + ((last - first) * fingerprint >> 28)
    while i > first and table.entries[i - 1] >> 36 >= fingerprint:
        i -= 1
    while i < last and table.entries[i] >> 36 <= fingerprint:
        entry = table.entries[i]
        i += 1
        if entry >> 36 != fingerprint:
            continue
        kind, group = (entry >> 7) & 7, (entry >> 14) & 0x3FFFFF
        if kind > SEEN:
            if variant < NUMBERED:
                facts.foreign |= kind == FOREIGN_GENE
                facts.listed_family |= kind == LISTED_FAMILY
                facts.no_gene |= kind == LISTED_FAMILY and entry & 31 == 1 and variant != UNPREFIXED
                if kind == SEEN_FAMILY:
                    facts.seen_family = max(facts.seen_family, <int> (entry & 31))
            continue
        hits += 1
        k = 0
        while k < facts.count and search.found[k].group != group:
            k += 1
        if variant == VARIANTS or k == MOST_CANDIDATES or group >= table.groups:
            continue
        candidate = &search.found[k]
        if k == facts.count:
            facts.count += 1
            memset(candidate, 0, sizeof(Candidate))
            candidate.group = group
        elif variant >= NUMBERED and candidate.variants & SAFE_VARIANTS:
            continue
        candidate.variants |= 1 << variant
        candidate.kinds |= 1 << kind
        candidate.coverage = max(<int> candidate.coverage, min(100, 100 * size // facts.size))
        if kind == SEEN:
            candidate.seen = max(<int> candidate.seen, <int> (entry & 31))
            continue
        members = 0xFFFF if (entry >> 10) & 15 == WHOLE_GROUP else 1 << ((entry >> 10) & 15)
        candidate.members |= members
        candidate.same_spelling |= <int> (entry & 31) == keys.spelling
        if kind == FULL_NAME and keys.tokens == 1 and members != 0xFFFF:  # the fly's hunchback, in any case
            candidate.same_case |= members
            candidate.official |= members
        if <int> (entry >> 5) & 3 == keys.style:
            candidate.same_case |= members
            if kind == SYMBOL_OF_GENE:
                candidate.official |= members
    return hits


cdef int try_name(Search *search, const uint8_t *name, int size, int variant) noexcept:
    """With the variant VARIANTS, matches are only counted."""
    cdef Keys keys
    cdef int hits, reworded = REWORDED if variant == AS_WRITTEN else variant
    if size < (1 if variant == AS_WRITTEN else 2 if variant < NUMBERED else 3):
        return 0
    make_keys(name, size, &keys)
    if variant == AS_WRITTEN:
        search.facts.keys = keys
    hits = probe(search, keys.tight, &keys, variant, size)
    if keys.arabic != keys.tight:
        hits += probe(search, keys.arabic, &keys, reworded, size)
    if keys.bag and keys.bag != keys.tight:
        hits += probe(search, keys.bag, &keys, reworded, size)
    return hits


cdef int try_joined(
    Search *search, const uint8_t *head, int head_size, const uint8_t *tail, int tail_size, int variant
) noexcept:
    cdef uint8_t joined[LONGEST_NAME + 8]
    memcpy(joined, head, head_size)
    memcpy(joined + head_size, tail, tail_size)
    return try_name(search, joined, head_size + tail_size, variant)


cdef inline int end_of_word(const uint8_t *name, int i, int size) noexcept:
    while i < size and is_alnum(name[i]):
        i += 1
    return i


cdef inline int next_word(const uint8_t *name, int i, int size) noexcept:
    i = end_of_word(name, i, size)
    while i < size and not is_alnum(name[i]):
        i += 1
    return i


cdef inline int last_word(const uint8_t *name, int size) noexcept:
    while size and is_alnum(name[size - 1]):
        size -= 1
    return size


cdef inline int trimmed(const uint8_t *name, int size) noexcept:
    while size and not is_alnum(name[size - 1]):
        size -= 1
    return size


cdef int role_of_word(const uint8_t *word, int size) noexcept:
    cdef uint64_t hash = SEED
    cdef int i
    for i in range(size):
        hash = extend(hash, lowered(word[i]))
    return role_of(hash).role


cdef inline bint is_wrapping(const uint8_t *word, int size) noexcept:
    return role_of_word(word, size) in (FILLER, WRAPPING)


cdef inline bint is_essential(const uint8_t *name, int i, int size) noexcept:
    return role_of_word(name + i, end_of_word(name, i, size) - i) == ESSENTIAL


cdef int prefix_length(const uint8_t *name, int size) noexcept:
    """Of the h in hTERT, the si in siMyc, the p- in p-Akt or the At in AtMYB2."""
    cdef int i = 1
    if size < 3:
        return 0
    if is_upper(name[0]):
        return 2 if size > 4 and is_lower(name[1]) and is_upper(name[2]) and is_letter(name[3]) else 0
    while i < 3 and is_lower(name[i]):
        i += 1
    if not is_lower(name[0]) or i + 1 >= size:
        return 0
    return i if is_upper(name[i]) else i + 1 if name[i] == 45 and is_letter(name[i + 1]) else 0


cdef void try_parts(Search *search, const uint8_t *name, int size) noexcept:
    """The variants that lose something, for a name that has no better."""
    cdef int i, k, cuts, count = 0
    cdef Keys word
    cdef uint8_t initials[LONGEST_NAME]
    cdef const uint8_t *bracket = <const uint8_t *> memchr(name, 40, size)
    if bracket:
        i = k = bracket - name
        while k < size and name[k] != 41:
            k += 1
        try_joined(search, name, i, name + k, size - k, BRACKETED)
        try_name(search, name + i + 1, k - i - 1, BRACKETED)
    if size > 3 and name[size - 1] == 49 and not is_digit(name[size - 2]):
        try_name(search, name, trimmed(name, size - 1), UNNUMBERED)
    i = 0
    for cuts in range(MOST_CUTS):
        if is_essential(name, i, size):
            break
        i = next_word(name, i, size)
        if try_name(search, name + i, size - i, HEADLESS):
            break
    if size > 3 and name[0] | 32 in (100, 104, 109) and is_letter(name[1]):
        try_name(search, name + 1, size - 1, RUN_ON)
    i = size
    for cuts in range(MOST_CUTS):
        if i == 0 or is_essential(name, last_word(name, i), size):
            break
        k, i = i, trimmed(name, last_word(name, i))
        if is_lower(name[0]) and is_upper(name[last_word(name, k)]) and memchr(name, 32, i):
            break  # "inner membrane protein YeiH" is named by its last word
        if try_name(search, name, i, TAILLESS):
            break
    # An isoform's letter or an allele run on to a symbol: Cx43a, p27Kip1, KrasG12D.
    for i in range(min(size, 12) - 1, 2, -1):
        if end_of_word(name, i, size) < size:
            break
        k = i + 1 < size and is_lower(name[i - 1]) != is_lower(name[i])  # the case changes, and not for one letter
        if is_letter(name[i]) and (is_digit(name[i - 1]) or k):
            if is_alnum(name[i - 1]) and try_name(search, name, i, TAILLESS):
                break
    i = 0
    while i < size and count < 10:
        k = next_word(name, i, size)
        if i and k < size and is_letter(name[i]) and k - i > WORD_LETTERS and not is_essential(name, i, size):
            try_joined(search, name, i, name + k, size - k, GAPPED)
        if search.facts.keys.style <= CAPITALISED and end_of_word(name, i, size) - i >= RARE_LETTERS:
            make_keys(name + i, end_of_word(name, i, size) - i, &word)
            probe(search, word.bag ^ RARE_SALT, &word, RARE_WORD, k - i)
        initials[count] = name[i]
        count += 1
        while is_digit(name[i]) and i + 1 < k and is_digit(name[i + 1]):
            i += 1
            initials[count] = name[i]
            count += 1
        i = k
    if i == size and search.facts.keys.signature:
        try_name(search, initials, count, INITIALS)


cdef tuple SHORTENED_WORDS = tuple(word.encode() for word in name_words.SHORTENED)


cdef int shortened_length(const uint8_t *name, int size) noexcept:
    cdef bytes word
    for word in SHORTENED_WORDS:
        if opens_with(name, size, word):
            return len(word)
    return 0


cdef void look_up(Search *search, const uint8_t *name, int size) noexcept:
    cdef Facts *facts = search.facts
    cdef int i, k, hits, whole = size
    memset(facts, 0, sizeof(Facts))
    facts.size = size
    if not 0 < size <= LONGEST_NAME:
        return
    hits = try_name(search, name, size, AS_WRITTEN)
    size = trimmed(name, size)
    while True:
        i = next_word(name, 0, size)
        if i < size and is_wrapping(name, end_of_word(name, 0, size)):
            name, size = name + i, size - i
            continue
        i = last_word(name, size)
        if i == 0 or not is_wrapping(name + i, size - i):
            break
        size = trimmed(name, i)
    if size == 0:
        return
    if size < whole and not hits:
        hits = try_name(search, name, size, UNWRAPPED)
    facts.worm_like = 4 < size < 9 and facts.keys.style == LOWER and name[3] == 45 and is_digit(name[4])
    facts.bacterial = size == 4 and is_lower(name[1]) and is_lower(name[2]) and is_upper(name[3])
    i = prefix_length(name, size)
    if i:
        facts.prefix = name[0] | (name[1] << 8 if i > 1 and name[1] != 45 else 0)
        hits += try_name(search, name + i, size - i, UNPREFIXED)
        if not hits and is_lower(name[0]):
            name, size = name + i, size - i
    if size > 3 and name[size - 1] == 115:
        facts.plural = is_upper(name[size - 2]) or size > 6 and name[size - 2] not in (105, 115, 117)
        i = trimmed(name, last_word(name, size))
        facts.plural &= not (i and is_digit(name[i - 1]))  # "KCNQ1 channels" are of one gene
        if not hits:
            hits = try_name(search, name, size - 1, SINGULAR)
    elif size > 3 and name[size - 1] == 112 and is_digit(name[size - 2]) and not hits:  # yeast's Cdc42p
        hits = try_name(search, name, size - 1, UNWRAPPED)
    for i in range(2, size - 5):
        if name[i] == 32 and (k := shortened_length(name + i + 1, size - i - 1)):
            hits += try_joined(search, name, i + 2, name + i + 1 + k, size - i - 1 - k, SHORTENED)
            break
    facts.safe_count = facts.count
    if search.table.whole_names:
        return
    if not is_digit(name[size - 1]) and size > 2:
        if try_joined(search, name, size, b" 1", 2, NUMBERED):
            facts.has_siblings = try_joined(search, name, size, b" 2", 2, VARIANTS) > 0
    elif not hits:
        try_joined(search, name, size, b" a", 2, NUMBERED)
        try_joined(search, name, size, b" 1", 2, NUMBERED)  # miR-138 as MIR138-1
    if not hits:
        try_parts(search, name, size)
