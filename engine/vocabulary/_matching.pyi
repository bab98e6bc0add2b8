from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Indices
from genepipe.core.key_index import KeyIndex, Keys

def word_facts(words: list[str]) -> Keys: ...
def keys_and_cases(facts: Keys) -> tuple[Keys, NDArray[np.uint16]]: ...

class Matcher:
    cells: list[str]
    def __init__(
        self, index: KeyIndex, entries: NDArray[np.uint16], bloom: Keys, describe: Callable[[int], str]
    ) -> None: ...
    def facts(self, words: list[str]) -> Keys: ...
    def longest_matches(self, sentence_bounds: Indices, types: Indices, facts: Keys) -> Indices: ...
