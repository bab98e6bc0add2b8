import numpy as np
from numpy.typing import NDArray

def greedy(
    outside_margins: NDArray[np.float32],
    inside_margins: NDArray[np.float32],
    weights: NDArray[np.float32],
    contests: NDArray[np.int32],
    after: NDArray[np.int32],
    inside: NDArray[np.uint8],
    may_end: NDArray[np.uint8],
    bounds: NDArray[np.int32],
    backward: bool,
) -> NDArray[np.int32]: ...
