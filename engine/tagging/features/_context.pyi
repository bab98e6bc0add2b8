import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]

def touching(
    texts: list[str], document_bounds: _Ints, spans: _Ints, types: _Ints, loose: NDArray[np.uint8]
) -> _Ints: ...
def bracketed(spans: _Ints, sentence_bounds: _Ints, types: _Ints, steps: NDArray[np.int8]) -> _Ints: ...
def anchored_runs(
    classes: NDArray[np.uint8], bounds: NDArray[np.int32], gap: int, strong: bytes, weak: bytes
) -> NDArray[np.int32]: ...
