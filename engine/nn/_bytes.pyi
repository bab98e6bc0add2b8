import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats

class ByteMatrix:
    def __init__(self, matrix: Floats, bias: Floats | float, rank: int = 0) -> None: ...
    def apply(self, inputs: Floats) -> Floats: ...

def lstm(
    inputs: Floats, first: ByteMatrix, loop: ByteMatrix, order: NDArray[np.int64], steps: NDArray[np.int64]
) -> Floats: ...
