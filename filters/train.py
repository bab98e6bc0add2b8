"""Train a tagger on annotated documents. The first Ctrl-C stops early, and still writes a usable model."""

import argparse
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from genepipe import formats
from genepipe.core import Document
from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.training_options import add_corpus, add_learner, read_corpus, recipe_of
from genepipe.pipeline import Tagger
from genepipe.pipeline.resources import featurizer_for
from genepipe.pipeline.train import Step, train
from genepipe.scoring import score_documents
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.learners import LEARNERS
from genepipe.tagging.merging.rules import SET_RULES
from genepipe.tagging.model import AVERAGE, TaggerModel
from genepipe.tagging.training.induction import Induction

_REPORT_EVERY = 10  # iterations


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL")
    add_learner(parser, "crf-lbfgs")
    parser.add_argument("--vectors-from", metavar="FILE", help="learn word vectors from this text, a paragraph a line")
    parser.add_argument("--bidirectional", action="store_true", help="train a tagger for each direction")
    parser.add_argument("--viterbi", action=argparse.BooleanOptionalAction, help="tag by the best path")
    parser.add_argument("--merge", choices=[AVERAGE, *SET_RULES], help="how the model combines its two directions")
    parser.add_argument("--quantize", action=argparse.BooleanOptionalAction, help="keep a byte for each weight")
    parser.add_argument("--induce", type=options.positive, metavar="ROUNDS", help="induce conjunctions for a CRF")
    parser.add_argument(
        "--induce-features",
        type=options.positive,
        default=Induction.features_per_round,
        metavar="N",
        help="at most this many in a round (default: %(default)s)",
    )
    parser.add_argument("--second-pass", action="store_true", help="tag again, knowing the first pass's labels")


def run(args: argparse.Namespace) -> None:
    if args.backward and args.bidirectional:
        raise UsageError("--bidirectional trains the backward tagger too; leave out --backward")
    features = FeatureSet.load(args.features or LEARNERS[args.algorithm].features)
    documents, development, plain = read_corpus(args)
    own = []
    if args.vectors_from:
        from genepipe.tagging.features import word_vectors

        own.append(word_vectors.learn(formats.read(args.vectors_from, default="lines"), seed=args.seed))
    recipe = replace(
        recipe_of(args, plain),
        directions=(False, True) if args.bidirectional else (args.backward,),
        viterbi=args.viterbi,
        merge=args.merge,
        quantize=args.quantize,
        induction=Induction(args.induce, args.induce_features) if args.induce else None,
        second_pass=args.second_pass,
    )
    with _reporting(LEARNERS[args.algorithm].stoppable) as report:
        model = train(documents, featurizer_for(features, own), recipe, development, report)
    model.save(args.output)
    if development:
        _show_development_score(model, development)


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


def _show_development_score(model: TaggerModel, development: list[Document]) -> None:
    Tagger(model).annotate(development)
    score = score_documents(development)
    figures = f"precision {score.precision:.2f}  recall {score.recall:.2f}  F {score.f1:.2f}"
    print(f"development, exact match: {figures}", file=sys.stderr)
