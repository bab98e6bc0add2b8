import numpy as np
from numpy.typing import NDArray

from genepipe.features.key_index import KeyIndex

_Ints = NDArray[np.int32]
_Floats = NDArray[np.float32]

WIDTH: int
UNPAIRED_COLUMN: int

class Evidence:
    def __init__(
        self,
        spans: _Ints,
        posteriors: _Floats,
        types: _Ints,
        facts: NDArray[np.uint64],
        index: KeyIndex,
        entries: NDArray[np.uint16],
        out: _Floats,
        abbreviations: int,
    ) -> None: ...
    def fill(
        self, document_tokens: _Ints, document_spans: _Ints, abbreviations: _Ints, document_abbreviations: _Ints
    ) -> None: ...
