"""The counts as a page to read: years, ranked bars for each type, the strongest pairs, and sentences that show them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from genepipe.counting.counts import PAIR_RANK, RANK, Counts
from genepipe.formats import page

TOP_NAMES, TOP_PAIRS, EXAMPLES = 20, 30, 3
_EASY_LENGTH = 160  # characters of a sentence
_MOST_YEARS, _YEAR_LABELS = 80, 12
_TITLE = "What the documents mention"
_SECTION = '<section id="{0}" class="{0}">\n<h2>{1}</h2>\n{2}\n</section>\n'
_PAIRS_MEAN = """<p class="faint">Names that share a {} more often than chance would have it.
LLR is the weight of the evidence. NPMI is 1 for names that never occur apart.</p>"""
_STYLE = """
body { max-width: 64rem; } h2 { margin: 2rem 0 .4rem; font-size: 1.15rem; } nav a { margin-right: 1rem; }
p { margin: .3rem 0; } mark { padding: 0 .15em; background: hsl(var(--hue) var(--tint)); }
.row { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr) 6rem 6rem 7rem; gap: 0 .8rem;
  align-items: center; padding: .12rem 0; border-bottom: 1px solid var(--rule); font-size: .9rem; }
.row > :nth-child(n+3) { text-align: right; font-variant-numeric: tabular-nums; }
.row > :first-child { position: relative; padding-left: 1rem; overflow-wrap: anywhere; }
summary { cursor: pointer; } summary:hover { background: var(--band); } summary a { font-size: .85em; }
summary > :first-child::before { content: "▸"; position: absolute; left: 0; color: var(--faint); }
[open] > summary > :first-child::before { content: "▾"; }
.bar { height: .8rem; min-width: 1px; border-radius: 0 .2rem .2rem 0; background: hsl(var(--hue) var(--solid)); }
#pairs .bar { background: var(--faint); }
svg { display: block; width: 100%; height: 1.2rem; fill: hsl(var(--hue) var(--solid) / .7); }
#years svg { height: 8rem; border-bottom: 1px solid var(--faint); fill: var(--faint); }
.axis { display: flex; font-size: .8rem; } .axis span { display: flex; flex: 1; min-width: 0; justify-content: center; }
blockquote { margin: .5rem 0 .5rem 1rem; padding-left: .8rem; border-left: 3px solid var(--rule); font-size: .9rem;
  overflow-wrap: anywhere; }
@media (max-width: 44rem) { .row { grid-template-columns: minmax(0, 1fr) 3rem 5rem 4.5rem; gap: 0 .3rem; }
  .row > :nth-child(5) { display: none; } }
"""
# For each pair, the few documents that have the most of it. A name is a pair of itself with itself.
_EXAMPLES = f"""
CREATE TABLE halves AS SELECT one, other, document, unit FROM uses JOIN wanted ON concept = one;
CREATE TABLE others AS FROM uses SEMI JOIN (FROM wanted WHERE one <> other) ON concept = other;

CREATE TABLE wholes AS
FROM halves WHERE one = other UNION ALL
FROM (FROM halves WHERE one <> other) own
SEMI JOIN others ON concept = other AND others.document = own.document AND others.unit = own.unit;

CREATE TABLE shared AS SELECT one, other, document, count(*) AS times FROM wholes GROUP BY ALL;

CREATE TABLE best AS
SELECT one, other, unnest(min_by(document, (retracted IS true, -times, document), {EXAMPLES})) AS document
FROM shared LEFT JOIN (FROM documents WHERE retracted) USING (document) GROUP BY one, other;

