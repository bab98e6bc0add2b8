"""Change the format of documents, keeping all that the new format can hold."""

import argparse

from genepipe.filters import options
from genepipe.filters.streaming import run_filter


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)


def run(args: argparse.Namespace) -> None:
    run_filter(args, default_source="text")
