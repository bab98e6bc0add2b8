# What the three choices see. A change here needs the index trained again, and a new LAYOUT in index.py.

cdef enum:
    MOST_SLOTS = 32  # a slot is a species of the index, or all the others of one class

cdef enum:  # where each part of a group's row starts
    OF_NO_GENE = 0
    OF_MATCH = 15
    OF_PARTNER = 46
    OF_GROUP = 55
    OF_CONTEXT = 62

cpdef enum Class:
    HUMAN_CLASS
    MOUSE_CLASS
    FLY_CLASS
    OTHER_CLASS
    NEAR_FOREIGN  # vertebrates that the index lacks
    FAR_FOREIGN   # all else that it lacks

cpdef enum Trait:  # of a group, each a byte
    CODING
    PSEUDO
    NAMES      # 16 log(1 + count), and so are the next two
    IN_TEXT
    ANNOTATED
    MEDICAL    # has an entry in OMIM
    STEM       # a hash of the symbol's first letters
    STEM_MORE

cdef struct Name:  # a distinct name in a document
    Facts facts
    Py_ssize_t first        # of its candidates
    Py_ssize_t partner      # its long form, short form or alias; or -1
    bint mentioned, is_short, is_alias, has_meaning
    uint32_t beside         # bits: the slots whose words stand before it somewhere
    int prefix_slot
    int chosen              # its gene wherever no species is named nearby
    Candidate meaning
    float certainty

cdef struct Evidence:  # for one slot in a document
    float words[STRENGTHS]
    float early, first, beside, prefixed, matched, same_case, official, lower_case, alone

cdef struct Context:
    Evidence slots[MOST_SLOTS]
    float probability[MOST_SLOTS]
    float log_probability[MOST_SLOTS]
    float words[STRENGTHS]
    float names, capitalised, lower, unmatched, foreign, only_foreign, worm_like, bacterial
    float near, far  # the probabilities of the two foreign slots


cdef inline float damped(float count) noexcept:
    return logf(1 + count) if count else 0


cdef inline int count_bits(uint64_t bits) noexcept:
    """The builtin is a library call on baseline x86-64."""
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56


cdef inline float overlap(uint64_t words, uint64_t signature) noexcept:
    """The share of `words` in a group's names, beyond what chance gives."""
    if not words:
        return 0
    return count_bits(words & signature) / (count_bits(words) + 0.5) - count_bits(signature) / 64.0


cdef void describe_species(float *row, Context *context, int slot, int category) noexcept:
    cdef Evidence *seen = &context.slots[slot]
    cdef float names = context.names + 2
    cdef int k
    row[56], row[57] = damped(min(seen.words[3], 12)), seen.words[3] / (context.words[3] + 1)
    row[58] = row[57] if context.words[0] == 0 else 0
    for k in range(3):
        row[k] = damped(min(seen.words[k], 12))
        row[3 + k] = seen.words[k] / (context.words[k] + 0.5)
    row[6], row[7], row[8] = seen.words[0] > 0, seen.early, seen.first
    row[9], row[10] = damped(min(seen.beside, 6)), damped(min(seen.prefixed, 4))
    row[11], row[12], row[13] = 2 * seen.matched / names, 2 * seen.same_case / names, 2 * seen.alone / names
    row[14] = seen.words[0] + seen.words[1] > 0
    if category != OTHER_CLASS:
        k = 15 + 7 * (category - (category > OTHER_CLASS))
        row[k], row[k + 1], row[k + 2], row[k + 3] = 1, row[0], row[1], row[2]
        row[k + 4], row[k + 5] = 2 * context.capitalised / names, 2 * context.lower / names
        row[k + 6] = 2 * context.unmatched / names
    row[54], row[55] = 2 * seen.official / names, 10 * seen.lower_case / names
    if category == FAR_FOREIGN:
        row[50], row[51] = 3 * context.foreign / names, 4 * context.only_foreign / names
        row[52], row[53] = 4 * context.worm_like / names, 3 * context.bacterial / names


