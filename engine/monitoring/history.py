"""The history: a JSON line for each score, oldest first.

An accepted score holds its counts for each document, which the paired test needs, unless they are those of the
accepted score before it. An unchanged model thus adds about a kilobyte a run.
"""

import fcntl
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from genepipe.core.atomic import atomic_write
from genepipe.errors import DataError, GenepipeError
from genepipe.formats.source import open_source
from genepipe.scoring import Counts

VERSION = 2  # adds the ids' counts for each document
ACCEPTED, BELOW_FLOOR, REGRESSED = "accepted", "below floor", "regressed"

# Each measure, with an entry's keys for its gold's signature and for its counts.
MENTIONS, IDS = "F1", "id F1"
_KEYS = {MENTIONS: ("basis", "by_document"), IDS: ("id_basis", "ids_by_document")}

Entry = dict[str, Any]
_TEXTS = ("time", "model", "corpus", "signature", "basis", "checksum", "verdict")


class Baseline(NamedTuple):
    time: str
    gold: str | None  # its signature. Version 1 has neither that nor the documents for ids, but only their total
    by_document: dict[str, Counts]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The system drops the lock with its process, so a killed run leaves none behind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    real = path.resolve()
    with real.with_name(f".{real.name}.lock").open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise GenepipeError(f"{path}: another run is using this history; let it finish, or end it") from None
        yield


class History:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._series: dict[tuple[str, str], list[Entry]] = {}
        self._baselines: dict[tuple[str, str, str, str], Baseline] = {}
        self._unsaved: list[str] = []
        if path.exists():
            self._read()

    def _read(self) -> None:
        with open_source(self.path) as source:
            for number, line in source.numbered_lines():
                try:
                    if line.strip():
                        self._remember(_checked(json.loads(line)))
                except DataError as error:
                    raise source.error(str(error), number) from None
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    raise source.error(
                        "this is not a line of a history; delete it, or check the path", number
                    ) from None

    def _remember(self, entry: Entry) -> None:
        if entry["version"] == 1 and (ids := entry.get("ids")):
            entry["ids_by_document"] = {"": [ids["by_document"][key] for key in Counts._fields]}
        self._series.setdefault((entry["model"], entry["corpus"]), []).append(entry)
        for measure, (gold, counts) in _KEYS.items() if entry["verdict"] == ACCEPTED else ():
            key = entry["model"], entry["corpus"], entry["basis"], measure
            if counts in entry:
                by_document = {id: Counts(*map(int, row)) for id, row in entry.pop(counts).items()}
                self._baselines[key] = Baseline(entry["time"], entry.get(gold), by_document)
            elif gold in entry and key in self._baselines:
                self._baselines[key] = self._baselines[key]._replace(time=entry["time"], gold=entry[gold])

    def series(self, model: str, corpus: str) -> Sequence[Entry]:
        return self._series.get((model, corpus), [])

    def baseline(self, entry: Entry, measure: str) -> Baseline | None:
        """The last accepted run that was scored on the same gold mentions by the same rules."""
        return self._baselines.get((entry["model"], entry["corpus"], entry["basis"], measure))

    def add(self, entry: Entry, measures: dict[str, dict[str, Counts]]) -> None:
        entry = {"version": VERSION, **entry}
        for measure, by_document in measures.items():
            baseline = self.baseline(entry, measure)
            if entry["verdict"] == ACCEPTED and (baseline is None or baseline.by_document != by_document):
                entry[_KEYS[measure][1]] = by_document
        self._unsaved.append(json.dumps(entry, separators=(",", ":")) + "\n")
        self._remember(entry)

    def save(self) -> None:
        """Appends to a copy and renames it, so that neither a crash nor a full disk leaves half a line."""
        if not self._unsaved:
            return
        with atomic_write(self.path) as copy:
            if self.path.exists() and self.path.stat().st_size:
                with self.path.open("rb") as old:
                    shutil.copyfileobj(old, copy)
                    old.seek(-1, 2)
                    copy.write(b"" if old.read() == b"\n" else b"\n")
            copy.write("".join(self._unsaved).encode())
        self._unsaved.clear()


def _checked(entry: Entry) -> Entry:
    if entry["version"] > VERSION:
        raise DataError(f"history format {entry['version']} is newer than this genepipe reads; upgrade it")
    low, high = entry["intervals"]["f1"] if entry["intervals"] else (0, 0)
    if not all(isinstance(entry[key], str) for key in _TEXTS) or not all(
        0 <= f <= 100 for f in (low, high, entry["f1"])
    ):
        raise ValueError
    return entry
