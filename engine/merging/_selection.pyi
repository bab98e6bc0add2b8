import numpy as np
from numpy.typing import NDArray

_Longs = NDArray[np.int64]

def without_overlaps(starts: _Longs, ends: _Longs, order: _Longs, size: int) -> _Longs: ...
