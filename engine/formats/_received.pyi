import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]

def sentence_bounds(
    texts: list[str], sentences: _Ints, text_sentences: _Ints, spans: _Ints, text_tokens: _Ints
) -> _Ints | None: ...
