"""Reading annotated documents, for the commands that train."""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from genepipe import formats
from genepipe.errors import DataError, UsageError
from genepipe.filters import options
from genepipe.filters.streaming import input_files
from genepipe.formats import ReadOptions, bc2gm
from genepipe.formats.conll_plain import LABEL
from genepipe.formats.source import open_source
from genepipe.records import GIVEN, Document, Layer
from genepipe.scoring.entity_types import parse_types
from genepipe.scoring.files import read_ids
from genepipe.training.train import label_words


def add_corpus(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    parser.add_argument("--gold", metavar="FILE", help="the mentions for --from bc2gm (default: GENE.eval beside FILE)")
    parser.add_argument(
        "--type",
        action="append",
        default=[],
        metavar="NAME[=A,B]",
        help="learn only this type, or learn A and B under one name; may be repeated (default: all, as they are)",
    )
    parser.add_argument("--labels", metavar="COLUMN", help="learn this column's free labels, such as upos")
    development = parser.add_mutually_exclusive_group()
    development.add_argument("--dev", metavar="FILE", help="development data, in the same format")
    development.add_argument("--dev-ids", metavar="FILE", help="hold out the documents with these ids")
    development.add_argument(
        "--holdout", type=options.probability, metavar="SHARE", help="hold out this share at random"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")


def read_corpus(args: argparse.Namespace) -> tuple[list[Document], list[Document], bool]:
    """The training documents, the development documents, and whether their labels are free ones."""
    names = input_files(args)
    documents = [document for name in names for document in _read(args, name, len(names))]
    development = (
        [document for name in formats.expand(args.dev) for document in _read(args, name, 2)] if args.dev else []
    )
    column = args.labels or (LABEL if documents and not any(GIVEN in d.layers for d in documents) else None)
    plain = column is not None and bool(args.labels or LABEL in documents[0].columns)
    if plain and column:
        label_words([*documents, *development], column)
    for document in [*documents, *development] if (types := parse_types(args.type)) else []:
        document.layers[GIVEN] = Layer([replace(m, type=types[m.type]) for m in document.given if m.type in types])
    if args.dev:
        return documents, development, plain
    held = _held_out(args, documents)
    return [d for n, d in enumerate(documents) if n not in held], [documents[n] for n in sorted(held)], plain


def _read(args: argparse.Namespace, name: str, files: int) -> list[Document]:
    documents = list(formats.read(name, args.source_format, options.read_options(args, files), "conll"))
    if args.source_format != "bc2gm":
        if args.gold:
            raise UsageError("--gold goes with --from bc2gm; other formats hold their own annotations")
        return documents
    gold = args.gold or Path(name).with_name("GENE.eval")
    with open_source(gold, ReadOptions(encoding=args.encoding)) as source:
        offsets = bc2gm.read_offsets(source)
    if documents and not any(document.id in offsets for document in documents):
        raise DataError(f"{gold} has no mention for any sentence of {name}; check --gold")
    for document in documents:
        document.layers[GIVEN] = Layer(bc2gm.mentions_at(document, offsets.get(document.id, [])))
    return documents


def _held_out(args: argparse.Namespace, documents: list[Document]) -> set[int]:
    if args.dev_ids:
        with open_source(args.dev_ids) as source:
            ids = set(read_ids(source))
        if not (held := {number for number, document in enumerate(documents) if document.id in ids}):
            raise DataError(f"{args.dev_ids}: no document has any of these ids")
        return held
    return set(random.Random(args.seed).sample(range(len(documents)), round(len(documents) * (args.holdout or 0))))
