from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.features.templates import Parts
from genepipe.tagging.weights import WeightTable

_Floats = NDArray[np.float32]
_Ints = NDArray[np.int32]

class Summer:
    def __init__(self, weights: WeightTable) -> None: ...
    def add_parts(self, rows: _Floats, parts: Parts, targets: list[tuple[int, float, int]]) -> None: ...
    def finish_rows(self, rows: _Floats) -> NDArray[Any]: ...
    def add_rows(self, scores: _Floats, rows: NDArray[Any], codes: _Ints, bounds: _Ints, taps: _Ints) -> None: ...
    def add_conjunctions(
        self,
        scores: _Floats,
        hashes: NDArray[np.uint64],
        bounds: _Ints,
        conjunctions: list[tuple[int, float, list[tuple[int, int]]]],
    ) -> None: ...
