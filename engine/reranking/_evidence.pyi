import numpy as np
from numpy.typing import NDArray

from genepipe.lexicons.lexicon import Lexicon
from genepipe.merging.candidates import CandidateTable
from genepipe.reranking.evidence import Abbreviations
from genepipe.text.tokenizer import Indices, TokenBatch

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
    def fill(self, batch: TokenBatch, abbreviations: Abbreviations) -> None: ...