CREATE TABLE quoted AS FROM mentions SEMI JOIN best USING (document) WHERE sentence IS NOT NULL;
"""
_QUOTES = """
WITH named AS (FROM concepts JOIN quoted USING (type, id, spelling))
SELECT DISTINCT one, other, documents.id, pmid, doi, year, retracted, document, unit, sentence, concept, text
FROM documents JOIN best USING (document) JOIN named USING (document) WHERE concept IN (one, other)
ORDER BY one, other, retracted, document, unit, concept, text
"""


class _Concept(NamedTuple):
    number: int
    type: str
    id: str
    name: str

    def marked(self, text: str) -> str:
        return f'<mark class="{page.css_class(self.type)}">{page.text(text)}</mark>'


class _Row(NamedTuple):
    one: _Concept
    other: _Concept
    label: str
    size: float
    cells: list[str]


def _chart(counts: Mapping[int, int], years: range) -> str:
    """A bar for each year. The first takes in all before it."""
    shown: dict[int, int] = defaultdict(int)
    for year, count in sorted(counts.items()):
        shown[max(year, years.start)] += count
    top = max(shown.values(), default=1)
    bars = [
        f'<rect x="{year - years.start}.1" y="{top - count}" width=".8" height="{count}">'
        f"<title>{year}: {count:,}</title></rect>"
        for year, count in shown.items()
    ]
    box = f'viewBox="0 0 {len(years)} {top}" preserveAspectRatio="none"'
    return f'<svg {box} role="img" aria-label="Documents by year">{"".join(bars)}</svg>' if len(years) > 1 else ""


def _names(counts: Counts, years: range) -> dict[str, list[_Row]]:
    top = counts.rows(
        f"""SELECT concept, type, id, name, documents, mentions FROM ranked
        QUALIFY row_number() OVER (PARTITION BY type ORDER BY {RANK}) <= {TOP_NAMES} ORDER BY {RANK}"""
    )
    by_year: dict[int, dict[int, int]] = defaultdict(dict)
    for concept, year, count in counts.rows(
        """SELECT concept, year, count(*) FROM (FROM in_documents WHERE list_contains(?::INT[], concept))
        JOIN (SELECT document, year FROM records WHERE year IS NOT NULL) USING (document) GROUP BY ALL""",
        [row[0] for row in top],
    ):
        by_year[concept][year] = count
    rows: dict[str, list[_Row]] = defaultdict(list)
    for *fields, documents, mentions in top:
        own = _Concept(*fields)
        cells = [f"{documents:,}", f"{mentions:,}", _chart(by_year[own.number], years)]
        rows[own.type].append(_Row(own, own, f"{page.text(own.name)} {page.id_link(own.id)}", documents, cells))
    return rows


def _pairs(counts: Counts) -> Iterator[_Row]:
    counts.find_pairs()
    for row in counts.rows(
        f"""SELECT a.concept, a.type, a.id, a.name, b.concept, b.type, b.id, b.name, documents, npmi, llr
        FROM concepts b JOIN (
            concepts a JOIN (FROM pairs WHERE llr >= 0 ORDER BY {PAIR_RANK} LIMIT {TOP_PAIRS}) ON a.concept = one
        ) ON b.concept = other ORDER BY {PAIR_RANK}"""
    ):
        one, other, (documents, npmi, llr) = _Concept(*row[:4]), _Concept(*row[4:8]), row[8:]
        label = " and ".join(f"{own.marked(own.name)} {page.id_link(own.id)}" for own in (one, other))
        yield _Row(one, other, label, llr, [f"{llr:,.1f}", f"{documents:,}", f"{npmi:.2f}"])


def _examples(counts: Counts, rows: Sequence[_Row]) -> dict[tuple[int, int], str]:
    """From each of a row's documents, one sentence that is quick to read."""
    concepts = {own.number: own for row in rows for own in row[:2]}
    papers: dict[tuple[Any, ...], dict[str, dict[str, _Concept]]] = defaultdict(lambda: defaultdict(dict))
    numbers = [row.one.number for row in rows], [row.other.number for row in rows]
    counts.run("CREATE TABLE wanted AS SELECT unnest(?::INT[]) AS one, unnest(?::INT[]) AS other", *numbers)
    counts.run(_EXAMPLES)
    for *paper, _, sentence, concept, text in counts.rows(_QUOTES):
        papers[tuple(paper)][sentence][text] = concepts[concept]
    quotes: dict[tuple[int, int], str] = defaultdict(str)
    for (one, other, id, pmid, doi, year, retracted, _), found in papers.items():
        sentence = min(found, key=lambda own: (-len({*found[own].values()}), abs(len(own) - _EASY_LENGTH)))
        source = [page.paper_link(id or "", pmid, doi), str(year or ""), "<strong>retracted</strong>" * retracted]
        cited = f'<span class="faint">{", ".join(filter(None, source))}</span>'
        quotes[one, other] += f"<blockquote>{_marked(sentence, found[sentence])} {cited}</blockquote>\n"
    return quotes


