"""Mentions that name several things: `ERK1/2`, `K- and N-RAS`, `breast and ovarian cancer`."""

import re
from collections.abc import Callable, Iterator

from genepipe.entities.spelling import SUBUNIT_LETTERS

IsKnown = Callable[[str], bool]
LONGEST = 100
MAY_BE_LIST = re.compile(r"[/,&]| and | or ")
_SEPARATOR = re.compile(r"\s*(?:,?\s(?:and/or|and|or|&)\s|/|,)\s*")
_GREEK = "|".join(SUBUNIT_LETTERS)
_ENDING = rf"-?((?:{_GREEK}|[A-Za-z])?\d{{1,3}}[A-Za-z]?|{_GREEK}|[IVX]{{1,4}}|[A-Za-z])( [a-z].*)?"
# What a later item may look like, and what it then replaces at the end of the first.
_SHAPES = (
    (r"\d+[A-Za-z]?", r"\d+[A-Za-z]?"),
    (_GREEK, rf"(?:{_GREEK})\d?"),
    (rf"(?:{_GREEK})\d+", rf"(?:{_GREEK})\d*"),
    (r"[IVX]+", r"[IVX]+"),
    (r"[A-Za-z]\d+[A-Za-z]?", r"[A-Za-z]\d+[A-Za-z]?"),
    (r"[A-Za-z]", r"[A-Za-z]\d?"),
)


def listed(name: str, is_known: IsKnown) -> list[str]:
    """The names that a list abbreviates, or just itself. A vocabulary settles which words the items share."""
    items = _SEPARATOR.split(name) if len(name) <= LONGEST and MAY_BE_LIST.search(name) else []
    if len(items) < 2 or not all(items):
        return [name]
    best = max(_expansions(items), key=lambda parts: sum(map(is_known, parts)))
    return best if sum(map(is_known, best)) >= max(len(best) - 1, 1) else [name]


def _expansions(items: list[str]) -> Iterator[list[str]]:
    """The likeliest come first."""
    first, *later, last = items[0], *items[1:]
    endings = [match for item in items[1:] if (match := re.fullmatch(_ENDING, item))]
    for shape, replaced in _SHAPES if len(endings) == len(items) - 1 else ():
        if re.fullmatch(shape, endings[0][1]) and (stem := re.fullmatch(rf"(.{{2,}}?)({replaced})", first)):
            for opening in dict.fromkeys([stem[1], re.sub(r"s([ -])$", r"\1", stem[1])]):  # TLRs 2 and 4
                yield [opening + own + (endings[-1][2] or "") for own in (stem[2], *(match[1] for match in endings))]
    for gap in re.finditer("[ -]", last):
        yield [*(item.rstrip("-") + last[gap.start() :] for item in (first, *later)), last]
    yield items
    for gap in reversed([*re.finditer("[ -]", first)]):
        yield [first, *(first[: gap.end()] + item.lstrip("-") for item in (*later, last))]
