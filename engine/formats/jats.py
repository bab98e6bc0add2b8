"""`jats`: full-text articles, as PMC and publishers give them. Each paragraph, heading and cell is a section."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from genepipe.core import Document
from genepipe.formats import _fields
from genepipe.formats.citation import known, year_in
from genepipe.formats.grid import Cell, Grid, span
from genepipe.formats.markup import Element, MarkupError, check_depth, documents, local_name
from genepipe.formats.prose import STYLES, Prose, plain_text, tidy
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
_PLACING = {"sec", "table", "array", "tr"}
_SKIPPED = {"ref-list", "permissions", "object-id", "sec-meta", "contrib-group", "kwd-group"}
_EMPTIED, _UNWRAPPED = _fields.Node(b"", _SKIPPED), _fields.Node(b"", STYLES)
_END, _MAX_HELD = b"</article>", 4 << 20
_NOT_PUBLISHING = {"nihms-submitted", "pmc-release", "epreprint", "preprint"}  # kinds of <pub-date>
_ID_TYPES = {"pmc": "pmcid", "pmcid": "pmcid", "pmid": "pmid", "doi": "doi", "publisher-id": "publisher_id"}


class _Place(NamedTuple):
    name: str
    meta: dict[str, Any]
    tables: Iterator[int]  # numbers those of the article
    depth: int = 0
    grid: Grid | None = None
    in_head: bool = False  # of a table


def read(source: Source) -> Iterator[Document]:
    numbers = count(1)

    def build(article: Element) -> Iterator[Document]:
        if article.find("{*}front") is None and article.find("{*}body") is None:
            raise MarkupError("this <article> has neither <front> nor <body>; check --from", article)
        ids, number = _ids(article), next(numbers)
        name = next(iter(ids.values()), source.name if number == 1 else f"{source.name}:{number}")
        yield assemble(name, _article(article, _Place("paragraph", {}, count(1)), []), ids | _publication(article))

    return documents(source, "jats", ["article"], build, _thinned)


def _thinned(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Whole articles, less the markup that makes no difference to their text. That is most of the elements."""
    held, chunks = bytearray(), iter(chunks)
    for chunk in chunks:
        held += chunk
        if (end := held.rfind(_END, max(len(held) - len(chunk) - len(_END), 0)) + len(_END)) >= len(_END):
            if (thin := _fields.thinned(bytes(held[:end]), _EMPTIED, _UNWRAPPED)) is None:
                break
            yield thin
            del held[:end]
        if len(held) > _MAX_HELD:
            break
    yield bytes(held)
    yield from chunks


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


def _article(article: Element, place: _Place, parts: list[Part]) -> list[Part]:
    check_depth(article, place.depth)
    for front in (*article.iterfind("{*}front/{*}article-meta"), *article.iterfind("{*}front-stub")):
        title = plain_text(front.find("{*}title-group/{*}article-title"))
        parts.append(("heading" if place.meta else "title", title, dict(place.meta)))
        for subtitle in front.iterfind("{*}title-group/{*}subtitle"):
            parts.append(("heading", plain_text(subtitle), dict(place.meta)))
        for abstract in front.iterfind("{*}abstract"):
            _block(abstract, "abstract", place._replace(name="abstract"), parts)
    for child in article:
        if (name := local_name(child)) in ("body", "back", "floats-group", "floats-wrap"):
            _block(child, name, place, parts)
        elif name in ("sub-article", "response"):
            kind = child.get("article-type") or child.get("response-type") or name
            _article(child, _Place("paragraph", {"sub_article": kind}, place.tables, place.depth + 1), parts)
    return parts


def _entered(element: Element, own: str, place: _Place) -> _Place:
    """Inside a section, a table or a row."""
    name, meta, tables, depth, grid, in_head = place
    if own == "sec":
        if "heading" not in meta and (title := plain_text(element.find("{*}title"))):
            meta = {**meta, "heading": title}
    elif own in ("table", "array"):
        grid, meta = Grid(next(tables)), {key: value for key, value in meta.items() if key not in Cell._fields}
    elif grid:
        grid.next_row()
        in_head = next(element.iterancestors("{*}thead"), None) is not None
    return _Place(name, meta, tables, depth, grid, in_head)


def _block(element: Element, own: str, place: _Place, parts: list[Part]) -> None:
    if own in _PLACING:
        place = _entered(element, own, place)
    prose, floats = Prose(), list[Part]() if own == "p" else None
    _content(element, place, prose, parts, floats)
    _add(place.name, prose.take(), place.meta, parts)
    parts += floats or ()


def _content(parent: Element, place: _Place, prose: Prose, parts: list[Part], floats: list[Part] | None) -> None:
    """Add the sections in an element. A figure or table inside a paragraph follows it, so that no sentence is cut."""
    outer, meta, tables, depth, grid, in_head = place
    check_depth(parent, depth)
    prose.add(parent.text)
    for child in parent:
        if (name := child.tag) in _BLOCKS or (name := local_name(child)) in _BLOCKS:
            kind, own, target = (
                "caption" if name == "title" and outer == "caption" else _BLOCKS[name] or outer,
                meta,
                parts,
            )
            if floats is not None and name in _FLOATS:
                prose.keep_apart()
                target = floats
            elif prose.pieces:
                _add(outer, prose.take(), meta, parts)
            if grid and name in ("td", "th"):
                own = meta | grid.add(span(child.get("rowspan")), span(child.get("colspan")), in_head or name == "th")
            if len(child) or name in _PLACING:
                _block(child, name, _Place(kind, own, tables, depth + 1, grid, in_head), target)
            elif (text := child.text) and not text.isspace():
                target.append((kind, tidy(text), meta.copy() if own is meta else own))
        elif name in _SKIPPED:
            pass
        elif name and len(child) and any(local_name(inner) in _BLOCKS for inner in child.iterdescendants()):
            _content(child, place._replace(depth=depth + 1), prose, parts, floats)
        else:
            prose.add_inline(child, depth + 1)
        if tail := child.tail:
            prose.add(tail)


def _add(name: str, text: str, meta: dict[str, Any], parts: list[Part]) -> None:
    if text and not text.isspace():
        parts.append((name, text, meta.copy()))
