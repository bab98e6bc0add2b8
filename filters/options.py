"""Options that several commands share."""

import argparse
import codecs
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from genepipe import formats
from genepipe.core.model_file import DEFAULT_TAGGER
from genepipe.filters import endpoints
from genepipe.formats import ReadOptions, rows
from genepipe.formats.source import UTF8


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
    parser.add_argument("--encoding", type=_encoding, default=UTF8, help="of the input (default: UTF-8)")
    parser.add_argument("--id-column", metavar="NAME|N", help="of a csv or tsv table (default: PMID, id or the like)")
    parser.add_argument(
        "--text-column",
        action="append",
        default=[],
        metavar="NAME|N",
        help="of a table; give it again for more (default: title, abstract and text)",
    )
    parser.add_argument("--drop-annotations", action="store_true", help="read the input's text alone")
    parser.add_argument("--verbatim", action="store_true", help="read the input even if it looks like another format")


def read_options(args: argparse.Namespace, files: int = 1) -> ReadOptions:
    return ReadOptions(
        encoding=args.encoding,
        qualify_ids=files > 1,
        annotations=not args.drop_annotations,
        id_column=args.id_column,
        text_columns=tuple(args.text_column),
        verbatim=args.verbatim,
    )


def add_streams(parser: argparse.ArgumentParser) -> None:
    """What every filter takes."""
    add_input(parser)
    add_target(parser)
    endpoints.add_output(parser)
    parser.set_defaults(is_filter=True)


def add_target(parser: argparse.ArgumentParser, note: str = "") -> None:
    choices = formats.WRITABLE
    parser.add_argument("--to", dest="target_format", choices=choices, metavar="FORMAT", help=", ".join(choices) + note)
    parser.add_argument(
        "--columns",
        type=lambda names: rows.kinds_of([name.strip() for name in names.split(",")]),
        metavar="A,B",
        help=f"of a table: {', '.join(rows.KINDS)}, {rows.META}KEY (default: the first {len(rows.USUAL)})",
    )


class OneOrMore(argparse.Action):
    """The value itself, or a list if the option is repeated with others."""

    def __call__(self, parser: object, args: argparse.Namespace, value: Any, option: str | None = None) -> None:
        given = self.__dict__.setdefault("given", [])
        given += [value] * (value not in given)
        setattr(args, self.dest, given if given[1:] else value)


def add_model(parser: argparse.ArgumentParser, repeatable: bool = False) -> None:
    parser.add_argument(
        "--model",
        action=OneOrMore if repeatable else "store",
        default=default_model(),
        metavar="NAME|PATH",
        help="give it again to run several side by side; " * repeatable
        + f"default: $GENEPIPE_MODEL, or else {DEFAULT_TAGGER}",
    )


def default_model() -> str:
    return os.environ.get("GENEPIPE_MODEL") or DEFAULT_TAGGER


def add_corpora(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    folder, note = Path(os.environ.get("GENEPIPE_DATA", ""), "corpora"), "$GENEPIPE_DATA/corpora, or else ./corpora"
    parser.add_argument(flag, type=Path, default=folder, metavar="DIR", help=f"{meaning} (default: {note})")


def add_jobs(parser: argparse.ArgumentParser, default: int | None = 1) -> None:
    note = "default: %(default)s" if default else "default: every core, once the input proves large"
    parser.add_argument("--jobs", "-j", type=positive, default=default, metavar="N", help=note)


def cores() -> int:
    """Those that this process may use. A container may be given less time than its cores have."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        count = min(count, -(-quota // period))
    return count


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
        "a".encode(name)  # refuses codecs that are not for text, such as base64
        return UTF8 if codecs.lookup(name).name in ("utf-8", UTF8) else name
    except (LookupError, UnicodeError):
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
