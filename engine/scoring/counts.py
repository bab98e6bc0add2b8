"""True positives, false positives and false negatives, and the rates that follow from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

CALIBRATION_BINS = 10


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


def calibration_error(answers: Sequence[tuple[float | None, bool]]) -> float | None:
    """Σ over bins (n_bin / n) · |share right − mean confidence|, of confidences and outcomes."""
    gaps = [0.0] * CALIBRATION_BINS
    for score, is_right in answers:
        if score is None or not 0 <= score <= 1:
            return None
        gaps[min(int(score * CALIBRATION_BINS), CALIBRATION_BINS - 1)] += is_right - score
    return sum(map(abs, gaps)) / len(answers) if answers else None
