"""Print what each name may mean, the likeliest first, and why it matched."""

import argparse
import sys

from genepipe.errors import UsageError
from genepipe.filters.cli import say
from genepipe.filters.link import add_index_choice
from genepipe.formats.tsv import cell


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--type", help="search only this type's index (default: all, or those given by --index)")
    add_index_choice(parser)


def run(args: argparse.Namespace) -> None:
    from genepipe.entities import ENTITY_TYPES, VARIANT, linked_type
    from genepipe.linking.explaining import COLUMNS, explain
    from genepipe.linking.linker import Linker, check_usable

    linker = Linker(args.index, args.species)
    own = [*dict.fromkeys(index.type for index in linker.indexes)]
    types = [args.type] if args.type else own or (["gene"] if args.species else [*ENTITY_TYPES])
    check_usable(linker.indexes, types)
    if args.type and linked_type(args.type) != VARIANT and not linker.resolvers(args.type):
        raise UsageError(f"there is no index of the type {args.type!r}; choose from {', '.join(ENTITY_TYPES)}")
    rows = [COLUMNS]
    for name in args.names:
        found = explain(linker, name, types)
        rows += found
        if not found:
            say("lookup", f"nothing matches {name!r}")
    sys.stdout.buffer.write("".join("\t".join(map(cell, row)) + "\n" for row in rows).encode(errors="backslashreplace"))
