from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats, Indices
from genepipe.core.mentions import MentionTable
from genepipe.core.text.abbreviations import Abbreviations
from genepipe.linking._organisms import Organisms

class NameFeature(IntEnum):
    IS = ...

class MatchFeature(IntEnum):
    SAFE = ...

class GroupFeature(IntEnum):
    NAMED_AGAIN = ...

class Ranking:
    def __init__(
        self,
        weights: Floats,
        organisms: Organisms | None,
        initials: bool,
        least_related: float,
        trace: list[Any] | None,
    ) -> None: ...
    def link(
        self, table: MentionTable, rows: Indices, abbreviations: Abbreviations, read: Callable[[str], tuple[bytes, ...]]
    ) -> tuple[Indices, Indices, Floats, NDArray[np.uint8]]: ...

def accepted(
    parts: tuple[Indices, Indices, Floats, NDArray[np.uint8]], rows: Indices, threshold: float, digits: int
) -> tuple[Indices, Indices, list[int | tuple[int, ...]], NDArray[np.float64]]: ...
