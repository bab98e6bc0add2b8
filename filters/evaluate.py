"""Score predictions against gold annotations, with the counts of the official scorers."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from genepipe import formats
from genepipe.errors import DataError, UsageError
from genepipe.filters import endpoints, options
from genepipe.filters.cli import GATE_FAILED, say
from genepipe.scoring import Score
from genepipe.scoring.entity_types import parse_types
from genepipe.scoring.mistakes import mistakes
from genepipe.scoring.scorer import SCHEMES, Rules, Scorer
from genepipe.scoring.summary import as_text, comparison, error_table, summarize


def add_gold(parser: argparse.ArgumentParser, schemes: Sequence[str], required: bool = False) -> None:
    add = parser.add_argument
    add("--scheme", choices=schemes, help="default: as the gold's format suggests")
    add("--gold", required=required, metavar="FILE", help=None if required else "default: the predictions' own")
    add("--gold-from", choices=formats.READABLE, metavar="FORMAT", help="default: as the gold file tells")
    add("--alt", metavar="FILE", help="bc2gm: the accepted alternatives, ALTGENE.eval")
    add("--text", metavar="FILE", help="bc2gm: the sentences (default: the .in file beside the gold)")
    add("--ids", metavar="FILE", help="score only these documents, an id on each line")
    add("--type", action="append", metavar="NAME[=A,B]", help="score this type, counting A and B as it; repeatable")
    add("--json", action="store_true", help="print one JSON object")


def scorer_of(args: argparse.Namespace, systems: Sequence[str], max_length: int | None = None) -> Scorer:
    if [*systems, args.gold, args.alt, args.text, args.ids].count("-") > 1:
        raise UsageError("only one input can be standard input; name a file for the others")
    types, reading = parse_types(args.type) if args.type else None, options.read_options(args)
    return Scorer(
        Rules(args.scheme, args.gold, args.gold_from, args.alt, args.text, args.ids, types, max_length, reading)
    )


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    add_gold(parser, SCHEMES)
    add = parser.add_argument
    add("--max-length", type=options.positive, metavar="N", help="parseval: only sentences of up to N words")
    add("--compare", metavar="FILE", help="a baseline's predictions, to test the difference in F1")
    add("--min-f1", type=_percentage, metavar="F", help="exit with status 3 below this F1")
    add("--errors", action="store_true", help="list every error in its context")


def run(args: argparse.Namespace) -> int:
    name, *others = args.files or ["-"]
    if others:
        raise UsageError("give one file of predictions; name the gold with --gold, and a second system with --compare")
    scorer = scorer_of(args, [name, args.compare], args.max_length)
    if args.errors and scorer.scheme == "parseval":
        raise UsageError("--errors lists mentions; genepipe draw shows how trees differ")
    if Path(name).is_dir():
        score = scorer.score_file(name, args.source_format)
    else:
        with endpoints.open_input(args, endpoints.input_names(args)[0], scorer.rules.reading) as source:
            score = scorer.score_source(source, args.source_format)
    summary = summarize(score)
    notes = list(score.notes)
    if args.compare:
        baseline = scorer.score_file(args.compare)
        if isinstance(score, Score) and isinstance(baseline, Score) and not score.has_gold_of(baseline):
            raise DataError(
                f"the systems are scored on different gold ({score.signature} and {baseline.signature}); "
                "give both the same --gold and --type"
            )
        summary["comparison"] = comparison(score, baseline)
        notes += [f"{args.compare}: {note}" for note in baseline.notes if note not in notes]
    for note in notes:
        say("evaluate", note)
    listed = score if args.errors and isinstance(score, Score) else None
    if args.json:
        errors = {"errors": [mistake.to_json() for mistake in mistakes(listed)]} if listed else {}
        report = json.dumps(summary | errors, ensure_ascii=False) + "\n"
    else:
        report = as_text(summary) + ("".join(["\n", *error_table(listed)]) if listed else "")
    sys.stdout.buffer.write(report.encode(errors="backslashreplace"))
    if args.min_f1 is not None and summary["f1"] < args.min_f1:
        say("evaluate", f"F1 is {summary['f1']:.2f}, below --min-f1 {args.min_f1:g}")
        return GATE_FAILED
    return 0


def _percentage(text: str) -> float:
    if not 1 < float(text) <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not above 1 and up to 100; F1 is in percent, as in 88.5")
    return float(text)
