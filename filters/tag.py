"""Find gene and protein mentions, with their confidence and their ids."""

import argparse
import sys

from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.filters.tagging_options import add_tagging, tagger_settings


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    add_tagging(parser)
    options.add_jobs(parser)


def run(args: argparse.Namespace) -> None:
    from genepipe.tagging import Tagger

    target = "highlight" if args.output is None and sys.stdout.isatty() else "tsv"
    run_filter(args, Tagger(**tagger_settings(args)).annotate, default_source="text", default_target=target)
