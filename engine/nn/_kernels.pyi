from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float32]

class Matrix:
    def __init__(self, matrix: _Floats) -> None: ...
    def times(self, inputs: _Floats) -> _Floats: ...

def forward(gates: _Floats, loop: Matrix, steps: NDArray[np.int64], cells: _Floats, hidden: _Floats) -> None: ...
def backward(
    gates: _Floats, transposed_loop: Matrix, steps: NDArray[np.int64], cells: _Floats, d_hidden: _Floats
) -> None: ...
def adam(
    weights: _Floats, gradient: _Floats, mean: _Floats, square: _Floats, scale: float, rate: float, keep: float
) -> None: ...
def adam_rows(
    table: _Floats, rows: NDArray[np.int64], gradient: _Floats, moments: _Floats, scale: float, rate: float, keep: float
) -> None: ...
