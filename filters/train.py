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
from genepipe.filters.training_options import add_corpus, add_learner, member_of, read_corpus
from genepipe.pipeline import Tagger, building
from genepipe.pipeline.corpus_files import read_corpora
from genepipe.pipeline.examples import Examples, Step
from genepipe.pipeline.recipe import Member, Recipe, Text
from genepipe.pipeline.train import scores_by_corpus, train
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.merging.rules import AVERAGE, SET_RULES
from genepipe.tagging.training.induction import Induction

_REPORT_EVERY = 10  # iterations


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="MODEL")
    add("--config", metavar="FILE.toml", help="a recipe, in place of the data and all other options")
    add_learner(parser, "crf-lbfgs")
    add("--start-from", metavar="MODEL", help="go on training this network, such as gene, and add the data's types")
    add("--vectors-from", metavar="FILE", help="learn word vectors from this text, a paragraph a line")
    add("--bidirectional", action="store_true", help="train a tagger for each direction")
    add("--viterbi", action=argparse.BooleanOptionalAction, help="tag by the best path")
    add("--merge", choices=[AVERAGE, *SET_RULES], help="how the model combines its two directions")
    add("--quantize", action=argparse.BooleanOptionalAction, help="keep a byte for each weight")
    add("--induce", type=options.positive, metavar="ROUNDS", help="induce conjunctions for a CRF")
    most = Induction().features_per_round
    add("--induce-features", type=options.positive, default=most, metavar="N", help=f"in a round (default: {most})")
    add("--second-pass", action="store_true", help="tag again, knowing the first pass's labels")


def run(args: argparse.Namespace) -> None:
    if not args.config:
        recipe = _recipe_of(args)
        documents, development, plain = read_corpus(args)
        _train(args, replace(recipe, plain=plain), documents, development)
        return
    configure(parser := argparse.ArgumentParser())
    for name, usual in vars(parser.parse_args(["--output", ""])).items():
        if name not in ("config", "output", "jobs") and usual != vars(args)[name]:
            option = "a FILE" if name == "files" else f"the option for {name.replace('_', ' ')}"
            raise UsageError(f"--config holds the data and the settings, so leave out {option}")
    written = building.read_recipe(args.config)
    for path in building.files_of(written):  # before the long work
        guard.check(str(path))
        path.stat()
    if isinstance(written, Recipe):
        _train(args, written, *read_corpora(written.corpus))
    else:
        building.BUILDERS[written.kind](written, args.output)


def _recipe_of(args: argparse.Namespace) -> Recipe:
    if args.backward and args.bidirectional:
        raise UsageError("--bidirectional trains the backward tagger too; leave out --backward")
    if args.features:
        FeatureSet.load(args.features)  # a mistake in it is told before the corpus is read
    if args.start_from and args.algorithm == Member().algorithm:
        args.algorithm = "network"
    member = member_of(args)
    return Recipe(
        [member, *[replace(member, backward=True)] * args.bidirectional],
        features=args.features,
        keep_words=args.keep_words,
        vectors=[Text([Path(args.vectors_from)])] if args.vectors_from else [],
        start_from=args.start_from,
        viterbi=args.viterbi,
        merge=args.merge,
        quantize=args.quantize,
        induction=Induction(args.induce, args.induce_features) if args.induce else None,
        second_pass=args.second_pass,
    )


def _train(args: argparse.Namespace, recipe: Recipe, documents: list[Document], development: list[Document]) -> None:
    with _reporting(all(member.learner.stoppable for member in recipe.tagger)) as report:
        model = train(examples := Examples(documents, None, recipe, development, report, args.jobs))
    model.save(args.output)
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
