# A name's keys: hashes that its usual spellings share. Names arrive normalised, as UTF-8.
#
# tight: letters and digits run together, in lower case, Greek letters as Latin ones: NF-κB1 = NFKB1.
# bag:   the words in any order, without plurals and filler: "type II collagens" = "collagen 2".

cdef enum:
    LONGEST_NAME = 200  # bytes; anything longer is not looked up
    MOST_ROLES = 256
    WORD_LETTERS = 4    # a shorter run of letters is a symbol, whose order matters

cdef enum:  # the case of a name's letters
    LOWER
    CAPITALISED
    UPPER
    MIXED

cdef enum:  # what a word is to a name
    ORDINARY
    FILLER    # left out of a bag
    WRAPPING  # may be cut from either end
    ESSENTIAL  # without it, the name is another gene's
    NUMERAL   # Roman
    RESPELLED

cdef struct Keys:
    uint64_t tight
    uint64_t arabic     # the tight key with Roman numerals as digits
    uint64_t bag        # 0 if the name has no real word
    uint64_t signature  # a bit for each real word
    int style
    int spelling        # five bits that tell apart the spellings of one tight key
    int tokens

cdef struct Role:
    int role
    char stand_in[16]

cdef uint64_t SEED = 0xCBF29CE484222325
cdef Numbering ROLE_NUMBERS = Numbering(MOST_ROLES)
cdef Role ROLES[MOST_ROLES]
cdef char GREEK[26][8]  # by initial


cdef inline uint64_t extend(uint64_t hash, unsigned int c) noexcept:
    return (hash ^ c) * 0x100000001B3ULL


cdef inline uint64_t extend_by(uint64_t hash, const char *letters) noexcept:
    while letters[0]:
        hash = extend(hash, letters[0])
        letters += 1
    return hash


cdef inline uint64_t mix(uint64_t hash) noexcept:
    hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15ULL
    hash = (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9ULL
    return hash ^ (hash >> 32)


cdef inline bint is_letter(unsigned int c) noexcept:
    return is_lower(c | 32u) or c >= 128


cdef inline bint is_alnum(unsigned int c) noexcept:
    return is_letter(c) or is_digit(c)


cdef inline unsigned int lowered(unsigned int c) noexcept:
    return c | 32u if is_upper(c) else c


cdef inline Role *role_of(uint64_t word) noexcept:
    """The word's entry, or an empty one, whose role is ORDINARY."""
    return &ROLES[slot_of(ROLE_NUMBERS, word).number]


cdef fill_roles():
    cdef Role *entry
    for role, words in (
        (FILLER, name_words.FILLER),
        (WRAPPING, name_words.WRAPPING),
        (ESSENTIAL, name_words.ESSENTIAL),
        (NUMERAL, name_words.NUMERALS),
        (RESPELLED, name_words.RESPELLED),
    ):
        for word in words:
            assert ROLE_NUMBERS.count + 1 < MOST_ROLES
            entry = &ROLES[insert(ROLE_NUMBERS, extend_by(SEED, word.encode())).number]
            entry.role = role
            if role >= NUMERAL:
                strncpy(entry.stand_in, words[word].encode(), 15)
    for word in name_words.GREEK:
        strncpy(GREEK[ord(word[0]) - 97], word.encode(), 7)


fill_roles()


cdef inline int opens_with(const uint8_t *name, int size, const char *word) noexcept:
    """The length of `word` if `name` opens with it in any case, else 0."""
    cdef int i = 0
    while word[i]:
        if i == size or name[i] | 32 != word[i]:
            return 0
        i += 1
    return i


cdef inline int greek_length(const uint8_t *name, int size) noexcept:
    return opens_with(name, size, GREEK[(name[0] | 32) - 97]) if size >= 4 and is_lower(name[0] | 32) else 0


cdef void make_keys(const uint8_t *name, int size, Keys *keys) noexcept:
    cdef uint64_t tight = SEED, arabic = SEED, spelling = SEED, bag = 0, word, singular
    cdef int i = 0, start, k, greek, numbers = 0, capitals = 0, small = 0
    cdef bint number, after_number = False, opens_upper = False
    cdef Role *role
    keys.tokens, keys.signature = 0, 0
    while i < size:
        if not is_alnum(name[i]):
            i += 1
            continue
        start, number = i, is_digit(name[i])
        greek = greek_length(name + i, size - i)
        i += 1
        if number:
            while i < size and is_digit(name[i]):
                i += 1
            if after_number:  # Nkx2-1 is not Nkx21
                tight, arabic = extend(tight, 46), extend(arabic, 46)
        elif greek == size:  # the fly's Delta is not its d
            i = size
        elif not greek:
            while i < size and is_letter(name[i]) and not greek_length(name + i, size - i):
                i += 1
        word = singular = SEED
        for k in range(start, i):
            singular, word = word, extend(word, lowered(name[k]))
            tight = extend(tight, lowered(name[k]))
            if not greek or greek == size:
                opens_upper |= is_upper(name[k]) and capitals + small == 0
                capitals += is_upper(name[k])
                small += is_lower(name[k])
        spelling = extend(spelling + word, greek)
        role = role_of(word)
        if role.role >= NUMERAL and (keys.tokens or role.role == RESPELLED or i - start > 1):
            word, arabic = extend_by(SEED, role.stand_in), extend_by(arabic, role.stand_in)
            number = role.role == NUMERAL
        else:
            for k in range(start, i):
                arabic = extend(arabic, lowered(name[k]))
            if i - start > WORD_LETTERS and name[i - 1] == 115:
                word = singular
        if role.role != FILLER:
            numbers += number
            bag += mix(word) * (2 * numbers - 1 if number else 1)  # numbers keep their order
            if not number and i - start >= WORD_LETTERS:
                keys.signature |= 1ULL << (mix(word) & 63)
        i = max(i, start + greek)
        after_number = is_digit(name[start])
        keys.tokens += 1
    keys.tight, keys.arabic, keys.bag = mix(tight), mix(arabic), bag if keys.signature else 0
    keys.spelling = mix(spelling) & 31
    if capitals and small:
        keys.style = CAPITALISED if opens_upper and capitals == 1 else MIXED
    else:
        keys.style = UPPER if capitals else LOWER


cdef inline bytes plain_bytes(str name):
    return (name if name.isascii() else normalize(name)).encode("utf-8", "replace")


def keys_of(list names):
    """For each name, a row of its tight key, bag key, signature, style, spelling and tokens; zeros if it has no key."""
    rows = np.zeros((len(names), 6), np.uint64)
    cdef uint64_t[:, ::1] row = rows
    cdef Keys keys
    cdef bytes name
    cdef Py_ssize_t i
    for i in range(len(names)):
        name = plain_bytes(names[i])
        if len(name) <= LONGEST_NAME:
            make_keys(name, len(name), &keys)
            if keys.tokens:
                row[i, 0], row[i, 1], row[i, 2] = keys.tight, keys.bag, keys.signature
                row[i, 3], row[i, 4], row[i, 5] = keys.style, keys.spelling, keys.tokens
    return rows
