"""`jats`: full-text articles, as PMC and publishers give them. Each paragraph, heading and cell is a section."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from genepipe.core import Document
from genepipe.formats.citation import known, year_in
from genepipe.formats.grid import Grid, span
from genepipe.formats.markup import Element, MarkupError, check_depth, documents, local_name
from genepipe.formats.prose import Prose, plain_text
from genepipe.formats.sections import Part, assemble
from genepipe.formats.source import Source

# An element that starts a section of its own, and the name that it gives to what is in it. None keeps the name.
_BLOCKS: dict[str, str | None] = {
    **dict.fromkeys(("p", "sec", "list", "list-item", "def-list", "def-item", "term", "def", "disp-quote", "tr")),
    **dict.fromkeys(("boxed-text", "statement", "speech", "speaker", "verse-line", "attrib", "preformat", "code")),
    **dict.fromkeys(("caption", "table", "array", "ack", "app", "notes", "glossary", "table-wrap-group")),
    **dict.fromkeys(("fig", "fig-group", "supplementary-material", "media", "table-wrap"), "caption"),
    **dict.fromkeys(("td", "th"), "table_cell"),
    **dict.fromkeys(("fn", "table-wrap-foot"), "footnote"),
    "title": "heading",
    "label": "label",
    "disp-formula": "formula",
}
_FLOATS = {"fig", "fig-group", "table-wrap", "table-wrap-group", "supplementary-material", "media", "boxed-text", "fn"}
_SKIPPED = {"ref-list", "permissions", "object-id", "sec-meta", "contrib-group", "kwd-group"}
_NOT_PUBLISHING = {"nihms-submitted", "pmc-release", "epreprint", "preprint"}  # kinds of <pub-date>
_ID_TYPES = {"pmc": "pmcid", "pmcid": "pmcid", "pmid": "pmid", "doi": "doi", "publisher-id": "publisher_id"}


class _Place(NamedTuple):
    name: str
    meta: dict[str, Any]
    tables: Iterator[int]  # numbers those of the article
    depth: int = 0
    grid: Grid | None = None


def read(source: Source) -> Iterator[Document]:
    numbers = count(1)

    def build(article: Element) -> Iterator[Document]:
        if article.find("{*}front") is None and article.find("{*}body") is None:
            raise MarkupError("this <article> has neither <front> nor <body>; check --from", article)
        ids, number = _ids(article), next(numbers)
        name = next(iter(ids.values()), source.name if number == 1 else f"{source.name}:{number}")
        yield assemble(name, _article(article, _Place("paragraph", {}, count(1))), ids | _publication(article))

    return documents(source, "jats", ["article"], build)


def _ids(article: Element) -> dict[str, str]:
    """The article's ids, the most useful first."""
    listed = article.iterfind("{*}front/{*}article-meta/{*}article-id")
    ids = {_ID_TYPES.get(item.get("pub-id-type", "")): plain_text(item) for item in reversed(list(listed))}
    if ids.get("pmcid", "").isdigit():
        ids["pmcid"] = f"PMC{ids['pmcid']}"
    return {key: ids[key] for key in _ID_TYPES.values() if ids.get(key)}


def _publication(article: Element) -> dict[str, Any]:
    """The year is that of the first publication, in print or online."""
    about = "{*}front/{*}article-meta/"
    dates = [date for date in article.iterfind(about + "{*}pub-date") if not _NOT_PUBLISHING & {*date.values()}]
    related = {item.get("related-article-type") for item in article.iterfind(about + "{*}related-article")}
    return known(
        year=min(filter(None, (year_in(date.findtext("{*}year")) for date in dates)), default=None),
        journal=plain_text(article.find("{*}front/{*}journal-meta//{*}journal-title")),
        publication_types=[kind] if (kind := article.get("article-type")) else [],
        retracted="retraction-forward" in related,
    )


def _article(article: Element, place: _Place) -> Iterator[Part]:
    check_depth(article, place.depth)
    for front in (*article.iterfind("{*}front/{*}article-meta"), *article.iterfind("{*}front-stub")):
        title = plain_text(front.find("{*}title-group/{*}article-title"))
        yield "heading" if place.meta else "title", title, dict(place.meta)
        for subtitle in front.iterfind("{*}title-group/{*}subtitle"):
            yield "heading", plain_text(subtitle), dict(place.meta)
        for abstract in front.iterfind("{*}abstract"):
            yield from _block(abstract, place._replace(name="abstract"))
    for child in article:
        if (name := local_name(child)) in ("body", "back", "floats-group", "floats-wrap"):
            yield from _block(child, place)
        elif name in ("sub-article", "response"):
            kind = child.get("article-type") or child.get("response-type") or name
            yield from _article(child, _Place("paragraph", {"sub_article": kind}, place.tables, place.depth + 1))


def _block(element: Element, place: _Place) -> Iterator[Part]:
    """The sections in an element. A figure or table inside a paragraph follows it, so that no sentence is cut."""
    meta, grid, own = place.meta, place.grid, local_name(element)
    if own == "sec" and "heading" not in meta and (title := plain_text(element.find("{*}title"))):
        meta = {**meta, "heading": title}
    elif own in ("table", "array"):
        grid = Grid(next(place.tables))
    elif grid and own == "tr":
        grid.next_row()
    elif grid and own in ("td", "th"):
        header = own == "th" or next(element.iterancestors("{*}thead"), None) is not None
        cell = grid.add(span(element.get("rowspan")), span(element.get("colspan")), header)
        meta = {key: value for key, value in meta.items() if key not in cell._fields} | cell.meta()
    prose, floats = Prose(), list[Part]()

    def content(parent: Element, depth: int) -> Iterator[Part]:
        check_depth(parent, depth)
        prose.add(parent.text)
        for child in parent:
            name = local_name(child)
            if name in _SKIPPED:
                pass
            elif name in _BLOCKS:
                kind = "caption" if name == "title" and place.name == "caption" else _BLOCKS[name] or place.name
                inner = _block(child, _Place(kind, meta, place.tables, depth + 1, grid))
                if name in _FLOATS and own == "p":
                    floats.extend(inner)
                    prose.keep_apart()
                else:
                    yield from _flush(prose, place.name, meta)
                    yield from inner
            elif name and len(child) and any(local_name(inner) in _BLOCKS for inner in child.iterdescendants()):
                yield from content(child, depth + 1)
            else:
                prose.add_inline(child, depth + 1)
            prose.add(child.tail)

    yield from content(element, place.depth)
    yield from _flush(prose, place.name, meta)
    yield from floats


def _flush(prose: Prose, name: str, meta: dict[str, Any]) -> Iterator[Part]:
    if (text := prose.take()).strip():
        yield name, text, dict(meta)
