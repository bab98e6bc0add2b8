"""`tar`: the articles in a package from PMC or PubTator. Members are streamed, and nothing is written to disk."""

import io
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from genepipe import formats
from genepipe.core import Document
from genepipe.formats import detection
from genepipe.formats.folders import uncompressed_name
from genepipe.formats.source import RawReader, Source, display_name, wrap_source

_ARTICLES = ("jats", "pubmed", "bioc-xml", "bioc-json", "pubtator")


def read(source: Source, format: str = "tar") -> Iterator[Document]:
    """Only the members in `format`, or else in an article's format: the others are figures and supplements."""
    wanted, found = _ARTICLES if format == "tar" else (format,), False
    if not source.peek():
        return
    try:
        for member in _members(source):
            told = formats.format_of_name(member.name)
            if told is None and uncompressed_name(member.name).lower().endswith(formats.SHARED_SUFFIXES):
                told = detection.appearance(member)
            if told and told in wanted:
                found = True
                yield from formats.reader(told)(member)
    except tarfile.TarError as error:
        raise source.error(f"the tar archive is cut or damaged ({error}); copy it again, or check --from") from None
    if not found:
        raise source.error(f"no file in this tar archive is {' or '.join(wanted)}; name their format with --from")


def _members(source: Source) -> Iterator[Source]:
    options = replace(source.options, qualify_ids=True)
    # Block by block, so that what follows the last member is still in the stream.
    with tarfile.open(fileobj=source.stream, mode="r|", bufsize=tarfile.BLOCKSIZE) as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # a bulk package has half a million
            if entry.isfile() and not PurePosixPath(entry.name).name.startswith("."):
                content = archive.extractfile(entry)
                assert isinstance(content, io.BufferedReader)
                name = f"{source.name}/{display_name(entry.name)}"
                with wrap_source(name, RawReader(content.readinto), options) as member:
                    yield member
    # tarfile takes a cut or damaged header for the end. The real end is blocks of zeros.
    if {any(block) for block in iter(lambda: source.stream.read(tarfile.RECORDSIZE), b"")} != {False}:
        raise tarfile.ReadError("it lacks its end")
