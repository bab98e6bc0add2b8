from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float32]

def multiply_add(out: _Floats, inputs: _Floats, panels: _Floats) -> None: ...
def forward(gates: _Floats, panels: _Floats, steps: NDArray[np.int64], cells: _Floats, hidden: _Floats) -> None: ...
def backward(
    gates: _Floats, transposed_panels: _Floats, steps: NDArray[np.int64], cells: _Floats, d_hidden: _Floats
) -> None: ...
def adam(
    weights: _Floats, gradient: _Floats, mean: _Floats, square: _Floats, scale: float, rate: float, keep: float
) -> None: ...
