"""How authors write the names of organisms."""

import re

from genepipe.entities.spelling import Spelling, words

SPELLING = Spelling(wrapping=words("strain strains sp spp species"), greek=(), initials=True, bag_words=1)
_BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]{3,})")


def spellings(name: str) -> list[str]:
    """`Escherichia coli` is also `E. coli`."""
    return [name, *([f"{match[1]}. {match[2]}"] if (match := _BINOMIAL.fullmatch(name)) else [])]
