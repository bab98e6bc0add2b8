"""Arrays that start on a cache line, so that no vector load straddles two, and sparing page faults."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_KEPT_BYTES = 16 << 20


def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it keeps smaller ones for reuse, and gives no pages back."""
    np.empty(_KEPT_BYTES, np.uint8)


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    if np.dtype(dtype).hasobject:
        return np.empty(shape, dtype)
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + 64, np.uint8)
    return room[-room.__array_interface__["data"][0] % 64 :][:size].view(dtype).reshape(shape)


def aligned(array: NDArray[Any]) -> NDArray[Any]:
    copy = aligned_empty(array.shape, array.dtype)
    copy[...] = array
    return copy
