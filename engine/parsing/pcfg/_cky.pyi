from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Ints: TypeAlias = NDArray[np.int32]

IMPOSSIBLE: int

class Chart:
    def __init__(
        self, binary: _Ints, unary: _Ints, tags: _Ints, symbols: int, whole: int, allowed: NDArray[np.uint8]
    ) -> None: ...
    def cost(self, symbol: int, start: int, end: int) -> int: ...
    def children(self, symbol: int, start: int, end: int) -> list[tuple[int, int, int]]: ...
    def cheapest(self, priors: _Ints, start: int, end: int) -> tuple[int, int]: ...
