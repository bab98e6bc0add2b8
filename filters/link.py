"""Give gene mentions their NCBI Gene ids and official symbols."""

import argparse

from genepipe.filters import options
from genepipe.filters.streaming import run_filter


def add_linking(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--species",
        metavar="NAME|TAXON,...",
        help="link to these species only, such as mouse or 9606,10090 (default: as each document tells)",
    )
    parser.add_argument("--index", metavar="PATH", help="from build-index (default: human, mouse, fly and zebrafish)")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    options.add_jobs(parser)
    add_linking(parser)
    parser.set_defaults(needs_mentions=True)


def run(args: argparse.Namespace) -> None:
    from genepipe.linking import Linker

    run_filter(args, Linker(args.index, args.species).annotate)
