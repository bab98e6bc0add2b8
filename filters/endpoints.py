"""Where a filter's bytes come from and go to."""

import argparse
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from genepipe.formats import ReadOptions, Source
from genepipe.formats.sink import open_sink
from genepipe.formats.source import open_source


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="may be compressed; none or - is standard input")


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="instead of standard output; appears only when whole")


def input_names(args: argparse.Namespace) -> list[str]:
    names: list[str] = args.files or ["-"]
    for name in names:
        if name != "-":
            Path(name).stat()  # a mistyped last file should not cost an hour's work
    return names


def open_input(
    args: argparse.Namespace, name: str, options: ReadOptions, on_idle: Callable[[], None] | None = None
) -> AbstractContextManager[Source]:
    return open_source(name, options, on_idle)


def open_output(args: argparse.Namespace) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdout.buffer) if args.output in (None, "-") else open_sink(args.output)
