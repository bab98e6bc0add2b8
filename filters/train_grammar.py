"""Train a parser on a treebank: a markovized PCFG in seconds, or a more accurate neural span model."""

import argparse
import sys
from pathlib import Path

from genepipe import formats
from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.progress import progress
from genepipe.filters.streaming import input_files
from genepipe.filters.treebanks import read_treebanks
from genepipe.parsing.neural.training import Schedule
from genepipe.parsing.training import train_parser
from genepipe.parsing.transforms import Transform

_OPTIONS = {"pcfg": ("vertical", "horizontal"), "neural": ("epochs", "seed", "vectors_from")}


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="appears only when whole")
    parser.add_argument("--method", choices=list(_OPTIONS), default="pcfg", help="default: %(default)s")
    parser.add_argument("--credit", default="", metavar="TEXT", help="the data's source and terms, kept in the model")
    add = parser.add_argument_group("--method pcfg", argument_default=argparse.SUPPRESS).add_argument
    add("--vertical", type=options.positive, metavar="N", help=f"1 is no ancestors (default: {Transform.vertical})")
    add("--horizontal", type=_siblings, metavar="N|all", help=f"siblings to remember (default: {Transform.horizontal})")
    add = parser.add_argument_group("--method neural", argument_default=argparse.SUPPRESS).add_argument
    add("--epochs", type=options.positive, metavar="N", help=f"default: {Schedule.epochs}")
    add("--seed", type=_whole, metavar="N", help=f"default: {Schedule.seed}")
    add("--vectors-from", action="append", metavar="FILE", help="text for word vectors, a paragraph a line; repeatable")


def run(args: argparse.Namespace) -> None:
    given = {name: getattr(args, name) for names in _OPTIONS.values() for name in names if name in args}
    for name in given:
        if name not in _OPTIONS[args.method]:
            raise UsageError(f"--{name.replace('_', '-')} does not apply to --method {args.method}")
    names, unlabelled = input_files(args), given.pop("vectors_from", [])
    for name in set(unlabelled) - {"-"}:
        Path(name).stat()  # before the long work
    trees = list(read_treebanks(args, names, args.source_format))
    method = Transform(**given) if args.method == "pcfg" else Schedule(**given)
    text = (d for name in unlabelled for d in formats.read(name, None, options.read_options(args), "lines"))
    with progress(" epochs", getattr(method, "epochs", None)) as advance:
        model = train_parser(args.output, trees, method, text, args.credit, advance)
    made = f"{model} from {len(trees):,} trees, for sentences of up to {model.max_words} words"
    print(f"{args.output}: {made}", file=sys.stderr)


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _siblings(text: str) -> int | None:
    return None if text == "all" else _whole(text)
