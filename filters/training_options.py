"""What the commands that train share: the annotated documents, and the learner's settings."""

import argparse
import math
import random
from pathlib import Path

from genepipe import formats
from genepipe.core import GIVEN, Document
from genepipe.errors import DataError, UsageError
from genepipe.filters import options
from genepipe.filters.endpoints import open_input
from genepipe.filters.streaming import input_files
from genepipe.formats import ReadOptions
from genepipe.formats.conll_plain import LABEL
from genepipe.pipeline.corpus_files import add_bc2gm_answers, keep_types, label_words
from genepipe.pipeline.recipe import Member
from genepipe.scoring.files import read_ids, read_with
from genepipe.tagging.decoding.states import SCHEMES
from genepipe.tagging.features.feature_set import named_sets
from genepipe.tagging.learners import LEARNERS


def add_corpus(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    add = parser.add_argument
    add("--gold", metavar="FILE", help="the mentions for --from bc2gm (default: GENE.eval beside FILE)")
    learned = "learn only this type, or learn A and B under one name; may be repeated (default: all, as they are)"
    add("--type", action="append", default=[], metavar="NAME[=A,B]", help=learned)
    add("--labels", metavar="COLUMN", help="learn this column's free labels, such as upos")
    add("--seed", type=int, default=0, help="default: %(default)s")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--dev", metavar="FILE", help="development data, in the same format")
    add("--dev-ids", metavar="FILE", help="hold out the documents with these ids")
    add("--holdout", type=options.probability, metavar="SHARE", help="hold out this share at random")


def add_learner(parser: argparse.ArgumentParser, algorithm: str, features: str | None = None) -> None:
    add, default = parser.add_argument, features or "standard, or lookahead for maxent"
    add("--algorithm", choices=LEARNERS, default=algorithm, help="default: %(default)s")
    add("--features", default=features, metavar="SET|FILE", help=f"{', '.join(named_sets())} (default: {default})")
    add("--backward", action="store_true", help="read the sentences from right to left")
    add("--scheme", choices=SCHEMES, help="how labels spell mentions (default: the learner's)")
    add("--keep-words", action="store_true", help="do not cut the input's own tokens finer")
    add("--l2", type=amount, help="the penalty on squared weights (default: the learner's)")
    add("--l1", type=amount, default=0.0, help="the penalty on absolute weights")
    add("--iterations", type=options.positive, metavar="N", help="at most this many")
    add("--set", type=_parameter, action="append", default=[], metavar="NAME=VALUE", help="a learner's own parameter")
    options.add_jobs(parser, options.cores())


def member_of(args: argparse.Namespace) -> Member:
    return Member(
        args.algorithm, args.l2, args.l1, args.iterations, args.seed, dict(args.set), args.backward, args.scheme
    )


def amount(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 up")
    return float(text)


def _parameter(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name, amount(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=NUMBER") from None


def read_corpus(args: argparse.Namespace) -> tuple[list[Document], list[Document], bool]:
    """The training documents, the development documents, and whether their labels are free ones."""
    names = input_files(args)
    documents = [document for name in names for document in _read(args, name, len(names))]
    development = [d for name in formats.expand(args.dev) for d in _read(args, name, 2)] if args.dev else []
    column = args.labels or (LABEL if documents and not any(GIVEN in d.layers for d in documents) else None)
    plain = column is not None and bool(args.labels or LABEL in documents[0].columns)
    if plain and column:
        label_words([*documents, *development], column)
    keep_types([*documents, *development], args.type)
    held = _held_out(args, documents)
    development += [documents[number] for number in sorted(held)]
    return [document for number, document in enumerate(documents) if number not in held], development, plain


def _read(args: argparse.Namespace, name: str, files: int) -> list[Document]:
    with open_input(args, name, options.read_options(args, files)) as source:
        documents = list(formats.reader(args.source_format or formats.format_of(source, "conll"))(source))
    if args.source_format == "bc2gm":
        add_bc2gm_answers(documents, args.gold or Path(name).with_name("GENE.eval"), None, ReadOptions(args.encoding))
    elif args.gold:
        raise UsageError("--gold goes with --from bc2gm; other formats hold their own annotations")
    return documents


def _held_out(args: argparse.Namespace, documents: list[Document]) -> set[int]:
    if args.dev_ids:
        ids = read_with(read_ids, args.dev_ids)
        if not (held := {number for number, document in enumerate(documents) if document.id in ids}):
            raise DataError(f"{args.dev_ids}: no document has any of these ids")
        return held
    return set(random.Random(args.seed).sample(range(len(documents)), round(len(documents) * (args.holdout or 0))))
