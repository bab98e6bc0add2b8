"""The record of an output folder: which input each output belongs to, and what it was made from.

It is a journal of JSON lines, where a later line for an output replaces an earlier one. So a kill can cost at most
the line that was being written.
"""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from genepipe.batch.job import Fingerprint
from genepipe.core.atomic import atomic_write
from genepipe.core.fields import MALFORMED
from genepipe.errors import DataError

VERSION = 1


@dataclass(frozen=True)
class Entry:
    output: str  # relative to the output folder
    input: str  # likewise, so that the two can move together
    name: str  # the input as it was first given
    suffix: str
    # Until these are set, the entry only claims the output's name.
    settings: dict[str, Any] | None = None
    fingerprint: Fingerprint | None = None
    size: int = 0
    documents: int = 0
    mentions: int = 0


class Manifest:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.entries: dict[str, Entry] = {}
        if path.exists():
            self._load(path.read_bytes().split(b"\n")[:-1])  # what follows the last line break was cut short
        self.compact()

    def _load(self, lines: list[bytes]) -> None:
        number = 1
        try:
            if (version := json.loads(lines[0])["genepipe-manifest"]) != VERSION:
                raise DataError(f"{self._path}: manifest format {version} is newer than this genepipe; upgrade it")
            for line in lines[1:]:
                number += 1
                entry = _entry(json.loads(line))
                self.entries[entry.output] = entry
        except MALFORMED:
            remedy = "delete that line, or use a new --out-dir"
            raise DataError(f"{self._path}, line {number}: the manifest is damaged; {remedy}") from None

    def record(self, entries: Iterable[Entry]) -> None:
        with self._path.open("ab") as stream:
            for entry in entries:
                self.entries[entry.output] = entry
                stream.write(_line(entry))
            stream.flush()
            os.fsync(stream.fileno())

    def compact(self) -> None:
        with atomic_write(self._path) as stream:
            stream.write(json.dumps({"genepipe-manifest": VERSION}).encode() + b"\n")
            stream.writelines(_line(self.entries[output]) for output in sorted(self.entries))


def _entry(fields: dict[str, Any]) -> Entry:
    seen = fields.pop("fingerprint")
    entry = Entry(**fields, fingerprint=seen and Fingerprint(**seen))
    output = Path(entry.output)
    if output.is_absolute() or ".." in output.parts or not output.parts or not isinstance(entry.input, str):
        raise ValueError("an output outside the folder")
    return entry


def _line(entry: Entry) -> bytes:
    fields = asdict(entry) | {"fingerprint": entry.fingerprint and entry.fingerprint._asdict()}
    return json.dumps(fields).encode() + b"\n"
