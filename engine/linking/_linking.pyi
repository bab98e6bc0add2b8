from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core.mentions import MentionTable
from genepipe.core.model_file import Arrays
from genepipe.core.text.abbreviations import Abbreviations
from genepipe.linking.index import Rules
from genepipe.linking.slots import Slots

FEATURE_WIDTH: int
HIDDEN_UNITS: int
RARE_LETTERS: int
RARE_SALT: int

class Kind(IntEnum):
    SYMBOL_OF_GENE = 0
    SYNONYM = 1
    FULL_NAME = 2
    DESIGNATION = 3
    SEEN = 4
    SEEN_FAMILY = 5
    LISTED_FAMILY = 6
    FOREIGN_GENE = 7

class Class(IntEnum):
    HUMAN_CLASS = 0
    MOUSE_CLASS = 1
    FLY_CLASS = 2
    OTHER_CLASS = 3
    NEAR_FOREIGN = 4
    FAR_FOREIGN = 5

class Trait(IntEnum):
    CODING = 0
    PSEUDO = 1
    NAMES = 2
    IN_TEXT = 3
    ANNOTATED = 4
    MEDICAL = 5
    STEM = 6
    STEM_MORE = 7

class Stage(IntEnum):
    SPECIES_STAGE = 0
    GROUP_STAGE = 1
    MEMBER_STAGE = 2

def keys_of(names: list[str]) -> NDArray[np.uint64]: ...

class CueFinder:
    def __init__(self, cues: Sequence[tuple[str, int, int]]) -> None: ...
    def find(self, text: str) -> list[dict[str, int]]: ...

class Resolver:
    def __init__(self, arrays: Arrays, slots: Slots, finder: CueFinder, rules: Rules) -> None: ...

class Workspace:
    def __init__(self, index: Resolver, trace: list[Any] | None = None) -> None: ...
    @property
    def is_small(self) -> bool: ...
    def link(
        self, table: MentionTable, rows: NDArray[np.int32], abbreviations: Abbreviations
    ) -> list[int | tuple[int, ...]]: ...
