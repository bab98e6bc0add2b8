"""The table of formats. A format is one module with `read(source)`, a `Writer` class, or both."""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from genepipe.errors import UsageError
from genepipe.formats.source import COMPRESSED_SUFFIXES, ReadOptions, Source, open_source
from genepipe.formats.writer import BaseWriter
from genepipe.records import Document

__all__ = ["FORMATS", "BaseWriter", "ReadOptions", "Source", "format_of", "format_of_name", "read", "writer"]


class Format(NamedTuple):
    module: str
    reads: bool = True
    writes: bool = True
    suffixes: tuple[str, ...] = ()  # file names that tell the format; the first is the one to write


FORMATS = {
    "text": Format("text", writes=False, suffixes=(".txt",)),
    "lines": Format("lines", writes=False),
    "tokens": Format("tokens", suffixes=(".tokens",)),
    "bc2gm": Format("bc2gm", suffixes=(".eval",)),
    "conll": Format("conll", suffixes=(".conll", ".conllu", ".iob", ".iob2", ".bio")),
    "msgpack": Format("msgpack_stream", suffixes=(".msgpack",)),
    "jsonl": Format("jsonl", suffixes=(".jsonl", ".ndjson")),
    "tsv": Format("tsv", reads=False, suffixes=(".tsv",)),
    "highlight": Format("highlight", reads=False),
    "ptb": Format("ptb", suffixes=(".ptb", ".mrg")),
}
READABLE = [name for name, entry in FORMATS.items() if entry.reads]
WRITABLE = [name for name, entry in FORMATS.items() if entry.writes]

STREAM_MARKS = {"conll": b"# genepipe = ", "msgpack": b"\x81\xa8genepipe"}


def format_of_name(name: str) -> str | None:
    """The format that a file name tells, compressed or not."""
    path = PurePath(name.lower())
    plain = path.stem if path.suffix in COMPRESSED_SUFFIXES else path.name
    matches = [(len(end), key) for key, entry in FORMATS.items() for end in entry.suffixes if plain.endswith(end)]
    return max(matches)[1] if matches else None


def format_of(source: Source, default: str = "text") -> str:
    """The format of an input that was given none: genepipe's own streams say so, and otherwise the name decides."""
    start = source.peek().removeprefix(b"\xef\xbb\xbf")
    for name, mark in STREAM_MARKS.items():
        if start.startswith(mark):
            return name
    told = format_of_name(source.name)
    return told if told in READABLE and told != "text" else default


def reader(format: str) -> Callable[[Source], Iterator[Document]]:
    if format not in READABLE:
        raise UsageError(f"cannot read {format!r}; --from takes {', '.join(READABLE)}")
    function: Callable[[Source], Iterator[Document]] = import_module(f"{__name__}.{FORMATS[format].module}").read
    return function


def writer(format: str) -> BaseWriter:
    if format not in WRITABLE:
        raise UsageError(f"cannot write {format!r}; --to takes {', '.join(WRITABLE)}")
    made: BaseWriter = import_module(f"{__name__}.{FORMATS[format].module}").Writer()
    return made


def read(
    path: str | os.PathLike[str], format: str | None = None, options: ReadOptions | None = None, default: str = "text"
) -> Iterator[Document]:
    """The documents of a file, or of standard input for `-`, one at a time."""
    with open_source(path, options) as source:
        yield from reader(format or format_of(source, default))(source)
