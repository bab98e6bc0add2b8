"""The CSV log of a feature search. It is also the search's whole state, so a killed one resumes from it."""

import csv
import fcntl
import io
import os
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from genepipe.core.workers import in_order
from genepipe.errors import DataError
from genepipe.papers.trials import Outcome, Subset, Trials

VERSION = 1
_SEPARATOR = "; "
_OPENING = ["setup", "trial", "accuracy", "precision", "recall", "f1"]
_REMEDY = "give another --log"


class TrialLog:
    """`outcomes` holds every logged trial, oldest first. A row's `setup` is the format's version and a fingerprint."""

    def __init__(self, path: Path, stream: BinaryIO, trials: Trials) -> None:
        """`stream` is the file, opened as a+b."""
        try:
            fcntl.lockf(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise DataError(f"{path}: another search is writing this log; wait for it, or {_REMEDY}") from None
        self._stream, self._trials = stream, trials
        self._setup = f"v{VERSION}-{trials.fingerprint}"
        self._header = [*_OPENING, *(f"f1 {name}" for name in trials.types), "features"]
        self.outcomes: dict[Subset, Outcome] = {}
        stream.seek(0)
        content = stream.read()
        whole = content[: content.rfind(b"\n") + 1]  # a kill may have cut the last row short
        if not whole and _line(self._header).startswith(content):
            stream.truncate(0)
            self._write(self._header)
            return
        header, *rows = list(csv.reader(whole.decode("utf-8-sig", "replace").splitlines())) or [[]]
        if header[: len(_OPENING)] != _OPENING:
            raise DataError(f"{path}: this is not a log as select-features writes it; {_REMEDY}")
        for number, row in enumerate(rows, 2):
            if any(row):
                self._read(row, f"{path}:{number}")
        stream.truncate(len(whole))

    def run(self, subsets: Iterable[Subset], jobs: int, go_on: Callable[[], bool]) -> None:
        """Log each of `subsets` that is new. `go_on` is asked before each, and those under way are finished."""

        def attempt(subset: Subset) -> tuple[Subset, Outcome]:
            return subset, self._trials.run(subset)

        with in_order(attempt, lambda done: self._add(*done), jobs) as queue:
            for subset in takewhile(lambda _: go_on(), (own for own in subsets if own not in self.outcomes)):
                queue.submit(subset)
                queue.drain(keep=jobs - 1)
            queue.drain()

    def _add(self, subset: Subset, outcome: Outcome) -> None:
        self.outcomes[subset] = outcome
        features = _SEPARATOR.join(template for template in self._trials.templates if template in subset)
        self._write([self._setup, len(self.outcomes), *outcome[:-1], *outcome.by_type, features])

    def _write(self, row: Sequence[object]) -> None:
        self._stream.write(_line(row))
        self._stream.flush()
        os.fsync(self._stream.fileno())

    def _read(self, row: list[str], place: str) -> None:
        version = row[0].partition("-")[0][1:]
        if version.isdecimal() and int(version) > VERSION:
            raise DataError(f"{place}: log format {version} is newer than this genepipe reads; upgrade genepipe")
        if row[0] != self._setup:
            raise DataError(f"{place}: this trial had other data, features or settings; use the same, or {_REMEDY}")
        subset = frozenset(row[-1].split(_SEPARATOR))
        try:
            if len(row) != len(self._header) or not subset <= set(self._trials.templates):
                raise ValueError
            accuracy, precision, recall, f1, *by_type = map(float, row[2:-1])
        except ValueError:
            raise DataError(f"{place}: the row is damaged; delete it, and that trial may be run again") from None
        self.outcomes[subset] = Outcome(accuracy, precision, recall, f1, tuple(by_type))


def _line(row: Sequence[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(row)
    return text.getvalue().encode()
