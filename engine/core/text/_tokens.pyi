import numpy as np
from numpy.typing import NDArray

def cut_ranges(
    texts: list[str], ranges: NDArray[np.int32], text_ranges: NDArray[np.int32], whole: bool
) -> tuple[NDArray[np.int32], NDArray[np.uint64], NDArray[np.int32]]: ...

class Vocabulary:
    def __len__(self) -> int: ...
    def number(self, keys: NDArray[np.uint64]) -> tuple[NDArray[np.int32], list[int]]: ...

def words_at(
    texts: list[str], text_tokens: NDArray[np.int32], spans: NDArray[np.int32], tokens: list[int]
) -> list[str]: ...
