"""The options of every command that runs a whole tagger."""

import argparse
from typing import Any

from genepipe.entities import ENTITY_TYPES
from genepipe.filters import options
from genepipe.filters.link import add_linking


def add_choice(parser: argparse.ArgumentParser) -> None:
    """Which of the spans that a model finds are printed."""
    parser.add_argument(
        "--types",
        metavar="A,B",
        help=f"all, or some of {', '.join(ENTITY_TYPES)} (default: as the model says, which is gene for the usual one)",
    )
    parser.add_argument(
        "--threshold",
        type=options.probability,
        metavar="P",
        help="the least confidence of a mention: higher for precision, lower for recall (default: the model's)",
    )


def add_tagging(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser, repeatable=True)
    add_choice(parser)
    add_link_choice(parser)


def add_link_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--link",
        action=argparse.BooleanOptionalAction,
        help="give mentions their ids (default: as the model says)",
    )
    add_linking(parser)


def tagger_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `Tagger`."""
    settings = {name: getattr(args, name) for name in ("model", "threshold", "link", "species", "index")}
    newer = {"types": args.types, "id_threshold": args.id_threshold}  # a batch's manifest holds every key
    return settings | {name: value for name, value in newer.items() if value is not None}
