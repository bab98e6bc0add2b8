"""Rerun the tables of the two papers. Finished models are kept, so a run that was stopped goes on from there."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from genepipe.core.atomic import atomic_write
from genepipe.core.receipts import replacing_own
from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.papers import EXPERIMENTS
from genepipe.papers.workspace import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="TABLE", help=f"{', '.join(EXPERIMENTS)}; or chang or sullivan (default: all)"
    )
    options.add_corpora(parser, "--corpora", "as genepipe corpus fetch fills it")
    parser.add_argument(
        "--out-dir", type=Path, default=Path("reproduction"), metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument("--dev", action="store_true", help="score the development parts, and train without them")
    parser.add_argument("--limit", type=options.positive, metavar="N", help="a quick look: N documents of each part")
    options.add_jobs(parser, options.cores())


def run(args: argparse.Namespace) -> None:
    names = [name for wanted in args.names for name in _matching(wanted)] or EXPERIMENTS
    workspace = Workspace(args.corpora, args.out_dir, args.dev, args.limit, args.jobs, _say)
    caveat = " (development part)" * args.dev + f" (at most {args.limit} documents)" * bool(args.limit)
    for name in dict.fromkeys(names):
        module, function = EXPERIMENTS[name]
        tables = getattr(import_module(f"genepipe.papers.{module}"), function)(workspace)
        text = "".join(table._replace(title=table.title + caveat).markdown() + "\n" for table in tables)
        with replacing_own(path := args.out_dir / f"{name}.md", b"### "), atomic_write(path) as stream:
            stream.write(text.encode())
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()


def _matching(wanted: str) -> list[str]:
    if not (names := [name for name in EXPERIMENTS if wanted.lower() in (name, name.partition("-")[0])]):
        raise UsageError(f"no table {wanted!r}; there are {', '.join(EXPERIMENTS)}")
    return names


def _say(step: str) -> None:
    if sys.stderr.isatty():
        print(f"working on {step}", file=sys.stderr)
