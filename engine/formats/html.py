"""`html`: one self-contained page, with no script. The tables of names are written last, and shown first."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from genepipe.core import Document, Mention, Section
from genepipe.entities import canonical
from genepipe.entities.gene import GENE, ID_PREFIX
from genepipe.formats.annotations import is_deletion
from genepipe.formats.writer import DocumentWriter

TOP_ROWS = 25
_SHOWN = 8  # of the mentions that cover one stretch; naming all would be quadratic where they nest
_LEVELS = ((0.9, "high"), (0.7, "medium"), (0.0, "low"))
_CONTROL = re.compile("[\0-\x08\v\f\x0e-\x1f\x7f-\x9f]")
_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Gene mentions</title>
<style>
:root { color-scheme: light dark; --ink: #1d2329; --faint: #59636e; --paper: #fff; --rule: #d8dee4; --link: #0757ba;
  --high: #aee8c0; --medium: #fbe79b; --low: #fdd3c4; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6edf3; --faint: #a2adb9; --paper: #14181d; --rule: #363e47;
  --link: #79b8ff; --high: #1b5733; --medium: #5f4e0c; --low: #6b3322; } }
body { display: grid; grid-template: "head head" "main side" / minmax(0, 1fr) 25rem; gap: 0 3rem; max-width: 78rem;
  margin: 0 auto; padding: 1.5rem; font: 16px/1.7 system-ui, sans-serif; color: var(--ink); background: var(--paper); }
header { grid-area: head; } main { grid-area: main; }
aside { grid-area: side; align-self: start; position: sticky; top: 0; max-height: 100vh; overflow: auto; }
@media (max-width: 56rem) { body { grid-template: "head" "side" "main" / minmax(0, 1fr); }
  aside { position: static; max-height: none; } }
h1 { margin: 0; font-size: 1.5rem; } h2 { margin: .8rem 0 .3rem; font-size: .95rem; color: var(--faint); }
article { border-top: 1px solid var(--rule); overflow-wrap: anywhere; }
article:nth-child(n+50) { content-visibility: auto; contain-intrinsic-size: auto 20rem; }
article p { margin: 0 0 .7rem; white-space: pre-wrap; }
p[data-label]::before { content: attr(data-label) " "; font-size: .8em; font-weight: 600; color: var(--faint); }
.title, .heading { font-weight: 600; } .title { font-size: 1.1rem; }
.caption, .footnote, .label, .cell { font-size: .9rem; }
article .cell { display: inline-block; margin: 0 .2rem .2rem 0; padding: 0 .4rem; border: 1px solid var(--rule); }
header mark { padding: 0 .2em; white-space: nowrap; }
mark { color: inherit; background: none; }
.high { background: var(--high); } .medium { background: var(--medium); } .low { background: var(--low); }
.given { text-decoration: underline dotted 2px var(--link); text-underline-offset: .25em; }
mark[data-note]::after { content: attr(data-note); display: inline-block; margin: 0 .2em 0 .4em;
  font-size: .7em; font-weight: 400; line-height: 1; }
.faint { color: var(--faint); } a { color: var(--link); }
table { width: 100%; border-collapse: collapse; font-size: .85rem; }
th, td { padding: .1rem .3rem; border-bottom: 1px solid var(--rule); text-align: right; }
tr > :first-child { width: 100%; text-align: left; overflow-wrap: anywhere; }
</style>
</head>
<body>
<main>
"""
_LEGEND = (
    'Confidence: <mark class="high">0.9 or more</mark> <mark class="medium">0.7 to 0.9</mark> '
    '<mark class="low">below 0.7</mark>'
)
_CLASSES = {"table_cell": "cell", **{name: name for name in ("title", "heading", "caption", "footnote", "label")}}


@dataclass(slots=True)
class _Row:
    name: str
    id: str
    mentions: int = 0
    documents: int = 0
    scored: int = 0
    score_sum: float = 0.0


def _text(text: str) -> str:
    return escape(_CONTROL.sub(" ", text))


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _mark(text: str, found: list[Mention], given: list[Mention], ending: list[Mention]) -> str:
    """A stretch of text that the same mentions cover throughout. A mention's note follows its last stretch."""
    classes = ["given"] if given else []
    if found:
        best = max(1.0 if mention.score is None else mention.score for mention in found)
        classes.append(next((name for floor, name in _LEVELS if best >= floor), "low"))
    tips = [" ".join(filter(None, [m.type, _note(m).removeprefix(f"{_kind(m)} "), *m.ids])) for m in found]
    tips += [" ".join(["from the input:", m.type, *filter(None, [_note(m)]), *m.ids]) for m in given]
    note = ", ".join(filter(None, map(_note, ending)))
    noted = f' data-note="{_text(note)}"' if note else ""
    return f'<mark class="{" ".join(classes)}" title="{_text("; ".join(tips))}"{noted}>{_text(text)}</mark>'


def _kind(mention: Mention) -> str:
    """Any type but the five others counts as gene, as `protein` and `DNA` do."""
    return (canonical(mention.type) or GENE).replace("_", " ")


