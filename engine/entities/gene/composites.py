"""Mentions that name several genes: `ERK1/2`, `S100A8/A9`, `MMP-2 and -9`, `IKKα/β`."""

import re
from functools import lru_cache

from genepipe.core.text.normalize import normalize
from genepipe.entities.gene.name_words import SUBUNIT_LETTERS

LONGEST = 80
_SEPARATOR = re.compile(r"\s*(?:,?\s(?:and/or|and|or|&)\s|/|,)\s*")
_GREEK = "|".join(SUBUNIT_LETTERS)
_ENDING = rf"(?:{_GREEK}|[A-Za-z])?\d{{1,3}}[A-Za-z]?|{_GREEK}|[IVX]{{1,4}}|[A-Za-z]"
_LATER = re.compile(rf"-?({_ENDING})")
_SHAPES = [(re.compile(shape), re.compile(rf"(.{{2,}}?)(?:{ending})")) for shape, ending in (
    (r"\d+[A-Za-z]?", r"\d+[A-Za-z]?"),
    (_GREEK, rf"(?:{_GREEK})\d?"),
    (rf"(?:{_GREEK})\d+", rf"(?:{_GREEK})\d*"),
    (r"[IVX]+", r"[IVX]+"),
    (r"[A-Za-z]\d+[A-Za-z]?", r"[A-Za-z]\d+[A-Za-z]?"),
    (r"[A-Za-z]", r"[A-Za-z]"),
)]  # fmt: skip


def split_composite(name: str) -> tuple[str, ...]:
    """The names that a mention abbreviates, or just itself."""
    if ("/" in name or "," in name or " and " in name or " or " in name or "&" in name) and len(name) <= LONGEST:
        return _split(name)
    return (name,)


@lru_cache(4096)
def _split(name: str) -> tuple[str, ...]:
    first, *later = _SEPARATOR.split(normalize(name))
    endings = [match[1] for match in map(_LATER.fullmatch, later) if match]
    if endings and len(endings) == len(later):
        for shape, stem_and_ending in _SHAPES:
            if shape.fullmatch(endings[0]) and (stem := stem_and_ending.fullmatch(first)):
                return (first, *(stem[1] + ending for ending in endings))
    return (name,)
