from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_Ints = NDArray[np.int32]
_Longs = NDArray[np.int64]

class CellTable:
    columns: list[bytearray]
    def __init__(self, width: int) -> None: ...

class RowReader:
    labels: list[list[str]]
    lines: int
    def __init__(self, text: str, table: CellTable, layers: int, unescape: Callable[[str], str]) -> None: ...
    def rows(self) -> _Ints: ...
    def read(self, data: bytes, place: int, lines: int) -> int: ...

def needs_escapes(packed: str) -> bool: ...
def join_cells(columns: list[bytes], count: int) -> tuple[bytes, _Longs]: ...
def write_rows(
    text: str,
    tokens: _Ints,
    sentences: _Ints,
    groups: list[tuple[bytes, _Longs, _Ints]],
    origin: int,
    labels: list[list[str]],
    escape: Callable[[str], str],
    write: Callable[[bytearray], object],
) -> None: ...
