"""No command may write over one of its inputs.

An input is any file that the command line names or that the command opens for reading. Python reports each opening, so
the check needs no list of shipped models, side files or files that other files name.
"""

import argparse
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from genepipe.core import receipts
from genepipe.errors import UsageError
from genepipe.filters.cli import Clash
from genepipe.filters.endpoints import is_endpoint, output_file

OUTPUTS = ("output", "log", "plot")  # the options that name a file to write
_STDIN, _STDOUT = 0, 1

Identity = tuple[int, int]
_watched: dict[Identity, str] = {}
_earlier: set[Identity | None] = set()
_signed: set[Identity | None] = set()  # listing their folder reads them, to compare them with their receipts


@contextmanager
def guarding(args: argparse.Namespace) -> Iterator[None]:
    given = {key: str(name) for key in OUTPUTS if (name := getattr(args, key, None))}
    if prints := "may_print" in args and not output_file(args):
        given.pop("output", None)
    if len({os.path.realpath(name) for name in given.values()}) < len(given):
        raise UsageError(f"--{' would replace the '.join(given)}; give each a file of its own")
    for name in () if "is_filter" in args else given.values():  # a filter finds this out before its work
        if name == "-" or is_endpoint(name) or Path(name).is_dir() or not Path(name).parent.is_dir():
            raise UsageError(f"cannot write {name}; give a file name in a folder that exists")
    files = getattr(args, "files", ())
    folders = [Path(name).resolve() for name in files if Path(name).is_dir()]
    inside = [path for name in given.values() if any(map((path := Path(name).resolve()).is_relative_to, folders))]
    outputs: list[str | int] = [*given.values(), *[_STDOUT] * prints]
    try:
        # In an input folder, an output is passed over if an earlier run wrote it, or the shell has just made it.
        _signed.update(_identity(path) for path in inside if receipts.is_own(path))
        _earlier.update(_signed)
        for output in outputs:
            if identity := _identity(output):
                _watched[identity] = "standard output" if isinstance(output, int) else output
                _earlier.update([identity] * (not os.stat(output).st_size))  # noqa: PTH116
        for name in (*files, *_named(args), *[_STDIN] * ("input" in args and not args.input and not files)):
            check(_STDIN if name == "-" else name)
        if _watched:
            _listen()
        yield
    finally:
        _watched.clear()
        _earlier.clear()
        _signed.clear()
    for path in inside:
        receipts.sign(path)


def _named(args: argparse.Namespace) -> Iterator[str]:
    """A bare word may be a format or a shipped model. If it is a file, that shows when it is opened."""
    for key, value in vars(args).items():
        for item in value if isinstance(value, list) else [value]:
            if key not in OUTPUTS and isinstance(item, str | Path) and {".", os.sep} & set(str(item)):
                yield str(item)


def _identity(file: str | Path | int) -> Identity | None:
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.stat(file)).st_mode):  # noqa: PTH116
            return status.st_dev, status.st_ino
    return None


def check(file: str | int) -> None:
    if _watched and (identity := _identity(file)) and identity in _watched:
        output = _watched[identity]
        alias = "" if file == output else f" ({'standard input' if isinstance(file, int) else file})"
        raise Clash(f"{output} is an input{alias}; give the output a file of its own, or it would replace the input")


def is_earlier_output(file: str) -> bool:
    return bool(_earlier) and _identity(file) in _earlier


@cache  # a hook cannot be removed, so there is one for all runs
def _listen() -> None:
    def hook(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and details[2] & os.O_ACCMODE == os.O_RDONLY and _identity(details[0]) not in _signed:
            check(details[0])

    sys.addaudithook(hook)
