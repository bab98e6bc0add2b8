"""The words that play a fixed part in the names of one type. An index stores those that it was built with."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from genepipe.core.text.normalize import GREEK_NAMES


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def stand_ins(text: str) -> dict[str, str]:
    """From `tumor=tumour,tumours`."""
    return {word: own for entry in text.split() for own, others in [entry.split("=")] for word in others.split(",")}


NUMERALS = {
    numeral: str(value)
    for value, numeral in enumerate(words("i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii"), 1)
}
SUBUNIT_LETTERS = GREEK_NAMES[:6]  # alpha to zeta


class Spelling(NamedTuple):
    filler: Sequence[str] = ("the", "of")  # left out of a bag of words, and cut from the ends of a name
    wrapping: Sequence[str] = ()  # cut from the ends of a name
    essential: Sequence[str] = ()  # never left out: the TNF receptor is not TNF
    shortened: Sequence[str] = ()  # a symbol has only their first letter
    prefixes: Mapping[str, int] = {}  # as the h of hTERT, each with the taxon that it tells of, or 0
    numerals: Mapping[str, str] = NUMERALS
    respelled: Mapping[str, str] = {}
    suffixes: Sequence[str] = ("s",)  # the first that leaves four letters is cut off a word in a bag
    greek: Sequence[str] = (*SUBUNIT_LETTERS, "kappa", "lambda")  # told inside a word; each has its own initial
    endings: Sequence[str] = ()  # that make a family's name its first member's
    initials: bool = False  # a name's first word may be cut to a letter once the document has given it in full
    tight_words: int = 64  # a name of more words is stored by its bag alone
    bag_words: int = 64  # and here by its tight key alone
    codes: bool = False  # a symbol without a space has no bag
