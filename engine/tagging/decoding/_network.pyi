from typing import Any

from numpy.typing import NDArray

from genepipe.core import Floats, Indices
from genepipe.tagging.decoding.network import NetworkDecoder

def spans(scores: Floats, bounds: Indices, types: int, floor: float) -> Indices: ...

class IntegerNetwork:
    @staticmethod
    def fits(decoder: NetworkDecoder, taps: list[list[list[int]]]) -> bool: ...
    def __init__(self, decoder: NetworkDecoder, row_step: float, register_bytes: int = 64) -> None: ...
    def spans(self, bounds: Indices, groups: list[tuple[NDArray[Any], Indices, Indices]], floor: float) -> Indices: ...
