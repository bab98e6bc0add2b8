"""The weights of all of a model's taggers, side by side in one row for each feature."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats, Indices
from genepipe.core.key_index import KeyIndex, Keys
from genepipe.core.model_file import Arrays, checked

_LANES = 8


class WeightTable:
    """Floats, or bytes with a step for each template."""

    def __init__(self, arrays: Arrays, outputs: int, templates: int) -> None:
        self.arrays, self.outputs = arrays, outputs
        self.width = outputs + -outputs % _LANES
        self.index = KeyIndex(arrays)
        self.quantized = arrays["values"].dtype == np.int8
        size = len(self.index) * outputs + _LANES
        self.values = checked(arrays, "values", np.int8 if self.quantized else np.float32, size)
        self.steps = checked(arrays, "steps", np.float32, templates)
        if not (np.isfinite(self.steps).all() and (self.quantized or np.isfinite(self.values).all())):
            raise ValueError("a weight is not a number")

    @classmethod
    def build(cls, keys: Keys, templates: Indices, count: int, weights: Floats, quantize: bool) -> WeightTable:
        """`templates` numbers each feature's template, of which there are `count`."""
        steps = np.ones(count, np.float32)
        values = weights
        if quantize:
            steps[:] = 1e-6
            np.maximum.at(steps, templates, np.abs(weights).max(axis=1) / 127)
            values = np.rint(weights / steps[templates, None]).astype(np.int8)
        kept = np.flatnonzero(values.any(axis=1))
        distinct, firsts = np.unique(keys[kept], return_index=True)
        flat = np.pad(values[kept[firsts]].ravel(), (0, _LANES))
        return cls({**KeyIndex.build(distinct).arrays(), "values": flat, "steps": steps}, weights.shape[1], count)

    def rows(self, keys: Keys, templates: Indices) -> Floats:
        """The weights of some features, which are 0 for those that the table lacks."""
        places = self.index.find(keys)
        rows: Floats = self._matrix()[places] * (self.steps[templates] * (places >= 0))[:, None]
        return rows

    def updated(self, keys: Keys, templates: Indices, weights: Floats) -> WeightTable:
        """With these features added or changed, and perhaps more outputs.

        Its other features cannot be told by template, so the steps stay.
        """
        values = np.rint(weights / self.steps[templates, None]).clip(-127, 127) if self.quantized else weights
        values = np.vstack(
            [values.astype(self.values.dtype), np.pad(self._matrix(), ((0, 0), (0, weights.shape[1] - self.outputs)))]
        )
        distinct, firsts = np.unique(
            np.concatenate([self.index.known_bits(keys), self.index.keys()]), return_index=True
        )
        arrays = {**KeyIndex.build(distinct, 64 - self.index.shift).arrays(), "steps": self.steps}
        return WeightTable(
            arrays | {"values": np.pad(values[firsts].ravel(), (0, _LANES))}, weights.shape[1], len(self.steps)
        )

    def _matrix(self) -> NDArray[Any]:
        return self.values[:-_LANES].reshape(-1, self.outputs)
