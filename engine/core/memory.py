"""Sparing the allocator's page faults."""

import numpy as np

_KEPT_BYTES = 16 << 20


def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it keeps smaller ones for reuse, and gives no pages back."""
    np.empty(_KEPT_BYTES, np.uint8)
