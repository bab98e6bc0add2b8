"""Each concept's id and symbol, compressed in blocks so that one can be read without the rest."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core.model_file import Arrays, checked
from genepipe.errors import ModelError

_SAMPLE_BYTES = 16_384  # of labels, which all blocks may refer to
_MOST_BLOCK_BYTES = 1 << 22


class Labels:
    def __init__(self, arrays: Arrays, count: int) -> None:
        self._size = max(checked(arrays, "size", np.uint8, 1).item(), 1)
        self._blocks = checked(arrays, "blocks", np.uint8, None).data
        self._ends = checked(arrays, "ends", np.uint32, -(-count // self._size) + 1).data
        self._sample = checked(arrays, "sample", np.uint8, None).tobytes()

    @staticmethod
    def pack(labels: Sequence[tuple[str, str]], size: int = 32) -> dict[str, NDArray[Any]]:
        """Larger blocks take less room, and longer to read."""
        lines = [f"{id}\t{symbol}".encode() for id, symbol in labels]
        sample = b"\n".join(lines[:: 1 + sum(map(len, lines)) // _SAMPLE_BYTES])[-_SAMPLE_BYTES:]
        primed, blocks = zlib.compressobj(9, wbits=-15, zdict=sample), []
        for first in range(0, len(lines), size):
            packer = primed.copy()
            blocks.append(packer.compress(b"\n".join(lines[first : first + size])) + packer.flush())
        return {
            "size": np.array([size], np.uint8),
            "blocks": np.frombuffer(b"".join(blocks), np.uint8),
            "ends": np.cumsum([0, *map(len, blocks)]).astype(np.uint32),
            "sample": np.frombuffer(sample, np.uint8),
        }

    def __getitem__(self, concept: int) -> tuple[str, str]:
        block, place = divmod(concept, self._size)
        id, _, symbol = "".join(self._text(block).split("\n", place + 1)[place : place + 1]).partition("\t")
        return id, symbol

    def __iter__(self) -> Iterator[tuple[str, str]]:
        lines = (line for block in range(len(self._ends) - 1) for line in self._text(block).split("\n"))
        return (line.partition("\t")[::2] for line in lines)

    def _text(self, block: int) -> str:
        packed = self._blocks[self._ends[block] : self._ends[block + 1]]
        try:
            return zlib.decompressobj(-15, self._sample).decompress(packed, _MOST_BLOCK_BYTES).decode()
        except (zlib.error, ValueError):
            raise ModelError("the index is damaged (a label cannot be read); copy or build it again") from None
