"""An opened input: decompressed bytes, decoded lines, and errors that name the place."""

from __future__ import annotations

import io
import os
import re
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from genepipe.core.batch import Batch
from genepipe.errors import DataError, UsageError
from genepipe.formats.limits import MAX_LINE_CHARS, Tally
from genepipe.formats.writer import CUT_MARK

COMPRESSED_SUFFIXES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_INFLATER = "isal.igzip"  # over twice as fast as zlib
_MAGIC = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\x00": "lzma",
    **{b"BZh%d%s" % (level, block): "bz2" for level in range(1, 10) for block in (b"1AY&SY", b"\x17rE8P")},
}
_BUFFER_BYTES = 1 << 16
_BINARY = re.compile("\0.?\0")  # UTF-16 or a block of zeros, unlike a stray NUL
IDLE_SECONDS = 0.05
UTF8 = "utf-8-sig"


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = UTF8
    qualify_ids: bool = False  # put the file's name before ids that are only line numbers
    annotations: bool = True  # False: read the text alone
    id_column: str | None = None  # of a table, by name or number
    text_columns: tuple[str, ...] = ()
    verbatim: bool = False  # take the input for its format, even if it looks like another
    trust_offsets: bool = False  # of a PubTator annotation, whatever it quotes


class Deferred(NamedTuple):
    """A part of an input that another process can read, as a small file of its own."""

    format: str
    name: str
    pieces: list[Any]  # of its bytes
    lines_before: int

    def source(self) -> Source:
        source = Source.of(b"".join(self.pieces), self.name)
        source.lines_before = self.lines_before
        return source


class Source:
    def __init__(self, name: str, stream: io.BufferedReader[Any], options: ReadOptions | None = None) -> None:
        self.name = name
        self.stream = stream
        self.options = options or ReadOptions()
        self.path: Path | None = None  # of a file, for a format that needs the files beside it
        self.defer: Callable[[Deferred], None] | None = None  # once set, a reader may give it parts, in their turn
        self.release: Callable[[], Iterable[Batch]] = list  # what a reader holds back to fill a batch of its own
        self.lines_before = 0  # if it is a part of a file

    @classmethod
    def of(cls, content: bytes, name: str = "input", options: ReadOptions | None = None) -> Source:
        return cls(name, io.BufferedReader(io.BytesIO(content)), options)

    def error(self, message: str, line: int | None = None) -> DataError:
        return DataError(f"{self.name}{'' if line is None else f', line {self.lines_before + line}'}: {message}")

    def numbered_id(self, number: int) -> str:
        return f"{self.name}:{number}" if self.options.qualify_ids else str(number)

    def peek(self) -> bytes:
        """The first bytes, left in the stream. Empty only for empty input."""
        return self.stream.peek(_BUFFER_BYTES)

    def lines(self, limit: int = MAX_LINE_CHARS, whole: bool = True) -> Iterator[str]:
        """Decoded lines with their own endings. Unless they must be `whole`, long ones come in pieces."""
        try:
            text = io.TextIOWrapper(self.stream, encoding=self.options.encoding, newline="")
        except LookupError:
            raise UsageError(f"unknown text encoding {self.options.encoding!r}; see --encoding") from None
        number = 1
        try:
            while line := text.readline(limit + 1):
                if len(line) > limit and whole:
                    raise self.error(f"the line is past the limit of {limit:,} characters; split it", number)
                if "\0" in line:
                    if _BINARY.search(line):
                        raise self.error("NUL characters: the file is binary, or needs --encoding utf-16", number)
                    line = line.replace("\0", " ")
                yield line
                number += whole or line.endswith("\n")
        except UnicodeDecodeError as error:
            cause = f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding}"
            remedy = "name the file's encoding with --encoding, such as cp1252 or utf-16"
            raise self.error(f"{cause}; {remedy}", number + error.object.count(b"\n", 0, error.start)) from None
        except UnicodeError as error:
            raise self.error(f"{error}; check --encoding", number) from None
        finally:
            if not self.stream.closed:
                text.detach()

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        """Lines from 1, without their endings, up to the mark that a failed run leaves."""
        cut = CUT_MARK.decode().strip()
        for number, line in enumerate(self.lines(), 1):
            if (line := line.rstrip("\r\n")) == cut:
                raise self.error("the run that wrote this failed here; run it again", number)
            yield number, line

    def chunks(self) -> Iterator[str]:
        """Decoded text in pieces of bounded size, for a format whose lines may have any length."""
        return self.lines(_BUFFER_BYTES, whole=False)

    def text(self) -> str:
        whole, tally = io.StringIO(newline=""), Tally(self.error)
        for chunk in self.chunks():
            whole.write(chunk)
            tally.allow(whole.tell())
        return whole.getvalue()


def display_name(path: str | os.PathLike[str]) -> str:
    """A path as valid Unicode, whatever its bytes."""
    return os.fsencode(path).decode(errors="backslashreplace")


@contextmanager
def open_source(
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    on_idle: Callable[[], None] | None = None,
    name: str | None = None,
) -> Iterator[Source]:
    """Open a file, or standard input for `-`. `on_idle` is called before a read that would have to wait."""
    name = name or ("stdin" if path == "-" else display_name(path))
    with io.FileIO(sys.stdin.fileno(), closefd=False) if path == "-" else Path(path).open("rb", buffering=0) as file:
        raw = RawReader(partial(_watched, file, on_idle)) if on_idle and not file.seekable() else file
        with wrap_source(name, raw, options) as source:
            source.path = None if path == "-" else Path(path)
            yield source


@contextmanager
def wrap_source(name: str, raw: io.RawIOBase, options: ReadOptions | None = None) -> Iterator[Source]:
    """A source over any raw stream, decompressed if it is gzip, bzip2 or xz."""
    with ExitStack() as stack:
        stream = stack.enter_context(io.BufferedReader(raw, _BUFFER_BYTES))
        start = stream.peek(_BUFFER_BYTES)
        by_name = COMPRESSED_SUFFIXES.get(Path(name).suffix.lower()) if start else None
        if library := next((module for magic, module in _MAGIC.items() if start.startswith(magic)), by_name):
            unpacked = stack.enter_context(import_module(_INFLATER if library == "gzip" else library).open(stream))
            stream = io.BufferedReader(RawReader(partial(_decompressed, name, unpacked)), _BUFFER_BYTES)
        yield Source(name, stream, options)


class RawReader(io.RawIOBase):
    def __init__(self, fill: Callable[[Any], int | None]) -> None:
        self._fill = fill

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        return self._fill(buffer)


def _watched(file: io.FileIO, on_idle: Callable[[], None], buffer: Any) -> int | None:
    if not select.select([file], [], [], IDLE_SECONDS)[0]:
        on_idle()
    return file.readinto(buffer)


def _decompressed(name: str, file: io.BufferedIOBase, buffer: Any) -> int:
    import lzma

    from isal.igzip_lib import IsalError

    try:
        return file.readinto1(buffer)
    except (EOFError, OSError, lzma.LZMAError, IsalError) as error:  # type: ignore[misc]
        if getattr(error, "errno", None):  # the system's complaint, not the decompressor's
            raise
        raise DataError(f"{name}: the compressed data is cut or damaged ({error}); copy it again") from None
