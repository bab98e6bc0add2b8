from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core._hashing import Cells
from genepipe.nn._kernels import Matrix
from genepipe.tagging.network_layers import Head
from genepipe.tagging.weights import WeightTable

_Floats = NDArray[np.float32]
_Ints = NDArray[np.int32]

class WeightSums:
    row_step: float
    def __init__(self, weights: WeightTable) -> None: ...
    def rows(
        self,
        cells: Mapping[str, list[str] | Cells],
        count: int,
        slots: int,
        readings: list[tuple[str, int, tuple[int, int], list[tuple[int, float, int]]]],
    ) -> NDArray[Any]: ...
    def spread(self, rows: NDArray[Any], matrix: Matrix) -> NDArray[Any]: ...
    def scores(
        self,
        bounds: _Ints,
        groups: list[tuple[NDArray[Any], _Ints, _Ints]],
        hashed: list[tuple[NDArray[np.uint64], _Ints]],
        conjunctions: list[tuple[int, float, list[tuple[int, int]]]],
        head: Head | None,
    ) -> _Floats: ...
