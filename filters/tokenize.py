"""Split documents into sentences and fine-grained tokens, with offsets into the untouched text."""

import argparse

from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Tokenize


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    parser.add_argument(
        "--keep-words",
        action=argparse.BooleanOptionalAction,
        help="do not cut the input's own tokens finer (default: as the model says)",
    )


def run(args: argparse.Namespace) -> None:
    model = Pipeline.load(args.model).changed(Tokenize, keep_words=args.keep_words)
    run_filter(args, model.only(Tokenize).stage, default_source="text")
