import numpy as np
from numpy.typing import NDArray

from genepipe.core import Indices
from genepipe.core.candidates import CandidateTable
from genepipe.tagging.features.lexicon import Lexicon

COLUMNS: int

class Evidence:
    def __init__(
        self,
        table: CandidateTable,
        types: Indices,
        facts: NDArray[np.uint64],
        lexicon: Lexicon,
        bounds: Indices,
        defined: Indices,
    ) -> None: ...
    def rows(self, first: int, after: int) -> NDArray[np.float32]: ...
