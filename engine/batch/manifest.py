"""The record of an output folder: which input each output belongs to, and what it was made from.

It is a journal of JSON lines, where a later line for an output replaces an earlier one. So a kill can cost at most
the line that was being written.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from genepipe.batch.job import Fingerprint
from genepipe.core.atomic import atomic_write
from genepipe.core.fields import MALFORMED
from genepipe.core.receipts import digest
from genepipe.errors import DataError

VERSION = 2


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
    # What the batch may replace: the output as it wrote it, and during a change also the one before.
    sha256: list[str] = field(default_factory=list)


def size_of(output: Path) -> int:
    """A file manager or brat may add hidden files to a folder that is only looked at."""
    return sum(file.stat().st_size for file in (output.glob("[!.]*") if output.is_dir() else [output]))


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
            if (version := json.loads(lines[0])["genepipe-manifest"]) > VERSION:
                raise DataError(f"{self._path}: manifest format {version} is newer than this genepipe; upgrade it")
            for line in lines[1:]:
                number += 1
                entry = _entry(json.loads(line))
                if entry.settings or version > 1 or entry.output not in self.entries:
                    self.entries[entry.output] = entry
        except MALFORMED:
            remedy = "delete that line, or use a new --out-dir"
            raise DataError(f"{self._path}, line {number}: the manifest is damaged; {remedy}") from None
        if version == 1:
            self.entries = {output: self._migrated(entry) for output, entry in self.entries.items()}

    def _migrated(self, entry: Entry) -> Entry:
        """Version 1 has no checksums. An output counts as unchanged if it has its size and is older than its record."""
        output, recorded = self._path.parents[1] / entry.output, self._path.stat().st_mtime_ns
        with suppress(OSError):
            newest = max(part.stat().st_mtime_ns for part in (output, *output.rglob("*")))
            if entry.settings and size_of(output) == entry.size and newest <= recorded:
                return replace(entry, sha256=[digest(output)])
        return entry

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
