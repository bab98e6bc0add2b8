"""Give mentions their ids and symbols."""

import argparse

from genepipe.filters import options
from genepipe.filters.streaming import run_filter


def add_index_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--species",
        metavar="NAME|TAXON,...",
        help="link genes to these species only, such as mouse or 9606,10090 (default: as each document tells)",
    )
    parser.add_argument(
        "--index",
        action=options.OneOrMore,
        metavar="PATH",
        help="from build-index, in place of the shipped index of its type; may be repeated",
    )


def add_linking(parser: argparse.ArgumentParser) -> None:
    add_index_choice(parser)
    parser.add_argument(
        "--id-threshold",
        type=options.probability,
        metavar="P",
        help="the least id_score of an id: higher for precision, lower for recall (default: each index's own)",
    )


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    options.add_jobs(parser)
    add_linking(parser)
    parser.set_defaults(needs_mentions=True)


def run(args: argparse.Namespace) -> None:
    from genepipe.linking import Linker

    run_filter(args, Linker(args.index, args.species, args.id_threshold).annotate)
