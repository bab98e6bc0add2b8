"""The abbreviations that several texts define."""

from typing import NamedTuple

from genepipe.core import Indices
from genepipe.core.text._abbreviations import find_abbreviations


class Abbreviations(NamedTuple):
    forms: Indices  # (definitions, 4): the start and end of the short form, then of the long one, in their own text
    bounds: Indices  # each text's first definition, then their number

    @classmethod
    def of(cls, texts: list[str]) -> "Abbreviations":
        return cls(*find_abbreviations(texts))
