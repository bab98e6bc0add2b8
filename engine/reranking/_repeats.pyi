import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]

def word_traits(words: list[str]) -> NDArray[np.uint64]: ...
def repeats(
    spans: _Ints,
    posteriors: NDArray[np.float32],
    least: float,
    document_spans: _Ints,
    document_sentences: _Ints,
    sentence_bounds: _Ints,
    types: _Ints,
    facts: NDArray[np.uint64],
) -> _Ints: ...
