"""Train a tagger on annotated documents. The first Ctrl-C stops early, and still writes a usable model."""

import argparse
import math
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from genepipe import formats
from genepipe.decoding.states import SCHEMES
from genepipe.errors import UsageError
from genepipe.features.feature_set import FeatureSet, named_sets
from genepipe.filters import options
from genepipe.filters.training_options import add_corpus, read_corpus
from genepipe.learners import LEARNERS
from genepipe.learners.interface import Options
from genepipe.merging.rules import SET_RULES
from genepipe.records import Document
from genepipe.scoring import score_documents
from genepipe.tagging import Tagger
from genepipe.tagging.model import AVERAGE, TaggerModel
from genepipe.training.resources import featurizer_for
from genepipe.training.train import Recipe, Step, train

_REPORT_EVERY = 10  # iterations


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    parser.add_argument("-o", "--output", required=True, metavar="MODEL")
    parser.add_argument("--algorithm", choices=LEARNERS, default="crf-lbfgs", help="default: %(default)s")
    parser.add_argument(
        "--features", default="standard", metavar="SET|FILE", help=f"{', '.join(named_sets())} (default: %(default)s)"
    )
    parser.add_argument("--vectors-from", metavar="FILE", help="learn word vectors from this text, a paragraph a line")
    direction = parser.add_mutually_exclusive_group()
    direction.add_argument("--backward", action="store_true", help="read the sentences from right to left")
    direction.add_argument("--bidirectional", action="store_true", help="train a tagger for each direction")
    parser.add_argument("--scheme", choices=SCHEMES, help="how labels spell mentions (default: the learner's)")
    parser.add_argument("--keep-words", action="store_true", help="do not cut the input's own tokens finer")
    parser.add_argument("--viterbi", action=argparse.BooleanOptionalAction, help="tag by the best path")
    parser.add_argument("--merge", choices=[AVERAGE, *SET_RULES], help="how the model combines its two directions")
    parser.add_argument("--quantize", action=argparse.BooleanOptionalAction, help="keep a byte for each weight")
    parser.add_argument("--l2", type=_amount, help="the penalty on squared weights (default: the learner's)")
    parser.add_argument("--l1", type=_amount, default=0.0, help="the penalty on absolute weights")
    parser.add_argument("--iterations", type=options.positive, metavar="N", help="at most this many")
    parser.add_argument(
        "--set", type=_parameter, action="append", default=[], metavar="NAME=VALUE", help="a learner's own parameter"
    )
    options.add_jobs(parser, options.cores())


def run(args: argparse.Namespace) -> None:
    _check_output(args)
    features = FeatureSet.load(args.features)
    documents, development, plain = read_corpus(args)
    own = []
    if args.vectors_from:
        from genepipe.lexicons import word_vectors

        own.append(word_vectors.learn(formats.read(args.vectors_from, default="lines"), seed=args.seed))
    recipe = Recipe(
        Options(args.algorithm, args.l2, args.l1, args.iterations, args.seed, args.jobs, dict(args.set)),
        directions=(False, True) if args.bidirectional else (args.backward,),
        scheme=args.scheme,
        plain=plain,
        keep_words=args.keep_words,
        viterbi=args.viterbi,
        merge=args.merge,
        quantize=args.quantize,
    )
    with _reporting() as report:
        model = train(documents, featurizer_for(features, own), recipe, development, report)
    model.save(args.output)
    if development:
        _show_development_score(model, development)


def _check_output(args: argparse.Namespace) -> None:
    """Before the training, not after it."""
    target = Path(args.output)
    if target.is_dir() or not target.parent.is_dir():
        raise UsageError(f"cannot write the model to {target}; -o needs a file name in a folder that exists")
    inputs = [*args.files, args.dev, args.dev_ids, args.gold, args.features, args.vectors_from]
    if target.exists() and any(name and Path(name).exists() and target.samefile(name) for name in inputs):
        raise UsageError(f"{target} is an input, and the model would replace it; choose another -o")


@contextmanager
def _reporting() -> Iterator[Callable[[Step], bool]]:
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

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield report
    finally:
        signal.signal(signal.SIGINT, previous)


def _show_development_score(model: TaggerModel, development: list[Document]) -> None:
    Tagger(model).annotate(development)
    score = score_documents(development)
    figures = f"precision {score.precision:.2f}  recall {score.recall:.2f}  F {score.f1:.2f}"
    print(f"development, exact match: {figures}", file=sys.stderr)


def _amount(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 up")
    return float(text)


def _parameter(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    return name, _amount(value)
