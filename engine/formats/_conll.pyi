from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Labels = list[tuple[int, str]]

class CellTable:
    cells: bytearray
    starts: bytearray
    def __init__(self, width: int, respell: Callable[[bytes], list[bytes]]) -> None: ...

class RowReader:
    tokens: bytearray
    codes: bytearray
    lines: int
    labels: list[_Labels]
    def __init__(self, text: str, table: CellTable, layers: int, unescape: Callable[[str], str]) -> None: ...
    def read(self, data: bytes, place: int, stop: int, lines: int) -> int: ...

class RowWriter:
    def __init__(
        self,
        groups: list[tuple[bytes, NDArray[np.int64], _Ints]],
        escape: Callable[[str], str],
        send: Callable[[memoryview], object],
    ) -> None: ...
    def write(self, comments: bytes, text: str, tokens: _Ints, sentences: _Ints, labels: list[_Labels]) -> None: ...
    def flush(self) -> None: ...

def needs_escapes(packed: str) -> bool: ...
