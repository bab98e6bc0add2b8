import numpy as np
from numpy.typing import NDArray

from genepipe.core import Mention

_Ints = NDArray[np.int32]
_Longs = NDArray[np.int64]
_Floats = NDArray[np.float32]

def join(spans: list[_Ints], posteriors: list[_Floats]) -> tuple[_Ints, _Floats]: ...
def average(posteriors: _Floats) -> _Floats: ...
def without_overlaps(spans: _Ints, order: _Longs, size: int) -> _Longs: ...
def mentions(
    make: type[Mention], texts: list[str], bounds: list[int], spans: _Ints, names: list[str], scores: list[float]
) -> list[list[Mention]]: ...
