import numpy as np
from numpy.typing import NDArray

from genepipe.core.text.tokenizer import TokenBatch
from genepipe.tagging.reranking.evidence import Abbreviations

_Ints = NDArray[np.int32]

def word_traits(words: list[str]) -> NDArray[np.uint64]: ...
def abbreviation_tokens(batch: TokenBatch, abbreviations: Abbreviations) -> _Ints: ...
def repeats(
    spans: _Ints,
    posteriors: NDArray[np.float32],
    least: float,
    batch: TokenBatch,
    types: _Ints,
    facts: NDArray[np.uint64],
) -> _Ints: ...
