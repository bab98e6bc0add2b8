"""Spreading a pass over the data across threads, in pieces that do not depend on how many there are."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from genepipe.core import Indices

Result = TypeVar("Result")
_PIECES = 32
_SMALLEST_PIECE = 5_000


def over_pieces(starts: Indices, threads: int, work: Callable[[int, int], Result]) -> list[Result]:
    """Call `work(first, after)` for ranges of rows of about equal size; row i spans starts[i]:starts[i + 1]."""
    marks = np.arange(0, starts[-1], max(_SMALLEST_PIECE, int(starts[-1]) // _PIECES + 1), dtype=starts.dtype)
    pieces = list(pairwise(sorted({0, *starts.searchsorted(marks).tolist(), len(starts) - 1})))
    if threads == 1 or len(pieces) < 2:
        return [work(*piece) for piece in pieces]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda piece: work(*piece), pieces))
