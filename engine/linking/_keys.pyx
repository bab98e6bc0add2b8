"""A name's keys: hashes that its usual spellings share. Stored indexes depend on every bit of them.

tight: letters and digits run together, in lower case, Greek letters as Latin ones: NF-κB1 = NFKB1.
bag:   the words in any order, without endings and filler: "type II collagens" = "collagen 2".
"""

from libc.string cimport memcmp, strncpy

import numpy as np

from genepipe.core.text.normalize import normalize_all

from genepipe.core.text.characters cimport is_digit, is_lower, is_upper

cdef uint64_t SEED = 0xCBF29CE484222325


cdef inline uint64_t extend(uint64_t hash, unsigned int c) noexcept:
    return (hash ^ c) * 0x100000001B3ULL


cdef inline uint64_t extend_by(uint64_t hash, const uint8_t *letters, Py_ssize_t size) noexcept:
    cdef Py_ssize_t i
    for i in range(size):
        hash = extend(hash, letters[i] | 32u if is_upper(letters[i]) else letters[i])
    return hash


cdef inline uint64_t mix(uint64_t hash) noexcept:
    hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15ULL
    hash = (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9ULL
    return hash ^ (hash >> 32)


cdef inline bint is_letter(unsigned int c) noexcept:
    return is_lower(c | 32u) or c >= 128


cdef bytes plain_bytes(str name):
    return (name if name.isascii() and "\n" not in name else normalize_all([name])[0]).encode("utf-8", "replace")


cdef class Speller:
    """Cuts names into words, by the rules of a `Spelling`."""

    def __init__(self, spelling):
        cdef Role *role
        cdef bytes text
        lists = (
            spelling.filler, spelling.wrapping, spelling.essential, spelling.shortened, spelling.prefixes,
            spelling.numerals, spelling.respelled,
        )
        self.numbers, self.room = Numbering(256), bytearray((sum(map(len, lists)) + 1) * sizeof(Role))
        self.roles = <Role *> <char *> self.room  # the first is that of an ordinary word
        self.suffixes = tuple([suffix.encode() for suffix in spelling.suffixes])
        for bit, words in enumerate(lists):
            for word in words:
                text = word.encode()
                role = self.roles + insert(self.numbers, extend_by(SEED, text, len(text))).number
                role.roles |= 1 << bit
                if 1 << bit == PREFIX:
                    role.taxon = words[word]
                elif 1 << bit >= NUMERAL:
                    text = words[word].encode()
                    strncpy(role.stand_in, text, sizeof(role.stand_in) - 1)
                    role.stem = self.stem(text, len(text))
        for word in spelling.greek:
            strncpy(self.greek[(ord(word[0]) - 97) % 26], word.encode(), 7)

    cdef int greek_length(self, const uint8_t *name, int size) noexcept:
        if size < 4 or not is_lower(name[0] | 32):
            return 0
        cdef const char *word = self.greek[(name[0] | 32) - 97]
        cdef int i = 0
        while word[i]:
            if i == size or name[i] | 32 != word[i]:
                return 0
            i += 1
        return i

    cdef uint64_t stem(self, const uint8_t *word, int size) noexcept:
        cdef bytes suffix
        cdef int kept
        if size > WORD_LETTERS:
            for suffix in self.suffixes:
                kept = size - len(suffix)
                if kept >= WORD_LETTERS and not memcmp(word + kept, <char *> suffix, size - kept):
                    return extend_by(SEED, word, kept)
        return extend_by(SEED, word, size)

    cdef bint wraps(self, const uint8_t *word) noexcept:
        """Whether a run of letters is one such as mRNA, which stays whole."""
        cdef int size = 0
        while is_letter(word[size]):
            size += 1
        return self.roles[slot_of(self.numbers, extend_by(SEED, word, size)).number].roles & WRAPPING

    cdef bint split(self, bytes text, bint at_capitals, Words *words) noexcept:
        """A word is a run of letters, a run of digits or a Greek letter. False if there is none, or too many."""
        cdef const uint8_t *name = text
        cdef int i = 0, k, greek, size = len(text)
        cdef Word *word
        words.name, words.count = name, 0
        while i < size <= LONGEST_NAME:
            if not is_letter(name[i]) and not is_digit(name[i]):
                i += 1
                continue
            if words.count == MOST_WORDS:
                return False
            word = &words.at[words.count]
            words.count += 1
            word.start, word.is_number, word.capitals, word.small = i, is_digit(name[i]), 0, 0
            greek = self.greek_length(name + i, size - i)
            i += 1
            if word.is_number:
                while i < size and is_digit(name[i]):
                    i += 1
            elif greek == size:  # the fly's Delta is not its d
                i = size
            elif not greek:
                while i < size and is_letter(name[i]) and not self.greek_length(name + i, size - i):
                    if at_capitals and is_upper(name[i]) and is_lower(name[i - 1]) and not self.wraps(name + word.start):
                        break
                    i += 1
            word.end = i
            word.after = i = max(i, word.start + greek)
            if word.end == word.after:
                for k in range(word.start, word.end):
                    word.capitals += is_upper(name[k])
                    word.small += is_lower(name[k])
            word.hash = extend_by(SEED, name + word.start, word.end - word.start)
            word.stem = self.stem(name + word.start, word.end - word.start)
            word.role = self.roles + slot_of(self.numbers, word.hash).number
        return words.count > 0

    cdef void make_keys(self, const Words *words, uint64_t mask, bint shorten, Keys *keys) noexcept:
        """Of the words in `mask`. With `shorten`, the IL-7 receptor is IL7R."""
        cdef uint64_t tight = SEED, respelled = SEED, spelling = SEED, bag = 0, stem
        cdef int i, size, roles, numbers = 0, capitals = 0, small = 0
        cdef bint is_number, after_number = False, opens_upper = False
        cdef const Word *word
        cdef const char *letter
        keys.words, keys.signature = 0, 0
        for i in range(words.count):
            if not mask >> i & 1:
                continue
            word = &words.at[i]
            roles, is_number, stem = word.role.roles, word.is_number, word.stem
            size = 1 if shorten and roles & SHORTENED else word.end - word.start
            if is_number and after_number:  # Nkx2-1 is not Nkx21
                tight, respelled = extend(tight, 46), extend(respelled, 46)
            tight = extend_by(tight, words.name + word.start, size)
            if roles & RESPELLED or roles & NUMERAL and (keys.words or size > 1):
                stem, is_number, letter = word.role.stem, not roles & RESPELLED, <const char *> word.role.stand_in
                while letter[0]:
                    respelled = extend(respelled, letter[0])
                    letter += 1
            else:
                respelled = extend_by(respelled, words.name + word.start, size)
            if not roles & FILLER:
                numbers += is_number
                bag += mix(stem) * (2 * numbers - 1 if is_number else 1)  # numbers keep their order
                if not is_number and size >= WORD_LETTERS:
                    keys.signature |= 1ULL << (mix(stem) & 63)
            opens_upper |= capitals + small == 0 and word.capitals > 0 and is_upper(words.name[word.start])
            capitals, small = capitals + word.capitals, small + word.small
            spelling = extend(spelling + word.hash, self.greek_length(words.name + word.start, word.after - word.start))
            after_number = word.is_number
            keys.words += 1
        keys.tight, keys.respelled, keys.bag = mix(tight), mix(respelled), bag if keys.signature else 0
        keys.spelling = mix(spelling) & 15
        if capitals and small:
            keys.style = CAPITALISED if opens_upper and capitals == 1 else MIXED
        else:
            keys.style = UPPER if capitals else LOWER

    def keys(self, list names):
        """For each name: its tight key, bag key, signature, style, spelling and words; zeros if it has no key."""
        rows = np.zeros((len(names), 6), np.uint64)
        cdef uint64_t[:, ::1] row = rows
        cdef Words words
        cdef Keys keys
        cdef Py_ssize_t i
        for i in range(len(names)):
            name = plain_bytes(names[i])
            if self.split(name, False, &words):
                self.make_keys(&words, all_of(words.count), False, &keys)
                row[i, 0], row[i, 1], row[i, 2] = keys.tight, keys.bag, keys.signature
                row[i, 3], row[i, 4], row[i, 5] = keys.style, keys.spelling, keys.words
        return rows

    def stems(self, str name):
        """The hash of each word, less its ending."""
        cdef Words words
        cdef bytes plain = plain_bytes(name)
        if not self.split(plain, True, &words):
            return []
        return [words.at[i].stem for i in range(words.count)]
