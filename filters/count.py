"""Rank what tagged documents mention, find what goes together, or list the sentences about one thing."""

import argparse
import tempfile
from functools import partial
from importlib import import_module
from pathlib import Path

from genepipe import formats
from genepipe.errors import UsageError, needing
from genepipe.filters import endpoints, options
from genepipe.filters.cli import say
from genepipe.filters.progress import progress
from genepipe.filters.streaming import input_files, target_format
from genepipe.formats.folders import numbered_outputs
from genepipe.formats.page import counted, kind_of

_TARGETS = (*formats.TABLES, "html")


def configure(parser: argparse.ArgumentParser) -> None:
    add, default = parser.add_argument, " (default: %(default)s)"
    options.add_input(parser)
    add(
        "--to", dest="target_format", choices=_TARGETS, metavar="FORMAT", help="tsv, csv, parquet, or html for a report"
    )
    endpoints.add_output(parser)
    question = parser.add_mutually_exclusive_group()
    question.add_argument("--pairs", action="store_true", help="rank the names that occur together")
    question.add_argument("--sentences", metavar="NAME|ID", help="list every sentence that mentions this")
    add("--within", choices=("sentence", "document"), help="what a pair shares (default: a sentence, if there are any)")
    add("--orthologues", action="store_true", help="count a vertebrate's gene as its human orthologue")
    add("--types", metavar="A,B", help="count only these (default: all)")
    add("--min-documents", type=options.positive, default=1, metavar="N", help="leave out rarer rows" + default)
    add("--keep-repeats", action="store_true", help="count every document, even if a later one has its id")
    add("--memory", type=options.positive, default=1000, metavar="MB", help="the rest goes to $TMPDIR" + default)
    options.add_jobs(parser, options.cores())


def run(args: argparse.Namespace) -> None:
    with needing("count", "duckdb", "pyarrow"):
        from genepipe.counting.counts import Choices, open_counts
        from genepipe.counting.report import report
        from genepipe.counting.staging import Input, Staging

    target = target_format(args, "tsv") or ""
    if target not in (formats.TABLES if args.sentences is not None else _TARGETS):
        raise UsageError(f"this cannot be written as {target}; give --to tsv, csv or parquet")
    if args.within and not (args.pairs or target == "html"):
        raise UsageError("--within is for pairs; add --pairs")
    names, numbered = input_files(args), {file for name in args.files for file in numbered_outputs(Path(name))}
    reading = options.read_options(args, len(names))
    inputs = [
        Input(partial(endpoints.open_input, args, name, reading), args.keep_repeats or Path(name) in numbered)
        for name in names
    ]
    quotes = target == "html" or args.sentences is not None
    with tempfile.TemporaryDirectory(prefix="genepipe-") as folder:
        staging = Staging(
            Path(folder), args.source_format, quotes or (args.pairs and args.within != "document"), quotes
        )
        with progress(" files", len(inputs)) as advance:
            parts = staging.run(inputs, args.jobs if all(Path(name).is_file() for name in names) else 1, advance)
        has_sentences = all(part.has_sentences for part in parts)
        if staging.sentences and not has_sentences and args.within != "document":
            lack = "a table in the input has no column sentence; tag with --to jsonl"
            if args.within or args.sentences is not None:
                raise UsageError(lack)
            say("count", f"pairs are counted by document, for {lack}")
        types = [] if args.types in (None, "all") else [kind_of(name.strip()) for name in args.types.split(",")]
        orthologue = import_module("genepipe.linking").human_orthologue if args.orthologues else None
        choices = Choices(types, args.min_documents, has_sentences and args.within != "document", orthologue)
        with open_counts(parts, choices, args.memory, args.jobs) as counts:
            if replaced := counts.replaced():
                cause = "revised, deleted or repeated under the same id"
                say("count", f"left out {counted(replaced, 'record')}, {cause}; see --keep-repeats")
            if target == "html":
                args.sink.open().write(report(counts))
                return
            if args.sentences is not None:
                answer = counts.sentences(args.sentences)
            else:
                answer = counts.pairs() if args.pairs else counts.ranking()
            args.sink.write_table(target, *answer)
