"""The columns that only the two papers' feature sets use. A cell of `_` holds no feature for `each(...)`."""

import re
from collections.abc import Callable

import numpy as np

from genepipe.core import Column, Indices
from genepipe.core.text.chemistry import AMINO_ACIDS, RESIDUES
from genepipe.core.text.normalize import GREEK_NAMES
from genepipe.core.text.tokenizer import Tokens

_Attribute = Callable[[list[str]], list[str]]
_NONE = "_"

# Longest first, so that `theta` is not also `eta`.
_GREEK = re.compile("|".join(sorted(GREEK_NAMES, key=len, reverse=True)), re.IGNORECASE)

# Chang et al., Table 1. The paper gives a name and an example for each, and the patterns are read from those.
_ORTHOGRAPHY = {
    "InitCap": "[A-Z].*",
    "EndCap": ".*[A-Z]",
    "AllCaps": "[A-Z]+",
    "LowerCase": "[a-z]+",
    "MixCase": "(?=.*[a-z]).+[A-Z].*",
    "SingleCap": "[^A-Z]*[A-Z][^A-Z]*",
    "TwoCap": "(?:[^A-Z]*[A-Z]){2}[^A-Z]*",
    "ThreeCap": "(?:[^A-Z]*[A-Z]){3}[^A-Z]*",
    "MoreCap": "(?:[^A-Z]*[A-Z]){4}.*",
    "SingleDigit": "[0-9]",
    "TwoDigit": "[0-9]{2}",
    "FourDigit": "[0-9]{4}",
    "MoreDigit": "[0-9]{5,}",
    "Hyphen": "-",
    "BackSlash": r"[/\\]",
    "OpenSquare": r"\[",
    "CloseSquare": r"\]",
    "Colon": ":",
    "SemiColon": ";",
    "Percent": "%",
    "OpenParen": r"\(",
    "CloseParen": r"\)",
    "Comma": ",",
    "FullStop": r"\.",
    "Apostrophe": "'",
    "QuotationMark": '"',
    "Star": r"\*",
    "Equal": "=",
    "Plus": r"\+",
}
_BIOCHEMISTRY = {
    "Nucleoside": "(?i:adenine|guanine|cytosine|thymine|uracil|adenosine|guanosine|cytidine|thymidine|uridine)",
    "Nucleotide": "(?:c|d|dd)?[ACGTUN][MDT]P",
    "Roman": "(?=.)X{0,3}(?:IX|IV|V?I{0,3})",
    "ATCGUsequence": "[ATCGU]{3,}|[atcgu]{5,}",
    "Greek": f"(?i:{_GREEK.pattern})",
    "NucleicAcid": "[a-z]{0,3}[DR]NAs?",
    "AminoAcidLong": f"(?i:{AMINO_ACIDS})s?",
    "AminoAcidShort": f"(?i:{RESIDUES})",
    "AminoAcid+Position": f"(?i:{RESIDUES}|{AMINO_ACIDS})-?[0-9]+",
}


def _names_matching(patterns: dict[str, str]) -> _Attribute:
    def attribute(words: list[str]) -> list[str]:
        tests = [(name, re.compile(pattern).fullmatch) for name, pattern in patterns.items()]
        return ["|".join([name for name, test in tests if test(word)]) or _NONE for word in words]

    return attribute


def _flag(test: Callable[[str], object]) -> _Attribute:
    return lambda words: ["1" if test(word) else _NONE for word in words]


def _has(pattern: str) -> _Attribute:
    return _flag(lambda word: re.search(pattern, word))


def _count(pattern: str) -> _Attribute:
    return lambda words: [str(len(re.findall(pattern, word))) for word in words]


def _letters(word: str) -> tuple[int, int]:
    """Consonants and vowels. Sullivan and Vantimitta count Y as a vowel."""
    vowels = sum(map(word.lower().count, "aeiouy"))
    return sum(map(str.isalpha, word)) - vowels, vowels


def _ratio(word: str) -> str:
    consonants, vowels = _letters(word)
    return str(10 * consonants // vowels / 10 if vowels else -consonants)


def _greek_letters(word: str) -> str:
    found = _GREEK.findall(word.lower())
    return "|".join(f"{name}={found.count(name)}" for name in sorted(set(found))) or _NONE


WORD_ATTRIBUTES: dict[str, _Attribute] = {
    "orthography": _names_matching(_ORTHOGRAPHY),
    "biochemistry": _names_matching(_BIOCHEMISTRY),
    "vowels": lambda words: [re.sub("[^aeiou]", "-", word.lower()) for word in words],
    "last_part": lambda words: [word.rpartition("-")[2].lower() or _NONE if "-" in word else _NONE for word in words],
    # Sullivan and Vantimitta, section 2.2.1, under their own names.
    "has_number": _has("[0-9]"),
    "num_on_end": _has("[0-9]$"),
    "char_number_count": _count("[0-9]"),
    "continuous_number_count": _count("[0-9]+"),
    "all_nums": _has("^[0-9]+$"),
    "lowercase": _flag(str.islower),
    "uppercase": _flag(str.isupper),
    "first_char_cap": _has("^[A-Z]"),
    "has_cap": _has("[A-Z]"),
    "char_cap_count": _count("[A-Z]"),
    "continuous_cap_count": _count("[A-Z]+"),
    **{f"{vowel}_count": _count(f"(?i){vowel}") for vowel in "aeiouy"},
    "vowel_count": lambda words: [str(vowels) for _, vowels in map(_letters, words)],
    "consonant_count": lambda words: [str(consonants) for consonants, _ in map(_letters, words)],
    "consonant_vowel_ratio": lambda words: list(map(_ratio, words)),
    "more_vowels_than_cons": lambda words: ["1" if v > c else _NONE for c, v in map(_letters, words)],
    "all_alphanumeric": _flag(str.isalnum),
    "dash": _has("-"),
    "dash_count": _count("-"),
    "comma": _has(","),
    "has_nonalphanumeric": _flag(lambda word: not word.isalnum()),
    "one_nonalphanumeric": _flag(lambda word: len(word) - sum(map(str.isalnum, word)) == 1),
    "greek_char_contains": _flag(_GREEK.search),
    "greek_char_indiv_contains": lambda words: list(map(_greek_letters, words)),
    "greek_char_count": lambda words: [str(len(_GREEK.findall(word))) for word in words],
    "exact_length": lambda words: [str(len(word)) for word in words],
    "short_length": _flag(lambda word: len(word) < 4),
    "long_length": _flag(lambda word: len(word) > 10),
}


def _positions(tokens: Tokens) -> Indices:
    bounds = tokens.sentence_bounds
    return np.arange(len(tokens), dtype=np.int32) - np.repeat(bounds[:-1], np.diff(bounds))


def _word_position(tokens: Tokens) -> Column:
    positions = _positions(tokens)
    return Column(list(map(str, range(positions.max(initial=0) + 1))), positions)


def _word_position_norm(tokens: Tokens) -> Column:
    sizes = np.diff(tokens.sentence_bounds)
    tenths = 10 * (_positions(tokens) + 1) // np.repeat(sizes, sizes)
    return Column([str(tenth / 10) for tenth in range(11)], tenths.astype(np.int32))


POSITION_ATTRIBUTES: dict[str, Callable[[Tokens], Column]] = {
    "first_word": lambda tokens: Column([_NONE, "1"], (_positions(tokens) == 0).astype(np.int32)),
    "word_position": _word_position,
    "word_position_norm": _word_position_norm,
}
