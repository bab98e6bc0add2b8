"""Which bracket closes which."""

import re

OPENER_OF = {")": "(", "]": "[", "}": "{"}
BRACKET, ANY_BRACKET = re.compile(r"[()\[\]]"), re.compile(r"[()\[\]{}]")


def partners(text: str, start: int, end: int, kinds: re.Pattern[str] = BRACKET) -> dict[int, int]:
    """For the place of each bracket that has a partner in text[start:end], the place of that partner."""
    found: dict[int, int] = {}
    opened: list[int] = []
    for bracket in kinds.finditer(text, start, end):
        if bracket[0] not in OPENER_OF:
            opened.append(bracket.start())
        elif opened and text[opened[-1]] == OPENER_OF[bracket[0]]:
            found[bracket.start()] = opened.pop()
            found[found[bracket.start()]] = bracket.start()
    return found


def unpaired(text: str) -> list[int]:
    """The places of the round and square brackets that have no partner."""
    paired = partners(text, 0, len(text))
    return [bracket.start() for bracket in BRACKET.finditer(text) if bracket.start() not in paired]
