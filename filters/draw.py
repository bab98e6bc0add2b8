"""Draw trees in the terminal or as SVG. With --gold, each stands beside its gold tree, and differences are marked."""

import argparse
import os
from collections.abc import Iterator, Sequence

from genepipe.errors import DataError, UsageError
from genepipe.filters import endpoints, options
from genepipe.filters.streaming import input_files
from genepipe.filters.treebanks import read_treebanks
from genepipe.parsing.drawing.figure import Figure
from genepipe.parsing.drawing.svg import draw_svg
from genepipe.parsing.drawing.terminal import draw_text
from genepipe.scoring.parseval import pair_trees


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    add = parser.add_argument
    add("--gold", metavar="FILE", help="the right trees for the same sentences")
    add("--tree", type=options.positive, action="append", metavar="N", help="only the Nth tree; may be repeated")
    add("--differing", action="store_true", help="only the trees that differ from their gold tree")
    add("--to", choices=["text", "svg"], help="default: svg if the output's name ends in .svg, or else text")
    endpoints.add_output(parser)


def run(args: argparse.Namespace) -> None:
    names = input_files(args)
    if args.differing and not args.gold:
        raise UsageError("--differing needs --gold")
    if args.gold == "-" and "-" in names:
        raise UsageError("only one input can be standard input; name a file for the other")
    figures = (figure for figure in _figures(args, names) if figure.marked or not args.differing)
    stream = args.sink.open()
    if args.to == "svg" or (args.to is None and endpoints.output_file(args).lower().endswith(".svg")):
        stream.write(draw_svg(figures).encode())
        return
    colour = stream.isatty() and not os.environ.get("NO_COLOR")
    for figure in figures:
        stream.write(draw_text(figure, colour).encode())
        stream.flush()


def _figures(args: argparse.Namespace, names: Sequence[str]) -> Iterator[Figure]:
    trees = read_treebanks(args, names, args.source_format)
    pairs = (
        pair_trees(trees, read_treebanks(args, [args.gold], None)) if args.gold else ((tree, None) for tree in trees)
    )
    number = 0
    for number, (tree, gold) in enumerate(pairs, 1):
        if not args.tree or number in args.tree:
            yield Figure.of(number, tree, gold)
    if args.tree and max(args.tree) > number:
        raise DataError(f"there is no tree {max(args.tree)}: the input has {number:,}; see --tree")
