"""Split documents into sentences and fine-grained tokens, with offsets into the untouched text."""

import argparse

from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.text.tokenizer import tokenize


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)


def run(args: argparse.Namespace) -> None:
    run_filter(args, tokenize, default_source="text")
