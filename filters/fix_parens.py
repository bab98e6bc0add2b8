"""Repair mentions that have an unpaired bracket or a citation's number, and run the rest of the model: its linker."""

import argparse

from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.filters.tagging_options import add_link_choice
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Repair


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    add_link_choice(parser)
    parser.set_defaults(needs_mentions=True)


def run(args: argparse.Namespace) -> None:
    model = Pipeline.load(args.model).showing("all").linking(args.link, args.species, args.index, args.id_threshold)
    run_filter(args, model.rest(Repair).stage)
