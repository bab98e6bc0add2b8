"""Tag or parse many files, one output for each. Run it again to do only what is missing or stale."""

import argparse
import logging
import sys
from functools import partial

from genepipe.batch import Job, Outcome, on_dask, on_processes, open_batch
from genepipe.core.model_file import DEFAULT_PARSER
from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.cli import FAILED, describe, say
from genepipe.filters.progress import progress
from genepipe.filters.tagging_options import add_tagging, tagger_settings
from genepipe.formats import WITH_TREES, writer
from genepipe.parsing import Parser
from genepipe.pipeline import Tagger


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="files, or folders to search; may be compressed")
    add("--out-dir", required=True, metavar="DIR", help="holds the outputs, and the manifest in .genepipe/")
    options.add_reading(parser)
    options.add_target(parser, " (default: jsonl)")
    add("--compress", choices=("gz", "bz2", "xz"), help="the outputs")
    add_tagging(parser)
    add("--parse", action="store_true", help="add a tree for each sentence; --to ptb implies it")
    add("--grammar", metavar="NAME|PATH", help="the parser's model; implies --parse (default: genia)")
    add("--no-tag", action="store_true", help="only parse")
    add("--jobs", "-j", type=options.positive, metavar="N", help="local processes (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, such as tcp://head:8786")
    add("--quiet", "-q", action="store_true", help="print only errors")


def _job(args: argparse.Namespace) -> Job:
    target = args.target_format or ("tsv" if args.columns else "jsonl")
    parse = args.parse or args.grammar or target == "ptb"
    if args.jobs and args.scheduler:
        raise UsageError("--jobs is for local processes, and a cluster has its own workers; give it or --scheduler")
    if args.no_tag and not parse:
        raise UsageError("--no-tag leaves nothing to do; add --parse")
    if parse and target not in WITH_TREES:
        raise UsageError(f"{target} has no place for trees; with --parse, --to takes {', '.join(WITH_TREES)}")
    if args.compress and target == "brat":
        raise UsageError("brat's folders cannot be compressed; leave out --compress")
    if args.compress and target == "parquet":
        raise UsageError("Parquet is compressed already; leave out --compress")
    writer(target, args.columns)  # a missing library or a wrong option is told before any work
    if "-" in args.files:
        raise UsageError("batch cannot resume standard input; save it to a file, or use tag")
    return Job(
        tagger=None if args.no_tag else Tagger(**tagger_settings(args)),
        parser=Parser(args.grammar or DEFAULT_PARSER) if parse else None,
        tagging=tagger_settings(args),
        source_format=args.source_format,
        target_format=target,
        columns=args.columns,
        compression=f".{args.compress}" if args.compress else "",
        reading=options.read_options(args),
    )


def run(args: argparse.Namespace) -> int:
    job = _job(args)
    runner = (
        on_dask(args.scheduler, partial(say, "batch")) if args.scheduler else on_processes(args.jobs or options.cores())
    )
    if args.scheduler:
        logging.disable()  # Dask logs tracebacks of what the error says in a line
    done = failed = 0
    with open_batch(job, args.files, args.out_dir) as batch:
        for outcome in batch.refused:
            _report(outcome)
        with progress("B", batch.bytes_to_do, quiet=args.quiet) as advance:
            for outcome in batch.run(runner):
                _report(outcome)
                done, failed = done + (not outcome.error), failed + bool(outcome.error)
                advance(outcome.size)
    failed += len(batch.refused)
    if sys.stderr.isatty() and not args.quiet:
        say("batch", f"{done:,} done, {batch.up_to_date:,} up to date, {failed:,} failed")
    return FAILED if failed else 0


def _report(outcome: Outcome) -> None:
    if outcome.error:
        message = describe(outcome.error) + " (the earlier output is kept)" * outcome.is_stale
        say("batch", message if outcome.name in message else f"{outcome.name}: {message}")
