"""Show what each system adds to each other in a union, and pick the smallest good ensemble. Use development data."""

import argparse
import json
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Any

from genepipe.errors import UsageError
from genepipe.filters import options
from genepipe.filters.cli import say
from genepipe.filters.evaluate import add_gold, scorer_of
from genepipe.filters.training_options import amount
from genepipe.papers import plots, transitions
from genepipe.papers.divergence import Unions
from genepipe.papers.table import Table
from genepipe.pipeline import Tagger
from genepipe.pipeline.components import Tag
from genepipe.scoring.mentions import Score

MAX_SYSTEMS = 20


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="a system's predictions, in any format that evaluate reads")
    add("--model", action="append", default=[], metavar="NAME|PATH", help="a system to run on the gold; repeatable")
    options.add_reading(parser)
    add_gold(parser, ["bc2gm", "conll", "spans"], required=True)
    add("--tolerance", type=amount, default=0.1, metavar="F", help="what a smaller ensemble may lose (default: 0.1)")
    add("--transitions", action="store_true", help="compare each pair at each kind of label transition")
    add("--plot", type=Path, metavar="FILE", help=f"draw ΔTP, ΔFP and the gains ({', '.join(plots.SUFFIXES)})")


def run(args: argparse.Namespace) -> None:
    sources = {f"m{number}": name for number, name in enumerate([*args.files, *args.model], 1)}
    _check(args, len(sources))
    scorer = scorer_of(args, args.files)
    if scorer.scheme == "parseval":
        raise UsageError(f"{args.gold} holds trees, and divergence compares mentions")
    scores: dict[str, Score] = {}
    evidence = {}
    for number, (name, source) in enumerate(sources.items()):
        tagger = Tagger(source, link=False) if number >= len(args.files) else None
        score = (
            scorer.score_documents(list(tagger.pipe(scorer.unannotated())))
            if tagger
            else scorer.score_file(source, args.source_format)
        )
        assert isinstance(score, Score)
        scores[name] = score
        for note in score.notes:
            say("divergence", f"{source}: {note}")
        if args.transitions:
            taggers = tagger.pipeline[Tag].taggers if tagger else None
            backward = taggers is not None and taggers.decoders[0].backward
            errors = transitions.errors(score, scorer.unannotated(), backward)
            evidence[name] = {"predicates": transitions.predicates(taggers) if taggers else None, "errors": errors}

    unions = Unions(scores)
    members = sorted(unions.smallest_ensemble(args.tolerance), key=list(sources).index)
    report: dict[str, Any] = {
        "systems": [{"name": name, "source": own, **unions.counts([name]).to_json()} for name, own in sources.items()],
        "increments": [{**row._asdict(), "divergence": row.divergence} for row in unions.increments()],
        "ensemble": {"members": members, "expression": "|".join(members), **unions.counts(members).to_json()},
        **({"transitions": _compared(evidence)} if evidence else {}),
    }
    if args.plot:
        plots.plot_divergence(unions.increments(), args.plot)
    text = json.dumps(report) + "\n" if args.json else _as_text(report)
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def _check(args: argparse.Namespace, systems: int) -> None:
    if not 2 <= systems <= MAX_SYSTEMS:
        raise UsageError(f"give 2 to {MAX_SYSTEMS} systems, as files of predictions or with --model; got {systems}")
    if args.plot and args.plot.suffix.lower() not in plots.SUFFIXES:
        raise UsageError(f"--plot needs a name that ends in {', '.join(plots.SUFFIXES)}")
    if args.plot and not plots.available():
        raise UsageError(plots.NO_MATPLOTLIB)


def _compared(evidence: dict[str, dict[str, Counter[str] | None]]) -> list[dict[str, Any]]:
    rows = []
    for first, second in combinations(evidence, 2):
        for measure, counts in evidence[first].items():
            if counts is not None and evidence[second][measure] is not None:
                changes = transitions.differences(counts, evidence[second][measure])
                cells = dict(zip([*transitions.TRANSITIONS, "total"], changes, strict=True))
                rows.append({"from": first, "to": second, "measure": measure, **cells})
    return rows


def _as_text(report: dict[str, Any]) -> str:
    def table(title: str, rows: list[dict[str, Any]], header: list[str]) -> str:
        return Table(title, header, [list(row.values()) for row in rows]).markdown() + "\n"

    text = table("Systems", report["systems"], ["Name", "Source", "P", "R", "F", "TP", "FP", "FN"])
    text += table("Unions", report["increments"], ["Base", "Added", "ΔTP", "ΔFP", "ΔF", "ΔTP − ΔFP"])
    if rows := report.get("transitions"):
        text += table("Change at each transition, in percent", rows, list(rows[0]))
    return text + "Smallest good ensemble: {expression}, with F {f1:.2f}\n".format(**report["ensemble"])
