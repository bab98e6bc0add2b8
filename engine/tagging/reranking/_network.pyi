import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

def probabilities(rows: _Floats, first: _Floats, second: _Floats, biases: _Floats) -> _Floats: ...
