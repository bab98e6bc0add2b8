"""A read-only table from 64-bit hashes to row numbers, at about five bytes a key."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import _hashing
from genepipe.core.model_file import Arrays, checked

Keys = NDArray[np.uint64]
_SLACK = 8  # the kernel compares eight fingerprints at once


class KeyIndex:
    def __init__(self, arrays: Arrays) -> None:
        self.directory = checked(arrays, "directory", np.uint32, None)
        self.fingerprints = checked(arrays, "fingerprints", np.uint32, None)
        buckets = len(self.directory) - 1
        if buckets < 2 or buckets & (buckets - 1) or len(self.fingerprints) != int(self.directory[-1]) + _SLACK:
            raise ValueError("a hash table has the wrong size")
        if (self.directory[1:] < self.directory[:-1]).any():
            raise ValueError("a hash table is out of order")
        self.shift = 65 - buckets.bit_length()

    @classmethod
    def build(cls, sorted_keys: Keys, bits: int | None = None) -> KeyIndex:
        """The index in which each key's row is its place among `sorted_keys`, which are distinct."""
        bits = bits or max(1, (len(sorted_keys) // 4).bit_length())
        directory = (sorted_keys >> np.uint64(64 - bits)).searchsorted(np.arange(2**bits + 1, dtype=np.uint64))
        fingerprints = np.pad(sorted_keys.astype(np.uint32), (0, _SLACK))
        return cls({"directory": directory.astype(np.uint32), "fingerprints": fingerprints})

    def known_bits(self, keys: Keys) -> Keys:
        """Without the bits that this index does not store."""
        return keys & np.uint64(2**64 - 2**self.shift | 2**32 - 1)

    def keys(self) -> Keys:
        """The known bits of each row's key."""
        buckets = np.repeat(np.arange(len(self.directory) - 1, dtype=np.uint64), np.diff(self.directory))
        keys: Keys = buckets << np.uint64(self.shift) | self.fingerprints[: len(self)]
        return keys

    def __len__(self) -> int:
        return len(self.fingerprints) - _SLACK

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"directory": self.directory, "fingerprints": self.fingerprints}

    def find(self, keys: Keys) -> NDArray[np.int32]:
        """Each key's row, or −1."""
        return _hashing.find(self, keys)
