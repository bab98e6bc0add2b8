import numpy as np
from numpy.typing import NDArray

from genepipe.core.text.tokenizer import Tokens

_Ints = NDArray[np.int32]

def cut_sentences(
    texts: list[str], sentences: _Ints, text_sentences: _Ints, given: list[_Ints | None]
) -> tuple[_Ints, NDArray[np.uint64], _Ints]: ...
def recut(
    tokens: Tokens, cuts: NDArray[np.uint8], joined: _Ints
) -> tuple[_Ints, _Ints, NDArray[np.uint64], _Ints, _Ints]: ...
def check(size: int, sentences: _Ints | None, units: _Ints | None) -> None: ...
def words_at(texts: list[str], text_tokens: _Ints, spans: _Ints, tokens: _Ints) -> list[str]: ...
