"""The `genepipe` command: finds the subcommand, and turns every failure into one line and a status.

A subcommand is a module of this package with `configure(parser)` and `run(args)`, which may return a status.
"""

import argparse
import atexit
import errno
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from importlib import import_module
from typing import Any, NoReturn

from genepipe import __version__
from genepipe.errors import GenepipeError, UsageError
from genepipe.filters.process import fill_closed_streams, stopping_tidily

FAILED, BAD_USAGE, GATE_FAILED = 1, 2, 3

COMMANDS = {
    "tag": "find genes and other entities, and their ids",
    "batch": "tag or parse many files, resumably",
    "count": "rank what tagged documents mention, and what together",
    "serve": "answer requests over ZeroMQ or HTTP",
    "keygen": "make CURVE keys for a server or a client",
    "convert": "change the format",
    "tokenize": "split into sentences and tokens",
    "featurize": "add feature columns",
    "tag-fwd": "add the forward taggers' layer",
    "tag-bwd": "add the backward taggers' layer",
    "merge": "combine layers into one",
    "fix-parens": "repair mentions with an unpaired bracket",
    "link": "give mentions their ids",
    "lookup": "show what a name may mean",
    "parse-cky": "parse sentences into trees",
    "draw": "draw trees in the terminal or as SVG",
    "evaluate": "score against gold annotations",
    "monitor": "score models from cron, and keep a history",
    "train": "train a tagger",
    "train-grammar": "train a parser",
    "build-index": "build an index of names, to link with",
    "select-features": "search for the best feature set, or ablate one",
    "divergence": "compare models, and pick a small ensemble",
    "corpus": "fetch the public corpora",
    "reproduce": "rerun the two papers' tables",
    "models": "list the shipped models, or describe one",
}

# These spend hours inside libraries where Python runs no signal handler, and must still end when told to.
_TRAINERS = ("train", "select-features", "reproduce")


class Clash(BaseException):
    """An output is also an input. Nothing may catch this and carry on, or write to that output."""


def _once(kind: Any) -> type:
    class Once(kind):  # type: ignore[misc]
        def __call__(self, parser: "Parser", args: argparse.Namespace, values: Any, option: str | None = None) -> None:
            value = option if self.nargs == 0 else values
            if option and (first := self.__dict__.setdefault("first", value)) != value:
                parser.error(f"{option} takes one value, and was given both {first} and {value}")
            super().__call__(parser, args, values, option)

    return Once


class Parser(argparse.ArgumentParser):
    """Where argparse would let an option's last value win, this refuses two that differ."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for key in (None, "store"):
            self.register("action", key, _once(argparse._StoreAction))
        self.register("action", argparse.BooleanOptionalAction, _once(argparse.BooleanOptionalAction))

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    # Work is spread over processes, and idle BLAS threads would only burn start-up time in every stage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    fill_closed_streams()
    known = bool(arguments) and arguments[0] in COMMANDS
    name = f"genepipe {arguments[0]}" if known else "genepipe"
    try:
        status = _run(name, arguments[0], arguments[1:]) if known else _overview(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        _discard_output()
        return 0
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (GenepipeError, Clash, OSError, MemoryError) as error:
        print(f"{name}: {describe(error)}", file=sys.stderr)
        _discard_output()
        return BAD_USAGE if isinstance(error, UsageError | Clash) else FAILED


def say(command: str, message: str) -> None:
    """One printable line on standard error, in place of any progress bar."""
    print("\r\x1b[K" * sys.stderr.isatty() + f"genepipe {command}: {describe(Exception(message))}", file=sys.stderr)


def describe(error: BaseException) -> str:
    """An error as one printable line."""
    message = str(error)
    if isinstance(error, MemoryError):
        message = "out of memory; use smaller documents or fewer --jobs"
    elif getattr(error, "errno", None) == errno.EBADF and None in (sys.__stdin__, sys.__stdout__):
        closed = [name for name, stream in (("input", sys.__stdin__), ("output", sys.__stdout__)) if not stream]
        message = f"standard {' or '.join(closed)} is closed; redirect it, or name a file"
    elif isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "".join(c if c.isprintable() else " " for c in message)


def _run(name: str, command: str, arguments: list[str]) -> int:
    if command not in _TRAINERS:  # modules and records hold no garbage, so collecting is wasted time, at exit too
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    # These load numpy, so only after `main` has set it up.
    from genepipe.filters.guard import guarding
    from genepipe.filters.streaming import Output

    module = import_module(f"genepipe.filters.{command.replace('-', '_')}")
    parser = Parser(prog=name, description=module.__doc__, allow_abbrev=False)
    module.configure(parser)
    args = argparse.Namespace()
    with nullcontext() if command in _TRAINERS else stopping_tidily(), ExitStack() as last, Output(args) as args.sink:
        parser.parse_intermixed_args(arguments, args)
        last.enter_context(guarding(args))  # it signs the finished output
        return int(module.run(args) or 0)


def _overview(arguments: list[str]) -> int:
    parser = Parser(
        prog="genepipe",
        description="Gene mention tagging, linking and parsing of biomedical text.",
        epilog="commands:\n" + "\n".join(f"  {name:16}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"genepipe {__version__}")
    parser.add_argument("command", metavar="COMMAND", help="each has its own --help")
    parser.error(f"no command {parser.parse_args(arguments[:1]).command!r}")


def _discard_output() -> None:
    """Python flushes standard output on exit, and would complain once more of a closed pipe or a full disk."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
