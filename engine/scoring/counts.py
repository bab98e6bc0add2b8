"""True positives, false positives and false negatives, and the rates that follow from them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


class Counts(NamedTuple):
    tp: int = 0
    fp: int = 0
    fn: int = 0

    @classmethod
    def total(cls, parts: Iterable[Counts]) -> Counts:
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def precision(self) -> float:
        return percent(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return percent(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> float:
        return percent(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    def to_json(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}
