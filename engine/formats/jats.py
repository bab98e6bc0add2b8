"""`jats`: full-text articles, as PMC and publishers give them. Each paragraph, heading and cell is a section."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from genepipe.core import Document
from genepipe.formats import _fields
from genepipe.formats._jats import Sections
from genepipe.formats.citation import known, year_in
from genepipe.formats.markup import CHUNK_BYTES, Element, MarkupError, check_depth, documents, local_name
from genepipe.formats.prose import STYLES, plain_text
from genepipe.formats.sections import assemble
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
_EMPTIED, _UNWRAPPED = _fields.Node(b"", _SKIPPED), _fields.Node(b"", STYLES)
_END, _MAX_HELD = b"</article>", 4 << 20
_NOT_PUBLISHING = {"nihms-submitted", "pmc-release", "epreprint", "preprint"}  # kinds of <pub-date>
_ID_TYPES = {"pmc": "pmcid", "pmcid": "pmcid", "pmid": "pmid", "doi": "doi", "publisher-id": "publisher_id"}


def read(source: Source) -> Iterator[Document]:
    numbers = count(1)

    def build(article: Element) -> Iterator[Document]:
        if article.find("{*}front") is None and article.find("{*}body") is None:
            raise MarkupError("this <article> has neither <front> nor <body>; check --from", article)
        ids, number = _ids(article), next(numbers)
        name = next(iter(ids.values()), source.name if number == 1 else f"{source.name}:{number}")
        _add_article(article, sections := Sections(_BLOCKS, _FLOATS, _SKIPPED), {}, 0)
        yield assemble(name, sections.parts, ids | _publication(article))

    return documents(source, "jats", ["article"], build, _thinned)


def _thinned(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Whole articles, less the markup that makes no difference to their text. That is most of the elements."""
    held, chunks = bytearray(), iter(chunks)
    for chunk in chunks:
        held += chunk
        if len(chunk) == CHUNK_BYTES and len(held) < _MAX_HELD // 4:  # more is at hand, and searching is slow
            continue
        if (end := held.rfind(_END) + len(_END)) >= len(_END):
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


def _add_article(article: Element, sections: Sections, meta: dict[str, Any], depth: int) -> None:
    check_depth(article, depth)
    for front in (*article.iterfind("{*}front/{*}article-meta"), *article.iterfind("{*}front-stub")):
        title = plain_text(front.find("{*}title-group/{*}article-title"))
        sections.parts.append(("heading" if meta else "title", title, dict(meta)))
        for subtitle in front.iterfind("{*}title-group/{*}subtitle"):
            sections.parts.append(("heading", plain_text(subtitle), dict(meta)))
        for abstract in front.iterfind("{*}abstract"):
            sections.add(abstract, "abstract", meta, depth)
    for child in article:
        if (name := local_name(child)) in ("body", "back", "floats-group", "floats-wrap"):
            sections.add(child, "paragraph", meta, depth)
        elif name in ("sub-article", "response"):
            kind = child.get("article-type") or child.get("response-type") or name
            _add_article(child, sections, {"sub_article": kind}, depth + 1)
