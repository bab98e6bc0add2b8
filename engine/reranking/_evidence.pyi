import numpy as np
from numpy.typing import NDArray

from genepipe.lexicons.lexicon import Lexicon
from genepipe.merging.candidates import CandidateTable
from genepipe.text.tokenizer import Indices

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
