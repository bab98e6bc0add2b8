"""The HTML report: one page with no script, which loads nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import pairwise

from genepipe.core import Mention
from genepipe.monitoring.history import ACCEPTED, History
from genepipe.monitoring.run import Result
from genepipe.monitoring.trend import trend
from genepipe.scoring import Score
from genepipe.scoring.mistakes import KINDS, Mistake, mistakes
from genepipe.scoring.summary import facts, rows

ERRORS_SHOWN = 100  # of each kind

HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>genepipe monitor</title>
<style>
:root { color-scheme: light dark; --line: #8884; --blue: #2f7bd1; --red: #d6372c; --gold: #f5c51866 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em }
section { border-top: 1px solid var(--line); margin-top: 2.5em }
.scroll { overflow-x: auto } table { border-collapse: collapse; margin: .8em 0 }
th, td { padding: .25em 1.2em .25em 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
.figures :is(th, td):nth-child(n+2) { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
details table { width: 100% } details td:not(:last-child) { white-space: nowrap } details td { font-size: 14px }
summary { cursor: pointer; font-weight: 600; margin: .4em 0 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1em 1.2em } dd { margin: 0; overflow-wrap: anywhere }
dt, small { opacity: .7 } a { color: var(--blue) } .alarm { color: var(--red); font-weight: 600 }
.gold { background: var(--gold) } .predicted { border-bottom: 3px solid var(--blue) }
svg { width: 100%; max-width: 760px; display: block } svg text { font-size: 12px; fill: currentColor }
.grid { stroke: var(--line) } .floor { stroke: var(--red); stroke-dasharray: 5 4 }
polygon { fill: var(--blue); opacity: .15 } polyline { fill: none; stroke: var(--blue); stroke-width: 2 }
circle { fill: var(--blue) } circle.alarm { fill: var(--red) }
</style>
<h1>genepipe monitor</h1>
"""


def render(results: Sequence[Result], failures: Sequence[str], history: History, time: str) -> str:
    parts = [HEAD, f"<p>Run of {escape(time)}.</p>"]
    parts += [f'<p class="alarm">Not scored: {escape(failure)}</p>' for failure in failures]
    if results:
        header = ["Model and corpus", "F1", "95% interval", "Change", "Floor", "Verdict"]
        parts.append(_table(header, (_overview(number, result) for number, result in enumerate(results)), "figures"))
    for number, result in enumerate(results):
        parts += [f'<section id="s{number}">', *_section(result, history), "</section>"]
    return "\n".join(parts) + "\n</html>\n"


def _table(header: Sequence[str], body: Iterable[Sequence[str]], kind: str = "") -> str:
    """The cells are HTML."""
    lines = ["".join(f"<th>{name}</th>" for name in header)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in body]
    return f'<div class="scroll"><table class="{kind}">\n<tr>' + "</tr>\n<tr>".join(lines) + "</tr></table></div>"


def _title(result: Result) -> str:
    return escape(f"{result.model} on {result.corpus}")


def _overview(number: int, result: Result) -> list[str]:
    spread = result.summary["intervals"]
    return [
        f'<a href="#s{number}">{_title(result)}</a>',
        f"{result.summary['f1']:.2f}",
        "{:.2f}–{:.2f}".format(*spread["f1"]) if spread else "",
        "" if result.change is None else f"{result.change:+.2f}",
        "" if result.floor is None else f"{result.floor:g}",
        result.verdict if result.verdict == ACCEPTED else f'<span class="alarm">{result.verdict}</span>',
    ]


def _section(result: Result, history: History) -> Iterator[str]:
    yield f"<h2>{_title(result)}</h2>"
    yield from (f'<p class="alarm">{escape(message)}</p>' for message in result.messages)
    yield "<h3>F1 by run</h3>"
    yield trend(history.series(result.model, result.corpus), result.floor)
    yield "<h3>Scores</h3>"
    body = [
        [escape(name), *(f"{row[k]:.2f}" for k in ("precision", "recall", "f1"))]
        + [f"{row[k]:,}" for k in ("tp", "fp", "fn")]
        for name, row in rows(result.summary)
    ]
    yield _table(["", "Precision", "Recall", "F1", "TP", "FP", "FN"], body, "figures")
    about = [*facts(result.summary), *(("note", note) for note in result.score.notes)]
    yield f"<dl>{''.join(f'<dt>{escape(name)}</dt><dd>{escape(fact)}</dd>' for name, fact in about)}</dl>"
    if isinstance(result.score, Score) and (found := list(mistakes(result.score))):
        yield '<h3>Errors</h3><p><span class="gold">gold</span> and <span class="predicted">predicted</span></p>'
        for kind in KINDS:
            if alike := [mistake for mistake in found if mistake.kind == kind]:
                yield _errors(kind, alike)


def _errors(kind: str, found: list[Mistake]) -> str:
    """One example of each distinct error, the commonest first."""
    times = Counter(map(_wording, found))
    examples = {_wording(mistake): mistake for mistake in reversed(found)}
    shown = [(examples[wording], count) for wording, count in times.most_common(ERRORS_SHOWN)]
    body = [[str(count), escape(mistake.document), _types(mistake), _context(mistake)] for mistake, count in shown]
    rest = f" <small>the {ERRORS_SHOWN} commonest of {len(times):,} distinct</small>" * (len(times) > ERRORS_SHOWN)
    table = _table(["Times", "Document", "Type", "In context"], body)
    return f"<details{' open' * (len(shown) <= 10)}><summary>{kind}: {len(found):,}{rest}</summary>{table}</details>"


def _wording(mistake: Mistake) -> tuple[object, ...]:
    return tuple(mention and (mention.text, mention.type) for mention in (mistake.gold, mistake.predicted))


def _types(mistake: Mistake) -> str:
    return escape(" → ".join(dict.fromkeys(m.type for m in (mistake.gold, mistake.predicted) if m)))


def _context(mistake: Mistake) -> str:
    start = mistake.context_start
    sides: dict[str, Mention] = {n: m for n, m in (("gold", mistake.gold), ("predicted", mistake.predicted)) if m}
    edges = {start, start + len(mistake.context), *(edge for m in sides.values() for edge in (m.start, m.end))}
    pieces = ["…" if start else ""]
    for left, right in pairwise(sorted(edges)):
        piece = escape(mistake.context[left - start : right - start])
        marks = " ".join(name for name, mention in sides.items() if mention.start <= left < mention.end)
        pieces.append(f'<span class="{marks}">{piece}</span>' if marks else piece)
    return "".join(pieces)
