"""`pubmed`: NLM's baseline and update files, and efetch's XML. A citation is one document: title and abstract."""

from collections.abc import Iterator

from genepipe.core import Document
from genepipe.formats.markup import Element, MarkupError, documents, local_name
from genepipe.formats.prose import plain_text
from genepipe.formats.sections import Part, assemble
from genepipe.formats.source import Source

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_NO_TITLE = ("[not available]", "[in process citation]")


def read(source: Source) -> Iterator[Document]:
    return documents(source, "pubmed", ("PubmedArticle", "BookDocument", *_DELETIONS), _record)


def _record(record: Element) -> Iterator[Document]:
    if local_name(record) not in _DELETIONS:
        yield _citation(record)
        return
    for name, version in map(_identity, record.iterchildren("PMID")):
        yield Document(name, "", meta={"deleted": True, **version})


def _child(parent: Element | None, name: str) -> Element | None:
    """Only children: a PMID or a title deeper down belongs to a comment or a reference."""
    return None if parent is None else next(parent.iterchildren(name), None)


def _citation(record: Element) -> Document:
    citation = record if record.tag == "BookDocument" else _child(record, "MedlineCitation")
    pmid = _child(citation, "PMID")
    if citation is None or pmid is None or not plain_text(pmid):
        raise MarkupError("a citation without a PMID; mend or remove it", record)
    article = _child(citation, "Article")
    article = citation if article is None else article
    vernacular = plain_text(_child(article, "VernacularTitle"))
    title = plain_text(_child(article, "ArticleTitle"))
    if not title or title.lower().rstrip(".") in _NO_TITLE:
        title = vernacular or title or plain_text(_child(_child(article, "Book"), "BookTitle"))
    parts = _abstract(_child(article, "Abstract"))
    if not parts:
        english = (other for other in citation.iterchildren("OtherAbstract") if other.get("Language", "eng") == "eng")
        parts = _abstract(next(english, None))
    name, meta = _identity(pmid)
    if vernacular and vernacular != title:
        meta["vernacular_title"] = vernacular
    return assemble(name, [("title", title, {}), *parts], meta)


def _abstract(abstract: Element | None) -> list[Part]:
    if abstract is None:
        return []
    return [
        ("abstract", text, {"label": label} if (label := part.get("Label")) else {})
        for part in abstract.iterchildren("AbstractText")
        if (text := plain_text(part))
    ]


def _identity(pmid: Element) -> tuple[str, dict[str, str]]:
    """The id and the meta. PubMed itself writes a later version as `PMID.2`."""
    name, version = plain_text(pmid), pmid.get("Version", "1")
    return (name, {}) if version == "1" else (f"{name}.{version}", {"version": version})
