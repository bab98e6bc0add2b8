"""Combine the layers of one stream, or the newest layers of several files, into one."""

import argparse
from functools import partial

from genepipe import formats
from genepipe.errors import DataError, UsageError
from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.filters.tagging_options import add_choice
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Merge
from genepipe.tagging.merging import sources
from genepipe.tagging.merging.expression import Expression
from genepipe.tagging.merging.rules import AVERAGE, Rule, of_layers, vote


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    rules = parser.add_mutually_exclusive_group()
    for name, meaning in (
        ("union", "mentions of any layer"),
        ("intersection", "mentions of every layer"),
        ("vote", "mentions of more than half of the layers"),
        ("average", "spans whose mean posterior reaches the threshold"),
    ):
        rules.add_argument(f"--{name}", dest="rule", action="store_const", const=name, help=meaning)
    rules.add_argument("--min-votes", type=options.positive, metavar="N", help="mentions of at least N layers")
    rules.add_argument(
        "--expression", type=Expression, metavar="EXPR", help="such as '(m1&m2)|m3'; layers go by name or by number"
    )
    rules.add_argument("--kuo", action="store_true", help="the best shared of the top ten paths, and dictionary terms")
    parser.add_argument("--dictionary", metavar="FILE", help="for --kuo (default: the HUGO symbols and aliases)")
    parser.add_argument("--layers", metavar="A,B", help="which to combine (default: all that taggers added)")
    add_choice(parser)


def run(args: argparse.Namespace) -> None:
    if args.dictionary and not args.kuo:
        raise UsageError("--dictionary goes with --kuo")
    if args.layers and args.expression:
        raise UsageError("the expression names its layers; leave out --layers")
    rule = _rule(args)
    if args.rule or rule:
        shown = None if args.types is None else Pipeline.load(args.model).showing(args.types)[Merge].shown
        as_typed = (
            [name.strip() for name in args.types.split(",")] if shown else []
        )  # other programs' layers may say so
        model = Pipeline([Merge(args.rule or AVERAGE, shown=shown and [*shown, *as_typed])])
    else:
        model = Pipeline.load(args.model).showing(args.types).only(Merge)
    chosen = args.expression.names if args.expression else args.layers and args.layers.replace(",", " ").split()
    others = [
        (name, formats.read(name, args.source_format, options.read_options(args), "conll")) for name in args.files[1:]
    ]

    layers = partial(sources.of_files, others=others) if others else sources.of_taggers
    model = model.changed(Merge, least=args.threshold, rule=rule, layers=partial(layers, chosen=chosen))
    del args.files[1:]
    run_filter(args, model.stage)
    for name, rest in others:
        if extra := next(rest, None):
            raise DataError(f"{name}: document {extra.id} is not in {args.files[0]}; merge needs the same in each")


def _rule(args: argparse.Namespace) -> Rule | None:
    """The rules that a model cannot have."""
    if args.min_votes:
        return of_layers(partial(vote, needed=args.min_votes))
    if expression := args.expression:
        return of_layers(lambda layers: expression.evaluate(dict(zip(expression.names, layers, strict=True))))
    if not args.kuo:
        return None
    from genepipe.tagging.merging import kuo

    return partial(kuo.integrate, dictionary=kuo.read_dictionary(args.dictionary))
