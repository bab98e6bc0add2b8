"""What is done to each file, wherever that runs."""

import gc
import hashlib
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from genepipe import __version__, formats
from genepipe.core import receipts
from genepipe.core.batching import batches
from genepipe.errors import DataError, ModelError
from genepipe.formats import BaseWriter, ReadOptions
from genepipe.formats.sink import open_folder, open_sink
from genepipe.formats.source import open_source
from genepipe.pipeline import Pipeline, Tagger
from genepipe.pipeline.components import Component, Parse


@dataclass(frozen=True)
class Job:
    tagger: dict[str, Any] | None  # the arguments of `Tagger`, or None for no tagging
    parser: dict[str, Any] | None = None  # likewise for `Parser`
    source_format: str | None = None
    target_format: str = "jsonl"
    columns: dict[str, type] | None = None  # of a table
    compression: str = ""  # a suffix, such as .gz
    reading: ReadOptions = field(default_factory=ReadOptions)
    checksums: tuple[str, ...] = ()  # of the models; `pinned` sets them

    @property
    def suffix(self) -> str:
        return (*formats.FORMATS[self.target_format].suffixes, ".out")[0] + self.compression

    def pinned(self) -> "Job":
        """Load the models here, and insist on the same ones in every worker."""
        pipeline, checksums = _load(self)
        job = replace(self, checksums=checksums)
        _loaded[_key(job)] = pipeline  # forked workers inherit it
        return job

    def settings(self) -> dict[str, Any]:
        """All that an output depends on, besides its input. A model counts by its content, not by its path."""
        tagger, parser = (
            given and {key: value for key, value in given.items() if key not in ("model", "index")}
            for given in (self.tagger, self.parser)
        )
        described = {
            "genepipe": __version__,
            "models": self.checksums,
            "tagger": tagger,
            "parser": parser,
            "from": self.source_format,
            "to": self.target_format,
            "reading": asdict(self.reading),
            **({"columns": list(self.columns)} if self.columns else {}),
        }
        plain: dict[str, Any] = json.loads(json.dumps(described, default=str))
        return plain


class Fingerprint(NamedTuple):
    size: int
    times: str  # if these are unchanged, the content need not be read again
    sha256: str


class Task(NamedTuple):
    path: Path
    name: str  # for messages, and for a document that has no id of its own
    staging: Path


class Product(NamedTuple):
    staged: Path
    input: Fingerprint
    documents: int
    mentions: int
    sha256: str


_loaded: dict[str, Pipeline] = {}
_loading = threading.Lock()


def _key(job: Job) -> str:
    return repr((job.tagger, job.parser, job.checksums))


def _load(job: Job) -> tuple[Pipeline, tuple[str, ...]]:
    components: list[Component] = []
    checksums: tuple[str, ...] = ()
    if job.tagger is not None:
        tagger = Tagger(**job.tagger)
        components, checksums = [*tagger.pipeline.components], (tagger.checksum,)
    if job.parser is not None:
        from genepipe.parsing import Parser

        parser = Parser(**job.parser)
        components, checksums = [*components, Parse(parser)], (*checksums, parser.checksum)
    return Pipeline(components), checksums


def _pipeline(job: Job) -> Pipeline:
    with _loading:
        if _key(job) not in _loaded:
            _loaded.clear()  # a worker of a cluster outlives its runs
            if job.pinned().checksums != job.checksums:
                raise ModelError("a worker's model differs from this machine's; give every machine the same files")
        return _loaded[_key(job)]


def _parts(path: Path) -> list[Path]:
    """The files that make one input: for brat, up to three."""
    beside = [path.with_suffix(suffix) for suffix in (".txt", ".ann", ".genepipe")]
    others = [other for other in beside if other != path and other.exists()] if path.suffix in (".ann", ".txt") else []
    return [path, *others]


def glance(path: Path) -> tuple[int, str]:
    stats = [part.stat() for part in _parts(path)]
    return sum(stat.st_size for stat in stats), " ".join(f"{s.st_mtime_ns}/{s.st_ctime_ns}" for s in stats)


def fingerprint(path: Path) -> Fingerprint:
    seen, digest = glance(path), hashlib.sha256()
    for part in _parts(path):
        with part.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return Fingerprint(*seen, digest.hexdigest())


@contextmanager
def _output(job: Job, path: Path) -> Iterator[tuple[BinaryIO, BaseWriter]]:
    if job.target_format == "brat":
        from genepipe.formats.brat import FolderWriter

        with open_folder(path) as folder:
            yield BytesIO(), FolderWriter(folder)
    else:
        with open_sink(path) as stream:
            yield stream, formats.writer(job.target_format, job.columns)


def process(job: Job, task: Task, version: str = __version__) -> Product:
    """Annotate one file into the staging folder. Only the run that holds the lock moves it from there."""
    if version != __version__:
        raise ModelError(f"a worker has genepipe {__version__}, and this machine {version}; install the same")
    if not task.staging.is_dir():
        raise ModelError(f"a worker cannot see {task.staging.parent}; --out-dir must be on a shared file system")
    pipeline = _pipeline(job)
    gc.set_threshold(200_000)  # records hold no cycles
    before = fingerprint(task.path)
    staged = task.staging / f"{os.urandom(8).hex()}{job.suffix}"
    documents = mentions = 0
    with open_source(task.path, job.reading, name=task.name) as source, _output(job, staged) as (stream, writer):
        stream.write(writer.header())
        read = formats.reader(job.source_format or formats.format_of(source))
        for batch in map(pipeline.run, batches(read(source))):
            stream.write(writer.render(batch))
            documents += len(batch)
            mentions += len(batch.mentions.spans) if batch.layers else sum(len(document.found) for document in batch)
        stream.write(writer.footer())
        if glance(task.path) != before[:2]:
            raise DataError(f"{task.name}: it changed while it was read; run again once it is whole")
    return Product(staged, before, documents, mentions, receipts.digest(staged))
