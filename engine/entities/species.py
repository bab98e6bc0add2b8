"""How authors write the names of organisms."""

import re

_BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]{3,})")


def spellings(name: str) -> list[str]:
    """`Escherichia coli` is also `E. coli`."""
    return [name, *([f"{match[1]}. {match[2]}"] if (match := _BINOMIAL.fullmatch(name)) else [])]
