import numpy as np
from numpy.typing import NDArray

def steps(
    gradient: NDArray[np.float32],
    positive: NDArray[np.float32],
    negative: NDArray[np.float32] | None,
    rates: NDArray[np.float32],
    bound: float,
    penalty: float,
) -> NDArray[np.float32]: ...
