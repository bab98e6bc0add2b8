"""One run over an output folder: lock it, find what is missing or stale, and move finished files into place."""

import errno
import fcntl
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from genepipe.batch import naming
from genepipe.batch.job import Job, Product, Task, fingerprint, glance
from genepipe.batch.manifest import Entry, Manifest, size_of
from genepipe.batch.naming import Input
from genepipe.batch.runners import Runner
from genepipe.core.receipts import digest
from genepipe.errors import DataError, GenepipeError, ModelError, UsageError
from genepipe.formats.folders import MANIFEST, files_in
from genepipe.formats.source import display_name

_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)  # the next file would fare no better


class Outcome(NamedTuple):
    name: str
    size: int  # of the input, in bytes
    error: Exception | None = None
    is_stale: bool = False  # it failed, and an earlier run's output is still there


@contextmanager
def open_batch(job: Job, inputs: Sequence[str], out_dir: str | os.PathLike[str]) -> Iterator["Batch"]:
    folder = Path(out_dir).resolve()
    state = folder / MANIFEST.parent
    state.mkdir(parents=True, exist_ok=True)
    with (state / "lock").open("ab") as lock:
        try:
            # This kind of lock works over NFS, ends with its process, and does not pass to forked workers.
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise GenepipeError(f"{out_dir}: another batch is running there; wait, or use another --out-dir") from None
        for leftover in (*state.glob("staging-*"), *state.glob(".*")):
            _remove(leftover)
        staging = state / f"staging-{os.urandom(4).hex()}"
        staging.mkdir()
        try:
            manifest = Manifest(folder / MANIFEST)
            yield Batch(job, inputs, folder, staging, manifest)
            manifest.compact()
        finally:
            _remove(staging)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _in_the_way(output: Path, entry: Entry) -> DataError:
    cause = "has changed since a batch wrote it" if entry.settings or entry.sha256 else "no batch wrote"
    return DataError(f"its output would replace {output}, which {cause}; move that, or use another --out-dir")


class Batch:
    def __init__(self, job: Job, inputs: Sequence[str], folder: Path, staging: Path, manifest: Manifest) -> None:
        self._job, self._folder, self._staging, self._manifest = job, folder, staging, manifest
        self._settings = job.settings()
        self.refused: list[Outcome] = []  # inputs that failed before any work
        self.up_to_date = 0
        self._todo: dict[Task, tuple[Entry, int]] = {}
        self._plan(self._discover(inputs))

    @property
    def bytes_to_do(self) -> int:
        return sum(size for _, size in self._todo.values())

    def _discover(self, names: Sequence[str]) -> list[Input]:
        found: dict[str, Input] = {}
        for name in names:
            given = Path(name)
            try:
                files = files_in(given, self._refuse, skip=self._folder) if given.is_dir() else None
                if files == []:
                    raise DataError(f"{name}: the folder holds no input files")
            except (OSError, DataError) as error:
                self._refuse(error, name)
                continue
            for file in [given] if files is None else files:
                path = file.parent.resolve() / file.name
                key = os.path.relpath(path, self._folder)
                real = os.path.relpath(os.path.realpath(path), self._folder)
                if any(place in self._manifest.entries for place in (key, real, str(Path(real).parent))):
                    if files is None:
                        self._refuse(DataError(f"{name}: it is an output of this batch; use another --out-dir"), name)
                    continue
                within = Path(file.name) if files is None else file.relative_to(given)
                found.setdefault(key, Input(path, display_name(file), within, key))
        return list(found.values())

    def _refuse(self, error: Exception, name: str = "") -> None:
        self.refused.append(Outcome(name or str(getattr(error, "filename", "")), 0, error))

    def _plan(self, inputs: list[Input]) -> None:
        suffix = self._job.suffix
        inputs = [item for item in inputs if self._is_readable(item)]
        known = {entry.input: entry for entry in self._manifest.entries.values() if entry.suffix == suffix}
        new = [item for item in inputs if item.key not in known]
        # An input may lie in the output folder, under the very name that its output would get.
        taken = [*self._manifest.entries, *(item.key for item in inputs)]
        for item, output in zip(new, naming.assign(new, suffix, taken), strict=True):
            claim = Entry(output, item.key, item.name, suffix)
            if os.path.lexists(self._folder / output):
                self._refuse(_in_the_way(self._folder / output, claim), item.name)
            else:
                known[item.key] = claim
        for item in inputs:
            if (entry := known.get(item.key)) is None:
                continue
            try:
                if current := self._current(item.path, entry):
                    self.up_to_date += 1
                    known[item.key] = current
                else:
                    self._todo[Task(item.path, entry.name, self._staging)] = entry, glance(item.path)[0]
            except (OSError, DataError) as error:
                self._refuse(error, item.name)
        # Names are claimed first, so that a run that is killed and taken up again gives the same ones.
        self._manifest.record([entry for entry in known.values() if entry != self._manifest.entries.get(entry.output)])

    def _is_readable(self, item: Input) -> bool:
        try:
            if stat.S_ISREG(item.path.stat().st_mode):
                return True
            cause: object = "batch cannot resume a pipe or a device; save it to a file"
        except OSError as error:
            cause = error.strerror
        self._refuse(DataError(f"{item.name}: {cause}"), item.name)
        return False

    def _current(self, path: Path, entry: Entry) -> Entry | None:
        """The entry, if its output is still right."""
        output, then = self._folder / entry.output, entry.fingerprint
        if then is None or not output.exists():
            return None
        if size_of(output) != entry.size:
            raise _in_the_way(output, entry)
        if entry.settings != self._settings:
            return None
        if (seen := glance(path)) == then[:2]:
            return entry
        now = fingerprint(path) if seen[0] == then.size else None
        return replace(entry, fingerprint=now) if now and now.sha256 == then.sha256 else None

    def run(self, runner: Runner) -> Iterator[Outcome]:
        """Each file's outcome, once it is in place. The largest files go first, so that the workers end together."""
        if not self._todo:
            return
        with closing(runner(self._job, sorted(self._todo, key=lambda task: -self._todo[task][1]))) as results:
            for task, result in results:
                entry, size = self._todo.pop(task)
                try:
                    if isinstance(result, Exception):
                        raise result
                    self._install(entry, result)
                except (GenepipeError, OSError, MemoryError) as error:
                    if isinstance(error, ModelError | UsageError) or getattr(error, "errno", None) in _FATAL:
                        raise
                    yield Outcome(
                        task.name, size, error, bool(entry.settings) and (self._folder / entry.output).exists()
                    )
                else:
                    yield Outcome(task.name, size)

    def _install(self, entry: Entry, product: Product) -> None:
        output = self._folder / entry.output
        output.parent.mkdir(parents=True, exist_ok=True)
        before = [digest(output)] if os.path.lexists(output) else []
        if not {*before} <= {*entry.sha256, product.sha256}:
            if entry.sha256 or not entry.settings or os.path.lexists(f"{output}~"):
                raise _in_the_way(output, entry)
            output.rename(f"{output}~")  # version 1 cannot tell whether it was edited or only copied
        # Whichever of the two a kill leaves is then known to be ours, and is not taken for done.
        claim = Entry(entry.output, entry.input, entry.name, entry.suffix, sha256=[product.sha256, *before])
        self._manifest.record([claim])
        if output.is_dir():
            output.rename(self._staging / os.urandom(8).hex())
        product.staged.replace(output)
        made = replace(claim, size=size_of(output), documents=product.documents, mentions=product.mentions)
        self._manifest.record(
            [replace(made, settings=self._settings, fingerprint=product.input, sha256=[product.sha256])]
        )
