"""What is done to each file, wherever that runs."""

import gc
import hashlib
import os
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from genepipe import __version__, formats
from genepipe.core import receipts
from genepipe.core.batching import batches
from genepipe.errors import DataError, ModelError
from genepipe.formats import ReadOptions
from genepipe.formats.brat import writing_folder
from genepipe.formats.sink import open_sink
from genepipe.formats.source import open_source
from genepipe.parsing import Parser
from genepipe.pipeline import Pipeline, Tagger
from genepipe.pipeline.components import Parse


@dataclass(frozen=True)
class Job:
    """A worker elsewhere loads the models again, and insists on the same ones: that is how they are pickled."""

    tagger: Tagger | None
    parser: Parser | None = None
    tagging: dict[str, Any] = field(default_factory=dict)  # the arguments that the tagger was made with
    source_format: str | None = None
    target_format: str = "jsonl"
    columns: dict[str, type] | None = None  # of a table
    compression: str = ""  # a suffix, such as .gz
    reading: ReadOptions = field(default_factory=ReadOptions)

    @property
    def suffix(self) -> str:
        return (*formats.FORMATS[self.target_format].suffixes, ".out")[0] + self.compression

    @property
    def pipeline(self) -> Pipeline:
        own = self.tagger.pipeline if self.tagger else Pipeline([])
        return replace(own, components=[*own.components, Parse(self.parser)]) if self.parser else own

    def settings(self) -> dict[str, Any]:
        """All that an output depends on, besides its input. A model counts by its content, not by its path."""
        return {
            "genepipe": __version__,
            "models": [model.checksum for model in (self.tagger, self.parser) if model],
            "tagger": self.tagger and {k: v for k, v in self.tagging.items() if k not in ("model", "index")},
            "parser": self.parser and {},
            "from": self.source_format,
            "to": self.target_format,
            "reading": asdict(self.reading) | {"text_columns": list(self.reading.text_columns)},
            **({"columns": list(self.columns)} if self.columns else {}),
        }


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


def process(job: Job, task: Task, version: str = __version__) -> Product:
    """Annotate one file into the staging folder. Only the run that holds the lock moves it from there."""
    if version != __version__:
        raise ModelError(f"a worker has genepipe {__version__}, and this machine {version}; install the same")
    if not task.staging.is_dir():
        raise ModelError(f"a worker cannot see {task.staging.parent}; --out-dir must be on a shared file system")
    pipeline = job.pipeline
    gc.set_threshold(200_000)  # records hold no cycles
    before = fingerprint(task.path)
    staged = task.staging / f"{os.urandom(8).hex()}{job.suffix}"
    documents = mentions = 0
    with open_source(task.path, job.reading, name=task.name) as source, ExitStack() as stack:
        if job.target_format == "brat":
            stream, writer = stack.enter_context(writing_folder(staged))
        else:
            stream, writer = stack.enter_context(open_sink(staged)), formats.writer(job.target_format, job.columns)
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
