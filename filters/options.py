"""Options that several commands share."""

import argparse
import codecs
import os

from genepipe import formats
from genepipe.filters import endpoints
from genepipe.formats import ReadOptions

DEFAULT_MODEL = "gene"


def add_input(parser: argparse.ArgumentParser) -> None:
    endpoints.add_input(parser)
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source_format",
        choices=formats.READABLE,
        metavar="FORMAT",
        help=f"{', '.join(formats.READABLE)} (default: as the stream or the file's name tells)",
    )
    parser.add_argument("--encoding", type=_encoding, default="utf-8-sig", help="of the input (default: UTF-8)")


def read_options(args: argparse.Namespace, files: int = 1) -> ReadOptions:
    return ReadOptions(encoding=args.encoding, qualify_ids=files > 1)


def add_streams(parser: argparse.ArgumentParser) -> None:
    """What every filter takes."""
    add_input(parser)
    parser.add_argument(
        "--to", dest="target_format", choices=formats.WRITABLE, metavar="FORMAT", help=", ".join(formats.WRITABLE)
    )
    endpoints.add_output(parser)


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default=default_model(),
        metavar="NAME|PATH",
        help=f"default: $GENEPIPE_MODEL, or else {DEFAULT_MODEL}",
    )


def default_model() -> str:
    return os.environ.get("GENEPIPE_MODEL") or DEFAULT_MODEL


def add_jobs(parser: argparse.ArgumentParser, default: int = 1) -> None:
    parser.add_argument("--jobs", "-j", type=positive, default=default, metavar="N", help="default: %(default)s")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not between 0 and 1")
    return float(text)


def _encoding(name: str) -> str:
    try:
        return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
