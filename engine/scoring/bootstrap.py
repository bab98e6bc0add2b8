"""Confidence intervals, and the paired test of two systems, by resampling whole documents.

Documents with equal counts are interchangeable, so a resample is one multinomial draw over the distinct rows.
The result does not depend on the order of the documents.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.scoring.counts import Counts

RESAMPLES = 2000
_DRAWN_AT_ONCE = 100
_PERCENTILES = (2.5, 97.5)


class Intervals(NamedTuple):
    """95% percentile intervals."""

    precision: tuple[float, float]
    recall: tuple[float, float]
    f1: tuple[float, float]


class Comparison(NamedTuple):
    difference: float  # F1 of the system, less F1 of the baseline
    interval: tuple[float, float]
    p: float  # two-sided


def intervals(by_document: Mapping[str, Counts]) -> Intervals | None:
    """None for a single document, which shows nothing of the variation."""
    if len(by_document) < 2:
        return None
    return Intervals(*map(_range, _rates(_resampled(list(by_document.values())))))


def compare(system: Mapping[str, Counts], baseline: Mapping[str, Counts]) -> Comparison | None:
    """Both systems get the same resamples. A document that one of them lacks has no counts there."""
    rows = [(*system.get(name, Counts()), *baseline.get(name, Counts())) for name in system.keys() | baseline.keys()]
    if len(rows) < 2:
        return None
    totals = _resampled(rows)
    differences = _rates(totals[:3])[2] - _rates(totals[3:])[2]
    tail = int(min(np.sum(differences <= 0), np.sum(differences >= 0)))
    observed = Counts.total(system.values()).f1 - Counts.total(baseline.values()).f1
    return Comparison(observed, _range(differences), min(1.0, 2 * (tail + 1) / (RESAMPLES + 1)))


def _resampled(rows: Sequence[tuple[int, ...]]) -> NDArray[np.int64]:
    """Shape (columns, resamples): each column's total in each resample."""
    distinct, frequencies = np.unique(np.array(rows, dtype=np.int64), axis=0, return_counts=True)
    random = np.random.default_rng(0)
    shares = frequencies / len(rows)
    draws = (random.multinomial(len(rows), shares, _DRAWN_AT_ONCE) for _ in range(RESAMPLES // _DRAWN_AT_ONCE))
    return np.concatenate([draw @ distinct for draw in draws]).T


def _rates(totals: NDArray[np.int64]) -> NDArray[np.float64]:
    """Precision, recall and F1 in each resample."""
    return np.array([(own.precision, own.recall, own.f1) for own in map(Counts._make, totals.T.tolist())]).T


def _range(values: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.percentile(values, _PERCENTILES)
    return float(low), float(high)