def _note(mention: Mention) -> str:
    symbol = mention.symbol if mention.symbol != mention.text else None
    if (kind := _kind(mention)) != GENE and mention.score is not None:
        symbol = kind
    return " ".join(filter(None, [symbol, None if mention.score is None else f"{mention.score:.2f}"]))


def _innermost(opened: list[Mention], at: int) -> list[Mention]:
    """The last few of `opened` that go on past `at`. Those after them that have ended are removed."""
    shown: list[Mention] = []
    while opened and len(shown) < _SHOWN:
        if (mention := opened.pop()).end > at:
            shown.insert(0, mention)
    opened += shown
    return shown


def _paragraphs(document: Document) -> Iterator[str]:
    text = document.text
    found: list[Mention] = []
    given: list[Mention] = []
    waiting = [*((m, found) for m in document.found), *((m, given) for m in document.given)]
    waiting.sort(key=lambda pair: pair[0].start, reverse=True)
    ending: dict[int, list[Mention]] = defaultdict(list)
    for mention, opened in reversed(waiting):
        ending[mention.end] += [mention] if opened is found and mention.text else []
    opening = {section.start: section for section in document.sections}
    breaks = {0, len(text), *opening, *(section.end for section in document.sections)}
    pieces: list[str] = []
    first = 0
    for start, end in pairwise(sorted(breaks.union(ending, (mention.start for mention, _ in waiting)))):
        while waiting and waiting[-1][0].start <= start:
            mention, opened = waiting.pop()
            opened.append(mention)
        ours, theirs = _innermost(found, start), _innermost(given, start)
        pieces.append(_mark(text[start:end], ours, theirs, ending[end]) if ours or theirs else _text(text[start:end]))
        if end in breaks:
            if text[first:end].strip():
                yield f"<p{_attributes(opening.get(first))}>{''.join(pieces).strip()}</p>\n"
            pieces, first = [], end


def _attributes(section: Section | None) -> str:
    if section is None:
        return ""
    label = f' data-label="{_text(str(section.meta["label"]))}"' if "label" in section.meta else ""
    return f' class="{_CLASSES[section.name]}"{label}' if section.name in _CLASSES else label


def _row(gene: _Row) -> str:
    name, number = _text(gene.name), gene.id.removeprefix(ID_PREFIX)
    if gene.id.startswith(ID_PREFIX) and number.isdecimal():
        name += f' <a href="https://www.ncbi.nlm.nih.gov/gene/{number}" title="NCBI Gene">{number}</a>'
    elif gene.id:
        name += f' <span class="faint">{_text(gene.id)}</span>'
    mean = f"{gene.score_sum / gene.scored:.2f}" if gene.scored else ""
    return f"<tr><td>{name}</td><td>{gene.mentions:,}</td><td>{gene.documents:,}</td><td>{mean}</td></tr>\n"


def _table(kind: str, rows: Iterable[_Row]) -> str:
    top = sorted(rows, key=lambda gene: (-gene.mentions, gene.name))[:TOP_ROWS]
    columns = f"<tr><th>{kind.capitalize()}</th><th>Mentions</th><th>Docs</th><th>Conf.</th></tr>\n"
    table = f"<table>\n{columns}{''.join(map(_row, top))}</table>" if top else "<p>None.</p>"
    return f"<h2>Most frequent {kind.removesuffix('s')}s</h2>\n{table}"


class Writer(DocumentWriter):
    stateless = False

    def __init__(self) -> None:
        self._tables: dict[str, dict[str, _Row]] = defaultdict(dict, {GENE: {}})
        self._documents = self._mentions = 0
        self._any_given = False

    def header(self) -> bytes:
        return _HEAD.encode()

    def format(self, document: Document) -> str:
        self._count(document)
        body = '<p class="faint">Deleted.</p>\n' if is_deletion(document) else "".join(_paragraphs(document))
        return f"<article>\n<h2>{_text(document.id)}</h2>\n{body}</article>\n"

    def _count(self, document: Document) -> None:
        """Linked mentions count under their gene, whatever their spelling."""
        self._documents += 1
        self._mentions += len(document.mentions)
        self._any_given |= bool(document.given)
        seen = set()
        for mention in document.mentions:
            name = " ".join(mention.text.split())
            for id in mention.ids or [""]:
                key = id or f" {_kind(mention)} {name}"
                gene = self._tables[_kind(mention)].setdefault(key, _Row(name, id))
                if mention.symbol and len(mention.ids) < 2:
                    gene.name = mention.symbol
                gene.mentions += 1
                gene.documents += key not in seen
                seen.add(key)
                if mention.score is not None:
                    gene.scored += 1
                    gene.score_sum += mention.score

    def footer(self) -> bytes:
        tables = "\n".join(_table(kind, rows.values()) for kind, rows in self._tables.items() if rows or kind == GENE)
        title = "Mentions" if len(self._tables) > 1 else "Gene mentions"
        given = ' <mark class="given">Annotated in the input</mark>' if self._any_given else ""
        totals = f"{_counted(self._mentions, 'mention')} in {_counted(self._documents, 'document')}"
        return (
            f"</main>\n<header>\n<h1>{title}</h1>\n<p>{totals}. {_LEGEND}{given}</p>\n</header>\n"
            f"<aside>\n{tables}\n</aside>\n</body>\n</html>\n"
        ).encode()
