from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.tagging.weights import WeightTable

_Floats = NDArray[np.float32]
_Ints = NDArray[np.int32]

class WeightSums:
    def __init__(self, weights: WeightTable) -> None: ...
    def rows(
        self,
        cells: Mapping[str, list[str]],
        count: int,
        slots: int,
        readings: list[tuple[str, int, tuple[int, int], list[tuple[int, float, int]]]],
    ) -> NDArray[Any]: ...
    def scores(
        self,
        bounds: _Ints,
        groups: list[tuple[NDArray[Any], _Ints, _Ints]],
        hashed: list[tuple[NDArray[np.uint64], _Ints]],
        conjunctions: list[tuple[int, float, list[tuple[int, int]]]],
    ) -> _Floats: ...
