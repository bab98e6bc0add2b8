"""`html`: the tagged text as one page. The switches and the tables of names are written last, and shown first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, groupby, pairwise

from genepipe.core import Document, Mention, Section
from genepipe.core.batch import Batch
from genepipe.core.mentions import MentionTable
from genepipe.formats import citation, page
from genepipe.formats.annotations import is_deletion
from genepipe.formats.grid import MAX_SPAN, Cell, Grid
from genepipe.formats.writer import DocumentWriter

TOP_ROWS = 25
DOUBTFUL = 0.7  # a mention below this confidence has no fill
_SHOWN = 8  # of the mentions that cover one stretch; naming all would be quadratic where they nest
_STYLE = """
body { display: grid; grid-template: "head side" auto "main side" 1fr / minmax(0, 1fr) 22rem; gap: 0 3rem; }
header { grid-area: head; } header p { margin: 0 0 .8rem; } main { grid-area: main; line-height: 1.8; }
aside { grid-area: side; align-self: start; position: sticky; top: 0; max-height: 100vh; overflow: auto; }
@media (max-width: 56rem) { body { grid-template: "head" "side" "main" / minmax(0, 1fr); }
  aside { position: static; max-height: 18rem; margin-bottom: 1rem; } }
h2 { margin: .8rem 0 .3rem; font-size: .9rem; color: var(--faint); } h2 span { font-weight: 400; }
.retracted { color: hsl(0 var(--solid)); }
article { border-top: 1px solid var(--rule); overflow-wrap: anywhere; }
article:nth-child(n+50) { content-visibility: auto; contain-intrinsic-size: auto 20rem; }
article p { margin: 0 0 .7rem; white-space: pre-wrap; }
p[data-label]::before { content: attr(data-label) " "; font-size: .8em; font-weight: 600; color: var(--faint); }
.title, .heading { font-weight: 600; } .title { font-size: 1.15rem; } .caption, .footnote, .label { font-size: .9rem; }
article table { display: block; overflow-x: auto; margin-bottom: .7rem; font-size: .85rem; overflow-wrap: normal; }
article :is(th, td) { padding: .1rem .6rem; text-align: left; vertical-align: top; line-height: 1.5; }
article tr { border-block: 1px solid var(--rule); } article tr:has(th):not(:has(td p)) { background: var(--band); }
article table p { margin: 0; }
mark { background: hsl(var(--hue) var(--tint)); }
mark.low { background: none; outline: 1px dashed hsl(var(--hue) var(--solid) / var(--on, 0)); outline-offset: -1px; }
mark.given { text-decoration: underline dotted 2px hsl(var(--given) var(--solid) / var(--given-on, 0));
  text-underline-offset: .25em; }
body:has(#symbols:checked) mark[data-note]::after { content: attr(data-note); display: var(--note, none);
  margin: 0 .25em 0 .4em; font-size: .7em; font-weight: 600; line-height: 1; }
.switches { display: flex; flex-wrap: wrap; gap: .35rem; padding: .4rem 0; font-size: .85rem; }
label { padding: .1rem .6rem .1rem .2rem; border: 1px solid var(--rule); border-radius: .4rem; cursor: pointer;
  background: hsl(var(--hue) var(--tint)); accent-color: hsl(var(--hue) var(--solid)); user-select: none; }
