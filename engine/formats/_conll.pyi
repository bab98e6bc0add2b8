from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]

class CellTable:
    rows: list[bytes]
    def __init__(self, width: int, respell: Callable[[bytes], list[bytes]]) -> None: ...

class RowReader:
    tokens: bytearray
    codes: bytearray
    lines: int
    def __init__(self, text: str, table: CellTable, layers: int, unescape: Callable[[str], str]) -> None: ...
    def labels(self) -> list[bytearray]: ...
    def read(self, data: bytes, place: int, stop: int, lines: int) -> int: ...

class RowWriter:
    def __init__(
        self,
        groups: list[tuple[list[bytes], _Ints]],
        escape: Callable[[str], str],
        send: Callable[[memoryview], object],
    ) -> None: ...
    def write(self, comments: bytes, text: str, tokens: _Ints, sentences: _Ints, labels: list[bytearray]) -> None: ...
    def flush(self) -> None: ...

def needs_escapes(packed: str) -> bool: ...
def label_series(
    tokens: _Ints, rows: Sequence[Sequence[Any]], labels_of: Callable[[str], Sequence[str]]
) -> bytearray: ...
