import numpy as np
from numpy.typing import NDArray

from genepipe.features.key_index import KeyIndex

_Words = NDArray[np.uint64]
_Entries = NDArray[np.uint16]
_Ints = NDArray[np.int32]

def word_facts(words: list[str]) -> _Words: ...
def keys_and_cases(facts: _Words) -> tuple[_Words, _Entries]: ...
def longest_matches(
    index: KeyIndex, entries: _Entries, prefixes: _Words, sentence_bounds: _Ints, types: _Ints, facts: _Words
) -> _Ints: ...
def own_entries(index: KeyIndex, entries: _Entries, prefixes: _Words, facts: _Words) -> _Words: ...
