"""Repair mentions that have an unpaired round or square bracket. As a pipe's last stage, it links if the model does."""

import argparse

from genepipe.core import Document
from genepipe.filters import options
from genepipe.filters.streaming import run_filter
from genepipe.filters.tagging_options import add_link_choice
from genepipe.pipeline.tagger import linker_for
from genepipe.tagging.merging.brackets import fix_parens
from genepipe.tagging.model import TaggerModel


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_streams(parser)
    options.add_model(parser)
    add_link_choice(parser)


def run(args: argparse.Namespace) -> None:
    policy = TaggerModel.load(args.model).policy
    linker = linker_for(policy, args.link, args.species, args.index)

    def finish(documents: list[Document]) -> None:
        if policy.pair_brackets:
            fix_parens(documents)
        if linker:
            linker.annotate([document for document in documents if document.found])

    run_filter(args, finish)
