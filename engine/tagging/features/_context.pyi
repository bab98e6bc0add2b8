import numpy as np
from numpy.typing import NDArray

from genepipe.core import Indices
from genepipe.core.text.tokenizer import Tokens

_Bytes = NDArray[np.uint8]

def marks(words: list[str]) -> _Bytes: ...
def layout(tokens: Tokens, marks: _Bytes, free: bytes) -> Indices: ...
def anchored_runs(
    tokens: Tokens, classes: _Bytes, gap: int, strong: bytes, weak: bytes
) -> tuple[bytearray, Indices]: ...
