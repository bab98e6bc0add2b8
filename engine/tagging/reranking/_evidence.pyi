import numpy as np
from numpy.typing import NDArray

from genepipe.core.text.tokenizer import Indices
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.merging.candidates import CandidateTable

WIDTH: int
RULED_OUT_COLUMN: int

class Evidence:
    def __init__(
        self,
        table: CandidateTable,
        types: Indices,
        facts: NDArray[np.uint64],
        lexicon: Lexicon,
        out: NDArray[np.float32],
    ) -> None: ...
    def fill(self, bounds: Indices, defined: NDArray[np.int32]) -> None: ...
