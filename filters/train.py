"""Train a tagger on annotated documents, or build any model from a recipe.

The first Ctrl-C stops a tagger's training early, and still writes a usable model.
"""

import argparse
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from genepipe.core import Document
from genepipe.errors import UsageError
from genepipe.filters import guard, options
from genepipe.filters.training_options import add_corpus, add_learner, read_corpus, recipe_of
from genepipe.pipeline import Tagger, building
from genepipe.pipeline.corpus_files import read_corpora
from genepipe.pipeline.examples import Step
from genepipe.pipeline.recipe import Recipe, Text
from genepipe.pipeline.report import scores_by_corpus
from genepipe.pipeline.train import fitted
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.learners import LEARNERS
from genepipe.tagging.merging.rules import AVERAGE, SET_RULES
from genepipe.tagging.training.induction import FEATURES_PER_ROUND, Induction

_REPORT_EVERY = 10  # iterations


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL")
    parser.add_argument("--config", metavar="FILE.toml", help="a recipe, in place of the data and all other options")
    add_learner(parser, "crf-lbfgs")
    parser.add_argument(
        "--start-from",
        metavar="MODEL",
        help="go on training this network, such as gene, and add the data's types to it",
    )
    parser.add_argument("--vectors-from", metavar="FILE", help="learn word vectors from this text, a paragraph a line")
    parser.add_argument("--bidirectional", action="store_true", help="train a tagger for each direction")
    parser.add_argument("--viterbi", action=argparse.BooleanOptionalAction, help="tag by the best path")
    parser.add_argument("--merge", choices=[AVERAGE, *SET_RULES], help="how the model combines its two directions")
    parser.add_argument("--quantize", action=argparse.BooleanOptionalAction, help="keep a byte for each weight")
    parser.add_argument("--induce", type=options.positive, metavar="ROUNDS", help="induce conjunctions for a CRF")
    parser.add_argument(
        "--induce-features",
        type=options.positive,
        default=FEATURES_PER_ROUND,
        metavar="N",
        help="at most this many in a round (default: %(default)s)",
    )
    parser.add_argument("--second-pass", action="store_true", help="tag again, knowing the first pass's labels")


def run(args: argparse.Namespace) -> None:
    if not args.config:
        _train(*_from_options(args), args.output)
        return
    usual = vars(_without_options())
    if given := [
        name for name in usual if name not in ("config", "output", "jobs") and usual[name] != vars(args)[name]
    ]:
        name = "a FILE" if given[0] == "files" else f"the option for {given[0].replace('_', ' ')}"
        raise UsageError(f"--config holds the data and the settings, so leave out {name}")
    recipe = building.read_recipe(args.config)
    for path in building.files_of(recipe):  # before the long work
        guard.check(str(path))
        path.stat()
    if isinstance(recipe, Recipe):
        members = [replace(member, threads=args.jobs) for member in recipe.tagger]
        _train(replace(recipe, tagger=members), *read_corpora(recipe.corpus), args.output)
    else:
        building.BUILDERS[type(recipe)](recipe, args.output)


def _without_options() -> argparse.Namespace:
    configure(parser := argparse.ArgumentParser())
    return parser.parse_args(["--output", ""])


def _from_options(args: argparse.Namespace) -> tuple[Recipe, list[Document], list[Document]]:
    if args.backward and args.bidirectional:
        raise UsageError("--bidirectional trains the backward tagger too; leave out --backward")
    if args.features:
        FeatureSet.load(args.features)  # a mistake in it is told before the corpus is read
    if args.start_from:
        if (
            args.algorithm not in ("crf-lbfgs", "network")
            or args.features
            or args.vectors_from
            or args.bidirectional
            or args.induce
            or args.second_pass
            or args.labels
        ):
            raise UsageError(
                "--start-from keeps the network's features and its one tagger; leave out the options for others"
            )
        args.algorithm = "network"
    documents, development, plain = read_corpus(args)
    recipe = recipe_of(args, plain)
    recipe = replace(
        recipe,
        tagger=[*recipe.tagger, *[replace(recipe.tagger[0], backward=True)] * args.bidirectional],
        vectors=[Text([Path(args.vectors_from)])] if args.vectors_from else [],
        start_from=args.start_from,
        viterbi=args.viterbi,
        merge=args.merge,
        quantize=args.quantize,
        induction=Induction(args.induce, args.induce_features) if args.induce else None,
        second_pass=args.second_pass,
    )
    return recipe, documents, development


def _train(recipe: Recipe, documents: list[Document], development: list[Document], output: str) -> None:
    with _reporting(all(LEARNERS[member.algorithm].stoppable for member in recipe.tagger)) as report:
        examples = building.tagger_examples(recipe, documents, development, report)
        model = fitted(examples)
    model.save(output)
    lines = [*scores_by_corpus("cross-validated", examples.unseen, recipe)]
    Tagger(model, link=False, types="all").annotate(development)
    for line in (*lines, *scores_by_corpus("development", development, recipe)):
        print(line, file=sys.stderr)


@contextmanager
def _reporting(stoppable: bool) -> Iterator[Callable[[Step], bool]]:
    """A learner that is not `stoppable` runs in a library that Python cannot interrupt, so Ctrl-C ends the process."""
    iterations, interrupted = 0, False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if interrupted or not iterations:
            raise KeyboardInterrupt
        interrupted = True

    def report(step: Step) -> bool:
        nonlocal iterations
        iterations += 1
        if sys.stderr.isatty() and iterations % _REPORT_EVERY == 0:
            counts = step.development()
            score = "" if counts is None else f"  development F {counts.f1:.2f}"
            direction = "backward" if step.backward else "forward"
            print(f"{direction} pass {step.passes:4}  loss {step.loss:12.2f}{score}", file=sys.stderr)
        return interrupted

    previous = signal.signal(signal.SIGINT, interrupt if stoppable else signal.SIG_DFL)
    try:
        yield report
    finally:
        signal.signal(signal.SIGINT, previous)
