"""The table of formats. A format is one module with `read(source)`, a `Writer` class, or both."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

from genepipe.core import Document
from genepipe.core.batch import Batch
from genepipe.errors import UsageError, needing
from genepipe.formats import detection
from genepipe.formats.detection import STREAM_MARKS as STREAM_MARKS
from genepipe.formats.folders import expand as expand
from genepipe.formats.folders import uncompressed_name
from genepipe.formats.source import ReadOptions as ReadOptions
from genepipe.formats.source import Source as Source
from genepipe.formats.source import open_source
from genepipe.formats.writer import BaseWriter as BaseWriter


class Format(NamedTuple):
    module: str
    reads: bool = True
    writes: bool = True
    suffixes: tuple[str, ...] = ()  # file names that tell the format; the first is the one to write
    reader: str | None = None  # the module that reads, if another one writes


FORMATS = {
    "text": Format("text", writes=False, suffixes=(".txt",)),
    "lines": Format("lines", writes=False),
    "tokens": Format("tokens", suffixes=(".tokens",)),
    "bc2gm": Format("bc2gm", suffixes=(".eval",)),
    "conll": Format("conll", suffixes=(".conll", ".iob", ".iob2", ".bio")),
    "conllu": Format("conllu", suffixes=(".conllu",), reader="conll"),
    "msgpack": Format("msgpack_stream", suffixes=(".msgpack",)),
    "jsonl": Format("jsonl", suffixes=(".jsonl", ".ndjson")),
    "tsv": Format("tsv", suffixes=(".tsv", ".tab"), reader="table"),
    "csv": Format("csv", suffixes=(".csv",), reader="table"),
    "parquet": Format("parquet", reads=False, suffixes=(".parquet",)),
    "pubtator": Format("pubtator", suffixes=(".pubtator", ".pubtator.txt")),
    "pubmed": Format("pubmed", writes=False, suffixes=(".pubmed.xml",)),
    "jats": Format("jats", writes=False, suffixes=(".nxml", ".jats.xml", ".jats")),
    "bioc-xml": Format("bioc_xml", suffixes=(".bioc.xml", ".biocxml")),
    "bioc-json": Format("bioc_json", suffixes=(".bioc.json", ".biocjson")),
    "brat": Format("brat", suffixes=(".brat", ".ann")),
    "tar": Format("tar", writes=False, suffixes=(".tar", ".tgz")),
    "html": Format("html", reads=False, suffixes=(".html", ".htm")),
    "highlight": Format("highlight", reads=False),
    "ptb": Format("ptb", suffixes=(".ptb", ".mrg")),
}
READABLE = [name for name, entry in FORMATS.items() if entry.reads]
WRITABLE = [name for name, entry in FORMATS.items() if entry.writes]
TABLES = ("tsv", "csv", "parquet")
MAY_OMIT_MENTIONS = ("pubtator", "bioc-xml", "bioc-json", "brat")  # "none found" looks like "never tagged" in these
WITH_TREES = ("ptb", "jsonl", "conll", "msgpack")
SHARED_SUFFIXES = (".xml", ".json", ".bioc")  # several formats end so, and the first bytes tell which


def format_of_name(name: str) -> str | None:
    """The format that a file name tells, compressed or not."""
    plain = uncompressed_name(name).lower()
    matches = [(len(end), key) for key, entry in FORMATS.items() for end in entry.suffixes if plain.endswith(end)]
    return max(matches)[1] if matches else None


def format_of(source: Source, default: str = "text") -> str:
    """The format of an input that was given none: genepipe's own streams say so, and otherwise the name decides."""
    if own := detection.stream_format(source):
        return own
    told = "tar" if detection.is_tar(source) else format_of_name(source.name)
    if told is None and uncompressed_name(source.name).lower().endswith(SHARED_SUFFIXES) and source.peek():
        told = detection.appearance(source)
        if told not in READABLE:
            detection.check_reply(source)
            raise source.error("cut short, or not PubMed, JATS, BioC or jsonl; name its format with --from", 1)
    if told == "tsv" and default == "conll" and not detection.has_header(source):
        return default  # many corpora give their CoNLL files this name
    return "conll" if told == "conllu" else told if told in READABLE and told != "text" else default


def reader(format: str) -> Callable[[Source], Iterator[Document]]:
    return lambda source: _documents(items(source, format))


def items(source: Source, format: str) -> Iterator[Document | Batch]:
    """For a `Batcher`: documents, or the whole batches of genepipe's own streams."""
    if format not in READABLE:
        raise UsageError(f"cannot read {format!r}; --from takes {', '.join(READABLE)}")
    found: Iterator[Document | Batch]
    if detection.is_tar(source):
        found = import_module(f"{__name__}.tar").read(source, format)
    else:
        detection.check(source, "conll" if format == "conllu" else format)
        found = import_module(f"{__name__}.{FORMATS[format].reader or FORMATS[format].module}").read(source)
    return found if source.options.annotations else map(_without_annotations, _documents(found))


def _documents(found: Iterator[Document | Batch]) -> Iterator[Document]:
    return (document for item in found for document in ([item] if isinstance(item, Document) else item))


def _without_annotations(document: Document) -> Document:
    document.layers = {}
    for key in ("relations", "brat"):
        document.meta.pop(key, None)
    return document


def writer(format: str, columns: Mapping[str, type] | None = None) -> BaseWriter:
    """`columns` are those of a table, as `rows.kinds_of` gives them."""
    if format not in WRITABLE:
        raise UsageError(f"cannot write {format!r}; --to takes {', '.join(WRITABLE)}")
    if columns and format not in TABLES:
        raise UsageError(f"{format} has no columns to choose; with --columns, --to takes {', '.join(TABLES)}")
    with needing("Parquet", "pyarrow"):
        module = import_module(f"{__name__}.{FORMATS[format].module}")
    made: BaseWriter = module.Writer(columns) if columns else module.Writer()
    return made


def read(
    path: str | os.PathLike[str], format: str | None = None, options: ReadOptions | None = None, default: str = "text"
) -> Iterator[Document]:
    """The documents of a file, of every file in a folder, or of standard input for `-`, one at a time."""
    names = expand(path)
    if len(names) > 1:
        options = replace(options or ReadOptions(), qualify_ids=True)
    for name in names:
        with open_source(name, options) as source:
            yield from reader(format or format_of(source, default))(source)
