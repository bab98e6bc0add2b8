import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Doubles = NDArray[np.float64]
_Ints = NDArray[np.int32]

def expectations(
    weights: _Floats, members: _Floats, scores: _Floats, bounds: _Ints, gold: _Ints | None, marginals: _Floats
) -> tuple[_Doubles, _Doubles]: ...
def spans(weights: _Floats, members: _Floats, scores: _Floats, bounds: _Ints, floor: float) -> _Ints: ...
def best_paths(transitions: _Floats, scores: _Floats, bounds: _Ints, k: int) -> tuple[_Ints, _Doubles]: ...
def spans_by_role(
    scores: NDArray[np.float32], bounds: NDArray[np.int32], types: int, floor: float
) -> NDArray[np.int32]: ...
