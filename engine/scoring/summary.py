"""A score as JSON values, and as a table for people."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from genepipe.core import Mention
from genepipe.entities import ENTITY_TYPES, VARIANT
from genepipe.entities.gene import GENE
from genepipe.formats.highlight import printable
from genepipe.formats.tsv import cell
from genepipe.scoring.bootstrap import compare, intervals
from genepipe.scoring.links import score_links
from genepipe.scoring.mentions import Score
from genepipe.scoring.mistakes import KINDS, mistakes
from genepipe.scoring.parseval import SHORT
from genepipe.scoring.scorer import AnyScore

Summary = dict[str, Any]


def summarize(score: AnyScore) -> Summary:
    spread = intervals(score.by_document)
    summary: Summary = {
        "scheme": score.scheme,
        **score.total.to_json(),
        "documents": len(score.by_document),
        "intervals": spread and spread._asdict(),
    }
    if isinstance(score, Score):
        if score.scheme == "bc2gm":
            summary["alternatives"] = score.has_alternatives
            summary["exact"] = {**score.exact.total.to_json(), "ece": score.exact.ece}
        # A variant's gold id often comes from a database, and not from the text.
        links = {name: score_links(score.pairs, name) for name in ENTITY_TYPES if name != VARIANT}
        ids = {name: own.to_json() for name, own in links.items() if own}
        kinds = Counter(mistake.kind for mistake in mistakes(score))
        summary["types"] = {name: counts.to_json() for name, counts in score.by_type.items()}
        summary["error_kinds"] = {kind: kinds[kind] for kind in KINDS}
        summary |= {"ece": score.ece, "ids": ids.get(GENE), "ids_by_type": ids}
    else:
        summary |= score.as_dict() | {"short": None if score.max_length else score.up_to(SHORT).as_dict()}
    return summary | {"notes": score.notes, "signature": score.signature}


def comparison(score: AnyScore, baseline: AnyScore) -> Summary:
    test = compare(score.by_document, baseline.by_document)
    return {
        "baseline": baseline.total.to_json(),
        "difference": score.total.f1 - baseline.total.f1,
        "interval": test and test.interval,
        "p": test and test.p,
    }


def as_text(summary: Summary) -> str:
    table, about = list(rows(summary)), list(facts(summary))
    width = max(len(name) for name, _ in [*table, *about]) + 2
    lines = [f"{'':{width}}{'precision':>9} {'recall':>7} {'F1':>7} {'tp':>7} {'fp':>7} {'fn':>7}"]
    for name, row in table:
        rates = f"{row['precision']:9.2f} {row['recall']:7.2f} {row['f1']:7.2f}"
        lines.append(f"{name:{width}}{rates} {row['tp']:7} {row['fp']:7} {row['fn']:7}")
    return printable("\n".join([*lines, "", *(f"{name:{width}}{fact}" for name, fact in about), ""]))


def rows(summary: Summary) -> Iterator[tuple[str, Summary]]:
    """The named sets of counts and rates."""
    if summary["scheme"] == "bc2gm":
        if summary["alternatives"]:
            yield "official", summary
        yield "exact", summary["exact"]
    elif summary["scheme"] == "parseval":
        yield f"up to {summary['max_length']} words" if summary["max_length"] else "all lengths", summary
        if short := summary["short"]:
            yield f"up to {short['max_length']} words", short
    else:
        if len(summary["types"]) != 1:
            yield "all types", summary
        yield from summary["types"].items()
    for name, ids in _ids(summary):
        yield f"{name} by document", ids["by_document"]
    if "comparison" in summary:
        yield "baseline", summary["comparison"]["baseline"]


def facts(summary: Summary) -> Iterator[tuple[str, str]]:
    trees = summary["scheme"] == "parseval"
    yield "sentences" if trees else "documents", f"{summary['documents']:,}"
    if spread := summary["intervals"]:
        names = {"precision": "precision", "recall": "recall", "f1": "F1"}
        yield "95% intervals", ", ".join(f"{name} {_range(spread[key])}" for key, name in names.items())
    if test := summary.get("comparison"):
        verdict = f", 95% interval {_range(test['interval'], '+')}, p = {test['p']:.3f}" if test["interval"] else ""
        yield "F1 less baseline", f"{test['difference']:+.2f}{verdict}"
    if trees:
        yield "exact match", f"{summary['exact_match']:.2f}"
        yield "crossing brackets", (
            f"{summary['average_crossing']:.2f} a sentence, none in {summary['no_crossing']:.2f}%, "
            f"at most two in {summary['two_or_less_crossing']:.2f}%"
        )  # fmt: skip
        yield "tagging accuracy", f"{summary['tagging_accuracy']:.2f}"
    else:
        yield "errors", ", ".join(f"{count:,} {kind}" for kind, count in summary["error_kinds"].items())
    for name, own in _ids(summary):
        ids = own["by_mention"]
        counts = f"{ids['right']:,} of {ids['mentions']:,} found mentions; {ids['linked']:,} were given an id"
        calibration = "" if ids["ece"] is None else f"; calibration error {ids['ece']:.3f}"
        yield f"{name} by mention", f"{ids['accuracy']:.2f}% right ({counts}{calibration})"
    if summary.get("ece") is not None:
        yield "calibration error", f"{summary['ece']:.4f}"
    yield "signature", summary["signature"]


def _ids(summary: Summary) -> list[tuple[str, Summary]]:
    return [("ids" if name == GENE else f"{name} ids", own) for name, own in summary.get("ids_by_type", {}).items()]


def _range(interval: Sequence[float], sign: str = "") -> str:
    return f"{interval[0]:{sign}.2f} to {interval[1]:{sign}.2f}"


def error_table(score: Score) -> Iterator[str]:
    """Tab-separated lines. A side that a mistake lacks has empty cells."""
    sides = [f"{side}{name}" for side in ("gold", "predicted") for name in ("", "_start", "_end", "_type")]
    yield "\t".join(["kind", "id", *sides, "context"]) + "\n"
    for mistake in mistakes(score):
        cells = [mistake.kind, mistake.document, *_side(mistake.gold), *_side(mistake.predicted), mistake.context]
        yield printable("\t".join(map(cell, cells))) + "\n"


def _side(mention: Mention | None) -> list[str]:
    return [mention.text, str(mention.start), str(mention.end), mention.type] if mention else [""] * 4
