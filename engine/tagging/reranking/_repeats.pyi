import numpy as np
from numpy.typing import NDArray

from genepipe.core.text.abbreviations import Abbreviations
from genepipe.core.text.tokenizer import Tokens

_Ints = NDArray[np.int32]

def word_traits(words: list[str]) -> NDArray[np.uint64]: ...
def abbreviation_tokens(tokens: Tokens, abbreviations: Abbreviations) -> _Ints: ...
def repeats(
    spans: _Ints,
    posteriors: NDArray[np.float32],
    least: float,
    tokens: Tokens,
    facts: NDArray[np.uint64],
    defined: _Ints,
) -> _Ints: ...