def _marked(sentence: str, names: Mapping[str, _Concept]) -> str:
    """A name counts inside a word, as in siSTAT3, only if it stands nowhere by itself."""
    alone = {name: rf"(?<!\w){re.escape(name)}(?!\w)" for name in sorted(names, key=len, reverse=True)}
    pattern = "|".join(own if re.search(own, sentence) else re.escape(name) for name, own in alone.items())
    pieces = enumerate(re.split(f"({pattern})", sentence))
    return "".join(names[piece].marked(piece) if number % 2 else page.text(piece) for number, piece in pieces)


def _spans(cells: Iterable[object]) -> str:
    return "".join(f"<span>{cell}</span>" for cell in cells)


def _list(columns: Sequence[str], rows: Sequence[_Row], quotes: Mapping[tuple[int, int], str]) -> str:
    lines = [f'<div class="row faint">{_spans(["", "", *columns])}</div>']
    for row in rows:
        bar = f'<span class="bar" style="width: {100 * row.size / (rows[0].size or 1):.1f}%"></span>'
        line = f"<span>{row.label}</span>{bar}{_spans(row.cells)}"
        if quoted := quotes.get((row.one.number, row.other.number)):
            lines += [
                f'<details{" open" * (row is rows[0])}><summary class="row">{line}</summary>',
                quoted,
                "</details>",
            ]
        else:
            lines += [f'<div class="row">{line}</div>']
    return "\n".join(lines)


def _timeline(by_year: Mapping[int, int], years: range) -> str:
    peak, step = max(by_year, key=lambda year: (by_year[year], year)), len(years) // _YEAR_LABELS + 1
    note = f"The most, {by_year[peak]:,}, are from {peak}."
    note += " The first bar includes the years before it." * (min(by_year) < years.start)
    labels = _spans("" if year % step else year for year in years)
    return f'<p class="faint">{note}</p>{_chart(by_year, years)}<p class="axis faint">{labels}</p>'


def _summary(counts: Counts, has_examples: bool) -> str:
    [(documents, retracted)] = counts.rows("SELECT count(*), count(*) FILTER (retracted) FROM documents")
    [(names, mentions)] = counts.rows("SELECT count(*), coalesce(sum(mentions), 0) FROM totals")
    notes = [
        f"{page.counted(mentions, 'mention')} of {page.counted(names, 'name')}",
        f"in {page.counted(documents, 'document')}" + (f", {retracted:,} of them retracted." if retracted else "."),
        "Genes count under their human orthologues." * bool(counts.choices.orthologue),
        "Open a row for example sentences." * has_examples,
        "For years and sentences, tag with --to jsonl." * bool(names and not has_examples),
    ]
    return " ".join(filter(None, notes))


def report(counts: Counts) -> bytes:
    by_year = dict(counts.rows("SELECT year, count(*) FROM documents WHERE year IS NOT NULL GROUP BY ALL"))
    last = max(by_year, default=0)
    years = range(max(min(by_year, default=0), last - _MOST_YEARS), last + 1)
    names, pairs = _names(counts, years), list(_pairs(counts))
    quotes = _examples(counts, [*(row for rows in names.values() for row in rows), *pairs])
    hues, columns = page.hues(names), ["Documents", "Mentions", f"{years.start}–{last}" * (len(years) > 1)]
    sections = [("years", "Documents by year", _timeline(by_year, years))] if len(years) > 1 else []
    sections += [(page.css_class(kind), page.name_of(kind, True), _list(columns, names[kind], quotes)) for kind in hues]
    if pairs:
        meaning = _PAIRS_MEAN.format("sentence" if counts.choices.by_sentence else "document")
        sections.append(("pairs", "Strongest pairs", meaning + _list(["LLR", "Documents", "NPMI"], pairs, quotes)))
    style = _STYLE + "".join(f".{page.css_class(kind)} {{ --hue: {hue}; }}\n" for kind, hue in hues.items())
    links = " ".join(f'<a href="#{name}">{title}</a>' for name, title, _ in sections)
    body = "".join(_SECTION.format(*section) for section in sections)
    return (
        f"{page.head(_TITLE, style)}<h1>{_TITLE}</h1>\n"
        f'<p class="faint">{_summary(counts, bool(quotes))}</p>\n<nav>{links}</nav>\n{body}</body>\n</html>\n'
    ).encode()