cdef void describe_no_gene(float *row, Name *name, Name *partner) noexcept:
    cdef Facts *facts = &name.facts
    row[0], row[1], row[2], row[3] = 1, damped(facts.seen_family), facts.listed_family, facts.has_siblings
    row[4], row[5], row[6] = facts.plural, facts.size <= 2, facts.size == 3
    row[7], row[8], row[9] = facts.keys.style == LOWER, facts.safe_count == 0, facts.keys.tokens == 1
    if partner:
        row[10], row[11] = damped(partner.facts.seen_family), partner.facts.listed_family
        row[12], row[13] = partner.facts.plural, name.is_short and partner.facts.safe_count == 0
        row[14] = name.is_short and not partner.mentioned


cdef void describe_match(float *row, Candidate *own, Facts *facts) noexcept:
    cdef int k
    cdef bint safe = own.variants & SAFE_VARIANTS
    for k in range(SEEN + 1):
        row[k] = own.kinds >> k & 1
    row[5], row[6], row[7], row[8] = damped(own.seen), own.same_case != 0, own.official != 0, own.same_spelling
    row[9], row[10] = 0 if safe else 2 - own.coverage / 50.0, safe and facts.safe_count == 1
    row[11], row[12] = safe and own.kinds >> SYMBOL_OF_GENE & 1, safe and facts.size > 3 and facts.keys.tokens > 1
    row[13], row[14] = safe, safe and count_bits(own.members) > 1
    row[15] = own.variants >> NUMBERED & 1 and not facts.has_siblings
    for k in range(VARIANTS):
        row[16 + k] = own.variants >> k & 1


cdef void describe_partner(float *row, Candidate *own, Candidate *other, Name *name) noexcept:
    cdef bint safe = other.variants & SAFE_VARIANTS
    if name.is_alias:
        row[0] = safe
    elif name.is_short:
        row[1], row[2] = safe, not safe
    else:
        row[3], row[4] = safe, not safe
    row[5], row[6], row[7] = own == NULL, other.kinds >> SYMBOL_OF_GENE & 1, damped(other.seen)
    row[8] = not safe and own == NULL


cdef void describe_group(float *row, const uint8_t *traits) noexcept:
    row[0], row[1], row[2], row[3] = 1, traits[<int> CODING], traits[<int> PSEUDO], traits[<int> MEDICAL]
    row[4], row[5], row[6] = traits[<int> NAMES] / 32.0, traits[<int> IN_TEXT] / 48.0, traits[<int> ANNOTATED] / 24.0


cdef void describe_member(
    float *row, Name *name, Context *context, int slot, int category, int member, int beside, int nearby
) noexcept:
    """`member` is -1 for a species that the index lacks."""
    cdef Facts *facts = &name.facts
    cdef int k
    row[0], row[1] = context.log_probability[slot] / 2, 2 * context.probability[slot]
    row[2], row[3], row[4] = beside == slot, nearby == slot, name.beside >> slot & 1
    row[5], row[6] = name.prefix_slot == slot, context.slots[slot].words[0] > 0
    if member >= 0:
        row[7], row[8] = name.meaning.members >> member & 1, name.meaning.same_case >> member & 1
        row[9] = name.meaning.official >> member & 1
        row[47] = 2 * row[9] * (facts.keys.style == LOWER)
    if category != OTHER_CLASS:
        k = 10 + 6 * (category - (category > OTHER_CLASS))
        row[k], row[k + 1 + facts.keys.style] = 1, facts.size < 9
        row[k + 5] = row[0]
    if category == FAR_FOREIGN:
        row[40], row[41], row[42] = facts.foreign, facts.worm_like, facts.bacterial
        row[43], row[44] = name.meaning.official != 0, name.meaning.same_case != 0
        row[45], row[46] = name.certainty, name.meaning.seen > 0