label input { vertical-align: middle; }
aside section { display: var(--list, none); } aside h2 { color: hsl(var(--hue) var(--solid)); }
aside table { width: 100%; font-size: .85rem; }
aside :is(th, td) { padding: .05rem .3rem; border-bottom: 1px solid var(--rule); text-align: right; }
aside th { vertical-align: baseline; font-weight: 400; color: var(--faint); }
aside tr > :first-child { width: 100%; padding-left: 0; text-align: left; overflow-wrap: anywhere; }
"""
# All that a type looks like hangs on these variables, which are set while its switch is on.
_SWITCHED = """body:has(#{0}:checked) .{0} {{ --hue: {1}; --on: 1; --note: inline-block; --list: block; }}
body:has(#{0}:checked) .given-{0} {{ --given: {1}; --given-on: 1; }}
"""
Sighting = tuple[str, tuple[str, ...], str | None, str]  # type, ids, symbol and text
Name = tuple[str, str, str]  # a kind, and an id or else a spelling
Marked = tuple[int, int, str]  # start, end and markup
_CLASSES = ("title", "heading", "caption", "footnote", "label")


@lru_cache(1 << 14)
def _looks(type: str, ids: tuple[str, ...], symbol: str | None) -> tuple[str, str]:
    """A mention's class, and the start of its tip."""
    return page.css_class(page.kind_of(type)), page.text(" ".join(filter(None, [type, symbol, *ids])))


def _mark(text: str, found: list[Mention], given: list[Mention], ending: list[Mention]) -> str:
    """A stretch of text that the same mentions cover throughout. A mention's symbol follows its last stretch."""
    classes, tips, doubtful = [], [], bool(found)
    for mention in found:
        name, tip = _looks(mention.type, mention.ids, mention.symbol)
        classes.append(name)
        tips.append(tip if mention.score is None else f"{tip} {mention.score:.2f}")
        doubtful &= mention.score is not None and mention.score < DOUBTFUL
    for mention in given:
        name, tip = _looks(mention.type, mention.ids, mention.symbol)
        classes.append(f"given given-{name}")
        tips.append(f"from the input: {tip}")
    note = ", ".join([m.symbol for m in ending if m.symbol and m.symbol.casefold() != m.text.casefold()])
    noted = f' data-note="{page.text(note)}"' if note else ""
    names = " ".join(classes) + " low" * doubtful
    return f'<mark class="{names}" title="{"; ".join(tips)}"{noted}>{page.text(text)}</mark>'


@lru_cache(1 << 15)
def _lone_mark(sighting: Sighting) -> tuple[str, str, str]:
    """The mark of a mention that touches no other, cut where its confidence shows: in the class, and in the tip."""
    type, ids, symbol, text = sighting
    mention = Mention(0, len(text), text, type, None, ids, symbol)
    start, classes, title, tip, rest = _mark(text, [mention], [], [mention]).split('"', 4)
    return f'{start}"{classes}', f'"{title}"{tip}', f'"{rest}'


def _lone_marks(table: MentionTable) -> list[list[Marked]]:
    parts = zip(map(_lone_mark, _sightings(table)), table.scores.tolist(), strict=True)
    marks = [f"{classes}{' low' * (score < DOUBTFUL)}{tip} {score:.2f}{rest}" for (classes, tip, rest), score in parts]
    rows = list(zip(*table.spans.T[:2].tolist(), marks, strict=True))
    return [rows[a:b] for a, b in pairwise(table.bounds.tolist())]


def _innermost(opened: list[Mention], at: int) -> list[Mention]:
    """The last few of `opened` that go on past `at`. Those after them that have ended are removed."""
    shown: list[Mention] = []
    while opened and len(shown) < _SHOWN:
        if (mention := opened.pop()).end > at:
            shown.insert(0, mention)
    opened += shown
    return shown


def _breaks(document: Document) -> list[int]:
    return sorted({0, len(document.text), *(edge for own in document.sections for edge in (own.start, own.end))})


def _marks(document: Document) -> Iterator[Marked]:
    """Of any mentions: they are cut wherever another one, or a section, begins or ends."""
    found: list[Mention] = []
    given: list[Mention] = []
    waiting = [*((m, found) for m in document.found), *((m, given) for m in document.given)]
    waiting.sort(key=lambda pair: pair[0].start, reverse=True)
    ending: dict[int, list[Mention]] = defaultdict(list)
    for mention, opened in reversed(waiting):
        ending[mention.end] += [mention] if opened is found and mention.text else []
    for start, end in pairwise(sorted({*_breaks(document), *ending, *(mention.start for mention, _ in waiting)})):
        while waiting and waiting[-1][0].start <= start:
            mention, opened = waiting.pop()
            opened.append(mention)
        ours, theirs = _innermost(found, start), _innermost(given, start)
        if ours or theirs:
            yield start, end, _mark(document.text[start:end], ours, theirs, ending[end])


def _paragraphs(document: Document, marks: list[Marked]) -> Iterator[tuple[Cell | None, str]]:
    """The marks must follow one another, and each lie in one section."""
    text, waiting, opening = document.text, marks[::-1], {section.start: section for section in document.sections}
    escape = page.text if page.text(text) != text else str
    for first, after in pairwise(_breaks(document)):
        pieces, at = [], first
        while waiting and waiting[-1][0] < after:
            start, end, mark = waiting.pop()
            if not at <= start < end <= after:
                raise ValueError("the marks are tangled")
            pieces += [escape(text[at:start]), mark]
            at = end
        if not text[first:after].isspace():
            section, content = opening.get(first), "".join(pieces) + escape(text[at:after])
            yield Cell.of(section.meta) if section else None, f"<p{_attributes(section)}>{content.strip()}</p>\n"


def _attributes(section: Section | None) -> str:
    if section is None:
        return ""
    label = f' data-label="{page.text(str(section.meta["label"]))}"' if "label" in section.meta else ""
    return f' class="{section.name}"{label}' if section.name in _CLASSES else label


def _grid(paragraphs: Iterable[tuple[Cell | None, str]]) -> Iterator[str]:
    """One table. Cells and rows that had no text are put back."""
    grid, row = Grid(0), 0
    yield "<table>"
    for cell, inside in groupby(paragraphs, key=lambda pair: pair[0]):
        assert cell
        for _ in range(min(cell.row - row, MAX_SPAN) if row else 1):
            grid.next_row()
            yield "<tr>"
        while grid.column < cell.column:
            grid.add()
            yield "<td></td>"
        grid.add(cell.rowspan, cell.colspan)
        row, tag = cell.row, "th" if cell.header else "td"
        spans = "".join(f' {name}="{size}"' for name in ("rowspan", "colspan") if (size := getattr(cell, name)) > 1)
        yield f"<{tag}{spans}>{''.join(written for _, written in inside)}</{tag}>"
    yield "</table>\n"


def _article(document: Document, marks: list[Marked]) -> str:
    pieces = [f"<article>\n<h2>{_heading(document)}</h2>\n", '<p class="faint">Deleted.</p>\n' * is_deletion(document)]
    for table, same in groupby(_paragraphs(document, marks), key=lambda pair: pair[0] and pair[0].table):
        run = list(same)
        pieces += _grid(run) if table else [written for _, written in run]
    return "".join(pieces) + "</article>\n"


def _heading(document: Document) -> str:
    if not (document.meta or document.sections):
        return page.paper_link(document.id, None, None)
    pmid, doi, journal, year, retracted = (
        citation.field(document, name) for name in ("pmid", "doi", "journal", "year", "retracted")
    )
    source = page.text(", ".join(str(part) for part in (journal, year) if part))
    warning = ' <strong class="retracted">Retracted</strong>' * int(retracted)
    return page.paper_link(document.id, pmid, doi) + f" <span>{source}</span>" * bool(source) + warning


def _sightings(table: MentionTable) -> Iterator[Sighting]:
    return zip(table.types(), table.cells("ids"), table.cells("symbol"), table.names, strict=True)


@lru_cache(1 << 15)
def _names(sighting: Sighting) -> list[Name]:
    type, ids, symbol, text = sighting
    kind = page.kind_of(type)
    return [(kind, id, "") for id in ids] or [(kind, "", symbol or " ".join(text.split()))]


@dataclass(slots=True)
class _Tally:
    """Linked mentions count under their id, whatever their spelling."""

    sightings: Counter[Sighting] = field(default_factory=Counter)
    documents: Counter[Name] = field(default_factory=Counter)
    given: set[str] = field(default_factory=set)  # kinds
    size: int = 0

    @classmethod
    def of(cls, documents: Sequence[Document], table: MentionTable) -> "_Tally":
        seen = list(_sightings(table))
        names = [*map(_names, seen)]
        each = ({*chain.from_iterable(names[a:b])} for a, b in pairwise(table.bounds.tolist()) if a < b)
        given = {page.kind_of(mention.type) for document in documents if document.layers for mention in document.given}
        return cls(Counter(seen), Counter(chain.from_iterable(each)), given, len(documents))

    def add(self, other: "_Tally") -> None:
        self.sightings.update(other.sightings)
        self.documents.update(other.documents)
        self.given, self.size = self.given | other.given, self.size + other.size

    def totals(self) -> Counter[str]:
        totals = Counter[str]()
        for (type, *_), times in self.sightings.items():
            totals[page.kind_of(type)] += times
        return totals

    def table(self, kind: str) -> str:
        mentions, labels = Counter[Name](), dict[Name, str]()
        for sighting, times in self.sightings.items():
            type, ids, symbol, text = sighting
            symbols = (symbol or "").split(",") if len(ids) > 1 else [symbol or ""]
            for place, name in enumerate(_names(sighting) if page.kind_of(type) == kind else ()):
                mentions[name] += times
                own = symbols[place] if len(symbols) == max(len(ids), 1) else ""
                labels[name] = own or labels.get(name) or " ".join(text.split())
        ranked = sorted((-count, labels[name], name) for name, count in mentions.items())
        rows = [
            f"<tr><td>{page.text(label)} {page.id_link(name[1])}</td>"
            f"<td>{-count:,}</td><td>{self.documents[name]:,}</td></tr>\n"
            for count, label, name in ranked[:TOP_ROWS]
        ]
        title = f"<h2>{page.name_of(kind, plural=True)}</h2>"
        columns = f"<tr><th>{title}</th><th>Mentions</th><th>Documents</th></tr>\n"
        return f'<section class="{page.css_class(kind)}"><table>\n{columns}{"".join(rows)}</table></section>\n'


def _switch(name: str, label: str) -> str:
    return f'<label class="{name}"><input type="checkbox" id="{name}" checked> {label}</label>\n'


class Writer(DocumentWriter):
    def __init__(self) -> None:
        self._tally = _Tally()

    def header(self) -> bytes:
        return f"{page.head('Mentions', _STYLE)}<main>\n".encode()

    def format(self, document: Document) -> str:
        return _article(document, list(_marks(document)))

    def format_predictions(self, batch: Batch, table: MentionTable) -> list[bytes]:
        return [_article(*pair).encode() for pair in zip(batch.records, _lone_marks(table), strict=True)]

    def prepare(self, documents: Sequence[Document]) -> tuple[bytes, _Tally]:
        batch = Batch.of(documents)
        return super().prepare(batch), _Tally.of(batch.records, batch.mentions)

    def finish(self, prepared: tuple[bytes, _Tally]) -> bytes:
        self._tally.add(prepared[1])
        return prepared[0]

    def footer(self) -> bytes:
        tally, totals = self._tally, self._tally.totals()
        hues = page.hues([*totals, *tally.given])
        style = "".join(_SWITCHED.format(page.css_class(kind), hue) for kind, hue in hues.items())
        switches = [_switch(page.css_class(kind), f"{page.name_of(kind)} {totals[kind]:,}") for kind in hues]
        summary = f"{page.counted(totals.total(), 'mention')} in {page.counted(tally.size, 'document')}."
        summary += f" A dashed frame marks a confidence below {DOUBTFUL}."
        summary += " The input's own annotations are underlined." * bool(tally.given)
        return (
            f'</main>\n<header>\n<h1>Mentions</h1>\n<p class="faint">{summary}</p>\n</header>\n'
            f"<style>\n{style}</style>\n"
            f'<aside>\n<div class="switches">\n{"".join(switches)}{_switch("symbols", "Symbols")}</div>\n'
            f"{''.join(tally.table(kind) for kind in hues if kind in totals)}</aside>\n</body>\n</html>\n"
        ).encode()
