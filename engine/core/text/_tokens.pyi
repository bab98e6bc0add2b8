import numpy as np
from numpy.typing import NDArray

from genepipe.core import Indices
from genepipe.core.text.tokenizer import Tokens
from genepipe.core.text.word_types import WordTypes

_Cut = tuple[Indices, Indices, Indices]

def cut_sentences(
    word_types: WordTypes, texts: list[str], sentences: Indices, text_sentences: Indices, given: list[Indices | None]
) -> _Cut: ...
def number_tokens(word_types: WordTypes, texts: list[str], spans: Indices, text_tokens: Indices) -> Indices: ...
def recut(tokens: Tokens, cuts: NDArray[np.uint8], joined: dict[int, int]) -> _Cut | None: ...
def sentence_bounds(
    texts: list[str], sentences: Indices, firsts: Indices, spans: Indices, starts: Indices
) -> Indices: ...
def check(size: int, sentences: Indices | None, units: Indices | None) -> None: ...
