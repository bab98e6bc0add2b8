"""Where a filter's bytes come from and go to: files, pipes or ZeroMQ endpoints."""

import argparse
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from genepipe.errors import UsageError
from genepipe.formats import ReadOptions, Source
from genepipe.formats.sink import open_sink
from genepipe.formats.source import open_source, wrap_source

if TYPE_CHECKING:
    from genepipe.serving.sockets import Listener

_PEER_SECONDS = 60


def add_input(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="may be compressed; none or - is standard input")
    parser.add_argument("--input", metavar="ENDPOINT", help="bind tcp://… or ipc://…, and read it as standard input")
    _add_network(parser)


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE|ENDPOINT",
        help="instead of standard output: a file, which appears only when whole, or another filter's --input",
    )
    parser.set_defaults(may_print=True)
    _add_network(parser)


def output_file(args: argparse.Namespace) -> str:
    """Empty for standard output and for an endpoint, whose name tells no format and makes no folder."""
    return "" if args.output in (None, "-") or is_endpoint(args.output) else str(args.output)


def _add_network(parser: argparse.ArgumentParser) -> None:
    if parser.get_default("allow") is None:
        group = parser.add_argument_group("ZeroMQ")
        add_keys(group)
        group.add_argument("--server-key", metavar="FILE", help="the public key of the end that this connects to")
        group.add_argument("--timeout", type=seconds, metavar="SECONDS", help="how long to wait for the other end")


def add_keys(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--key", metavar="FILE", help="this end's secret CURVE key, from genepipe keygen")
    parser.add_argument(
        "--allow", action="append", default=[], metavar="FILE|DIR", help="public keys that may connect; repeatable"
    )


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return float(text)


def is_endpoint(name: str | None) -> bool:
    return bool(name and re.match(r"[a-z]+://", name, re.IGNORECASE))


def input_names(args: argparse.Namespace) -> list[str]:
    names: list[str] = args.files or ["-"]
    if given := getattr(args, "input", None):
        if names.count("-") != 1:
            raise UsageError("--input stands for standard input; to read files too, put one - among them")
        names = [given if name == "-" else name for name in names]
    for name in names:
        if name != "-" and not (name == given and is_endpoint(name)):
            Path(name).stat()  # a mistyped last file should not cost an hour's work
    if is_endpoint(given):
        _listener(args)  # nor should an unsafe address wait for the output's peer
    return names


def open_input(
    args: argparse.Namespace, name: str, options: ReadOptions, on_idle: Callable[[], None] | None = None
) -> AbstractContextManager[Source]:
    return _receiving(args, options, on_idle) if is_endpoint(name) else open_source(name, options, on_idle)


@contextmanager
def _receiving(args: argparse.Namespace, options: ReadOptions, on_idle: Callable[[], None] | None) -> Iterator[Source]:
    from genepipe.serving.streams import receiving

    with (
        receiving(_listener(args), args.timeout or _PEER_SECONDS, on_idle) as raw,
        wrap_source(args.input, raw, options) as source,
    ):
        yield source


def _listener(args: argparse.Namespace) -> "Listener":
    from genepipe.serving.sockets import Listener

    connects = is_endpoint(getattr(args, "output", None)) or getattr(args, "server", None)
    key_is_for_connecting = connects and args.server_key and not args.allow
    return Listener(args.input, None if key_is_for_connecting else args.key, args.allow)


def client_keys(args: argparse.Namespace) -> tuple[str | None, str | None]:
    """--key and --server-key for a connection, unless --key is there for --input alone."""
    key_is_for_input = is_endpoint(getattr(args, "input", None)) and args.allow and not args.server_key
    return None if key_is_for_input else args.key, args.server_key


def open_output(args: argparse.Namespace, patience: float | None = None) -> AbstractContextManager[BinaryIO]:
    if not is_endpoint(args.output):
        return open_sink(args.output) if output_file(args) else nullcontext(sys.stdout.buffer)
    from genepipe.serving.sockets import Dialer
    from genepipe.serving.streams import sending

    dialer = Dialer(args.output, *client_keys(args))
    return cast(AbstractContextManager[BinaryIO], sending(dialer, patience or args.timeout or _PEER_SECONDS))
