"""Reading the trees that `draw` and `train-grammar` are given."""

import argparse
from collections.abc import Iterator, Sequence

from genepipe import formats
from genepipe.core.trees.tree import Tree
from genepipe.core.trees.treebank import trees_of
from genepipe.filters.endpoints import open_input
from genepipe.filters.options import read_options


def read_treebanks(args: argparse.Namespace, names: Sequence[str], format: str | None) -> Iterator[Tree]:
    for name in names:
        with open_input(args, name, read_options(args, len(names))) as source:
            yield from trees_of(formats.reader(format or formats.format_of(source, "ptb"))(source))
