"""The grammar of sequence variants, over words. Stored models depend on it: a change needs a column of a new name."""

import re
from functools import lru_cache

from genepipe.core.text.chemistry import AMINO_ACIDS, RESIDUES

_LETTER = "[ACDEFGHIKLMNPQRSTVWYX]"
_RESIDUE = f"(?i:{RESIDUES}|ter|stop|term)"
_EDIT = "(?:delins|del|ins|dup|inv|fs|Delta|delta)"
# Each word has the letter of the first class that it fits.
WORD_CLASSES = {
    "r": r"[rR][sS]\d{3,}",
    "m": rf"[pcg]?(?:{_LETTER}\d+{_LETTER}|{_RESIDUE}\d+(?:{_RESIDUE}|X))(?:fs\w*)?",  # V600E, Val600Glu
    "k": rf"(?:{_LETTER}|{_RESIDUE})?\d+{_EDIT}\w*|{_EDIT}{_LETTER}?\d+[A-Z]*",  # 5382insC, R58fs, DeltaF508
    "h": rf"{_RESIDUE}\d+|[cg]?\d+[ACGT]{{1,2}}",  # Cys326, 1799T
    "g": rf"{_LETTER}\d{{2,}}",
    "i": r"(?i:IVS|Ex|intron|exon)\d*",
    "n": "[ACGT]|(?i:adenine|guanine|cytosine|thymine|adenosine|thymidine)",
    "a": f"(?i:{AMINO_ACIDS})|{_RESIDUE}",
    "u": _LETTER,
    "s": "[ACGT]{2,}",
    "d": r"\d+",
    "c": "[cgpmr]",
    "f": f"{_EDIT}[A-Z]*",
    "e": "(?i:(?:micro)?(?:deletion|insertion|duplication)|transition|transversion|substitution|exchange|change)s?",
    "q": "repeats?",
    "b": r"\d*(?i:bp|kb|mb|nt)|(?i:base|pair|nucleotide|basepair)s?",
    "w": "(?i:single|one|two|three|four|five|six|seven|eight|nine|ten|twelve)",
    "t": "to|by|for|with",
    "l": "(?i:position|codon|residue|amino|acid)s?",
    "o": "at|in|of|the|an?",
    ">": "[>→]",
    **{mark: re.escape(mark) for mark in ".-+/_()*"},
}
# An empty group after each alternative tells which matched, and is far quicker than a group around it.
_WORD = re.compile("|".join(f"(?:{pattern})()" for pattern in WORD_CLASSES.values()))
NO_CLASS = "x"
_LETTERS = NO_CLASS + "".join(WORD_CLASSES)
_LONGEST_WORD = 40
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_OPENINGS = {word[:3].lower() for word in re.findall("[A-Za-z]{3,}", " ".join(WORD_CLASSES.values()))}

_PLACE = r"(?:[-+*]?d[-+_]){0,3}[-+*]?"
_ARROW = r"(?:-{0,4}>|/|-?t-?)"
_WHERE = r"(?:o{1,2}[lb]{0,3}[-+]?dl?)"
FORMS = {
    "rs": "r",
    "hgvs": rf"(?:c\.|i[-+]|[-+])?{_PLACE}(?:(?:h|dn)(?:-{{0,4}}>|/)[ns]|k(?:\*d)?|df[snd]?)"
    rf"|c\.[ghm]_[ghkm]|c\.{_PLACE}[hg]\*?",
    "short": r"(?:c\.\(?)?m|[au]-?\(?d\)?(?:-{0,4}>|-?t?-?)a|[hg]-{0,4}>[aun]|n-h",
    "prose": rf"[an]l?(?:\(s\))?{_ARROW}o?[an]l?(?:\(s\))?e?{_WHERE}?",
    "size": rf"[dw]-?b{{1,3}}[eq]{_WHERE}?|eo{{1,2}}[dw]-?b{{1,3}}{_WHERE}?|[sn]-?b?[eq]{_WHERE}?|\(s\)d",
}
ANCHORS = b"rmkfseq>", b"hgnauc"  # every form has a word of the first classes, or two of the second
# It runs over a string of the words' classes. The look ahead passes quickly over the words that open no form.
GRAMMAR = re.compile(
    "(?=[-+*(rcihdkmaugnwes])(?:{})".format(
        "|".join(f"(?:{form})(?P<{name}>)" for name, form in FORMS.items())
    ).encode()
)


def word_classes(words: list[str]) -> bytes:
    """Most words are told by their first three letters, and all digits are alike."""
    none = NO_CLASS.encode()
    return b"".join(
        [
            _class_of(word[: _LONGEST_WORD + 1].encode(errors="replace").translate(_ZEROS))
            if len(head := word[:3]) < 3 or not head.isalpha() or head.lower() in _OPENINGS or not head.strip("ACGT")
            else none
            for word in words
        ]
    )


@lru_cache(1 << 14)
def _class_of(spelling: bytes) -> bytes:
    word = spelling.decode()
    match = _WORD.fullmatch(word) if len(word) <= _LONGEST_WORD else None
    return _LETTERS[(match and match.lastindex) or 0].encode()
