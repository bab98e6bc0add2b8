"""Columns that depend on the word alone. Each function maps a list of normalised words to their cells.

A stored model names its columns, so a column's definition never changes: a variant gets a new name.
"""

import re
import string
from collections.abc import Callable
from functools import partial

from genepipe.core._hashing import Cells
from genepipe.core.text.normalize import GREEK_NAMES
from genepipe.tagging.features import paper_attributes
from genepipe.tagging.features._spelling import Respelled, Style

WordAttribute = Callable[[list[str]], list[str] | Cells]

NONE = "_"
_ZEROS = str.maketrans(string.digits, "0" * 10)
_GREEK = re.compile("|".join(name for name in GREEK_NAMES if len(name) > 3))
_CLASSES = {
    **dict.fromkeys(GREEK_NAMES, "greek"),
    **dict.fromkeys(["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii"], "roman"),
}


def _kind(words: list[str]) -> list[str]:
    """The brief shape, but Greek letters and Roman numerals are shapes of their own."""
    return [
        _CLASSES.get(word.lower())
        or (f"{brief}+greek" if brief != "a" and "a" in brief and _GREEK.search(word) else brief)
        for word, brief in zip(words, Respelled(Style.BRIEF, 0, words), strict=True)
    ]


def _stem(words: list[str]) -> list[str]:
    import Stemmer

    stems: list[str] = Stemmer.Stemmer("porter", 0).stemWords([word.lower() for word in words])
    return [stem or word for stem, word in zip(stems, words, strict=True)]


def matching(pattern: str) -> WordAttribute:
    """The user's own column: the first group of a regular expression, or else whether it is found."""
    compiled = re.compile(pattern)
    return lambda words: [
        ((match[1] or NONE) if compiled.groups else "1") if match else NONE for match in map(compiled.search, words)
    ]


WORD_ATTRIBUTES: dict[str, WordAttribute] = {
    "norm": list,
    "lower": lambda words: [word.lower() for word in words],
    "folded": lambda words: [word.lower().translate(_ZEROS) for word in words],
    "starred": partial(Respelled, Style.STARRED, 0),
    "core": partial(Respelled, Style.CORE, 0),
    "padded": partial(Respelled, Style.PADDED, 0),
    "shape": partial(Respelled, Style.SHAPE, 0),
    "brief": partial(Respelled, Style.BRIEF, 0),
    "stem": _stem,
    "kind": _kind,
    "length": lambda words: [("0", "1", "2", "3-5", "3-5", "3-5", "6+")[min(len(word), 6)] for word in words],
    **{f"prefix{size}": partial(Respelled, Style.AFFIX, size) for size in range(1, 7)},
    **{f"suffix{size}": partial(Respelled, Style.AFFIX, -size) for size in range(1, 7)},
    **paper_attributes.WORD_ATTRIBUTES,
}
