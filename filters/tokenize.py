"""Split documents into sentences and fine-grained tokens, with offsets into the untouched text."""

import argparse

from genepipe.core.text.tokenizer import tokenize
from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.tagging.model import TaggerModel


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    parser.add_argument(
        "--keep-words",
        action=argparse.BooleanOptionalAction,
        help="do not cut the input's own tokens finer (default: as the model says)",
    )


def run(args: argparse.Namespace) -> None:
    keep_words = TaggerModel.load(args.model).policy.keep_words if args.keep_words is None else args.keep_words
    run_filter(args, lambda documents: tokenize(documents, keep_words), default_source="text")
