"""Find genes, with their confidence and their ids, and with --types five other kinds of name."""

import argparse
import os
import sys

from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.filters.tagging_options import add_tagging, tagger_settings


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    add_tagging(parser)
    parser.set_defaults(model=os.environ.get("GENEPIPE_MODEL") or None)  # a server has a default of its own
    options.add_jobs(parser, None)
    parser.add_argument("--server", metavar="ENDPOINT", help="let a running genepipe serve do the work")


def run(args: argparse.Namespace) -> None:
    target = "highlight" if args.output is None and sys.stdout.isatty() else "tsv"
    if args.server is not None:
        if isinstance(args.model, list):
            raise UsageError("a server runs one model at a time; give one --model, or leave out --server")
        from genepipe.filters.remote_tagging import remote_runner

        with remote_runner(args) as runner:
            run_filter(args, default_source="text", default_target=target, runner=runner)
        return
    from genepipe.pipeline import Tagger

    args.model = args.model or options.default_model()
    run_filter(args, Tagger(**tagger_settings(args)).pipeline.run, default_source="text", default_target=target)
