"""Build an index for `--index` from NCBI gene_info files, OBO ontologies, or your own table of ids and names."""

import argparse
from pathlib import Path

from genepipe.entities.gene import GENE
from genepipe.filters import endpoints
from genepipe.formats import ReadOptions


def configure(parser: argparse.ArgumentParser) -> None:
    endpoints.add_input(parser)
    parser.add_argument("-o", "--output", required=True, metavar="INDEX", help="the file to write")
    parser.add_argument("--type", default=GENE, help="of the mentions that it is to link, your own too (default: gene)")
    parser.add_argument("--species", metavar="NAME|TAXON,...", help="keep only these; or the species of a plain list")
    parser.add_argument("--encoding", default="utf-8-sig", help="of the input (default: UTF-8)")


def run(args: argparse.Namespace) -> None:
    from genepipe.linking.sources import index_from_files

    names = endpoints.input_names(args)
    index = index_from_files(names, args.species, ReadOptions(encoding=args.encoding), args.type)
    index.save(args.output, {"sources": [Path(name).name for name in names], "ids": len(index)})
