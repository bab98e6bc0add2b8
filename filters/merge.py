"""Combine the layers of one stream, or the newest layers of several files, into one."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from genepipe import formats
from genepipe.core import FOUND, GIVEN, Document, Layer, Mention
from genepipe.core.workers import in_order
from genepipe.errors import DataError, UsageError
from genepipe.filters import options
from genepipe.filters.streaming import Outcome, Queue, run_filter
from genepipe.filters.tagging_options import add_threshold
from genepipe.tagging import stages
from genepipe.tagging.merging.expression import Expression
from genepipe.tagging.merging.rules import SET_RULES, vote
from genepipe.tagging.model import Policy, TaggerModel

# From a batch and each layer's name and its part of every document, to each document's mentions.
Rule = Callable[[list[Document], dict[str, list[Layer]]], list[list[Mention]]]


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
    add_threshold(parser)


def run(args: argparse.Namespace) -> None:
    if args.dictionary and not args.kuo:
        raise UsageError("--dictionary goes with --kuo")
    if args.layers and args.expression:
        raise UsageError("the expression names its layers; leave out --layers")
    rule = _rule(args)
    chosen = args.expression.names if args.expression else args.layers and args.layers.replace(",", " ").split()
    others = [
        (name, formats.read(name, args.source_format, options.read_options(args), "conll")) for name in args.files[1:]
    ]

    def merge(documents: list[Document]) -> Outcome:
        sources = _of_files(documents, others, chosen) if others else _of_stream(documents, chosen)
        for document, mentions in zip(documents, rule(documents, sources), strict=True):
            document.set_layer(FOUND, Layer(mentions))
        return documents

    @contextmanager
    def runner(deliver: Callable[[Outcome], None]) -> Iterator[Queue]:
        with in_order(merge, deliver, 1) as queue:
            yield queue
        for name, rest in others:
            if extra := next(rest, None):
                raise DataError(f"{name}: document {extra.id} is not in {args.files[0]}; merge needs the same in each")

    del args.files[1:]
    run_filter(args, runner=runner)


def _rule(args: argparse.Namespace) -> Rule:
    if args.rule == "average":
        threshold = Policy.threshold if args.threshold is None else args.threshold
        return lambda documents, sources: stages.average(documents, list(sources.values()), threshold)
    if args.rule or args.min_votes:
        combine = SET_RULES[args.rule] if args.rule else partial(vote, needed=args.min_votes)
        return lambda _, sources: stages.combine(combine, list(sources.values()), args.threshold)
    if args.expression:

        def evaluate(layers: Sequence[Layer]) -> list[Mention]:
            mentions: list[Mention] = args.expression.evaluate(dict(zip(args.expression.names, layers, strict=True)))
            return mentions

        return lambda _, sources: stages.combine(evaluate, list(sources.values()), args.threshold)
    if args.kuo:
        return _kuo(args.dictionary, args.threshold or 0)
    model = TaggerModel.load(args.model)
    return lambda documents, sources: stages.merge_as_model(model, documents, list(sources.values()), args.threshold)


def _kuo(path: str | None, threshold: float) -> Rule:
    from genepipe.tagging.merging import kuo

    dictionary = kuo.read_dictionary(path)
    return lambda documents, sources: [
        [mention for mention in kuo.integrate(document, layers, dictionary) if (mention.score or 0) >= threshold]
        for document, *layers in zip(documents, *sources.values(), strict=True)
    ]


def _of_stream(documents: list[Document], chosen: list[str] | None) -> dict[str, list[Layer]]:
    present = list(documents[0].layers)
    added = [name for name in present if name not in (GIVEN, FOUND)]
    if set(added) == set(stages.LAYER_NAMES.values()):
        added = list(stages.LAYER_NAMES.values())  # the model's order, whichever stage ran first
    numbered = {f"m{number}": name for number, name in enumerate(added, 1) if f"m{number}" not in present}
    names = {name: numbered.get(name, name) for name in chosen or added or present[-1:] or ["fwd"]}
    for document in documents:
        if missing := [name for name in names.values() if name not in document.layers]:
            remedy = f"it has {', '.join(document.layers)}" if added else "run tag-fwd or tag-bwd before merge"
            raise DataError(f"document {document.id} has no layer {missing[0]}; {remedy}")
    return {name: [document.layers[own] for document in documents] for name, own in names.items()}


def _of_files(
    documents: list[Document], others: list[tuple[str, Iterator[Document]]], chosen: list[str] | None
) -> dict[str, list[Layer]]:
    """The layers m1, m2, … for the files in order."""
    versions = [documents]
    for name, rest in others:
        versions.append([])
        for document in documents:
            twin = next(rest, None)
            if twin is None or twin.text != document.text:
                raise DataError(f"{name}: document {document.id} is missing or differs; merge needs the same in each")
            versions[-1].append(twin)
    layers = {
        f"m{number}": [document.layers.get(document.newest, Layer()) for document in version]
        for number, version in enumerate(versions, 1)
    }
    if unknown := [name for name in chosen or [] if name not in layers]:
        raise UsageError(f"there is no layer {unknown[0]}; the files are {', '.join(layers)}")
    return {name: layers[name] for name in chosen or layers}
