"""Add a layer with the mentions and candidates of the model's backward taggers, if it has any."""

import argparse

from genepipe.filters import directed_tagging

configure = directed_tagging.configure


def run(args: argparse.Namespace) -> None:
    directed_tagging.run(args, backward=True)
