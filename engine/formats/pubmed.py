"""`pubmed`: NLM's baseline and update files, and efetch's XML. A citation is one document: title and abstract."""

from collections.abc import Iterator

from genepipe.core import Document
from genepipe.formats.markup import Element, MarkupError, elements, local_name, plain_text
from genepipe.formats.sections import Part, assemble
from genepipe.formats.source import Source

_CITATIONS = ("PubmedArticle", "PubmedBookArticle")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
ROOTS = ("PubmedArticleSet", "PubmedBookArticleSet", *_CITATIONS)


def read(source: Source) -> Iterator[Document]:
    try:
        for record in elements(source, "pubmed", ROOTS, _CITATIONS + _DELETIONS):
            if local_name(record) in _CITATIONS:
                yield _citation(record)
            else:
                for pmid in record.iterchildren("PMID"):
                    yield Document(plain_text(pmid), "", meta={"deleted": True, **_version(pmid)})
    except MarkupError as error:
        raise source.error(str(error), error.line) from None


def _child(parent: Element | None, *names: str) -> Element | None:
    """Only children: a PMID or a title deeper down belongs to a comment or a reference."""
    return None if parent is None else next(parent.iterchildren(*names), None)


def _citation(record: Element) -> Document:
    citation = _child(record, "MedlineCitation", "BookDocument")
    pmid = _child(citation, "PMID")
    if citation is None or pmid is None or not (name := plain_text(pmid)):
        raise MarkupError("a citation without a PMID; mend or remove it", record)
    article = _child(citation, "Article")
    article = citation if article is None else article
    vernacular = plain_text(_child(article, "VernacularTitle"))
    title = (
        plain_text(_child(article, "ArticleTitle"))
        or vernacular
        or plain_text(_child(_child(article, "Book"), "BookTitle"))
    )
    parts = _abstract(_child(article, "Abstract"))
    if not parts:
        english = (other for other in citation.iterchildren("OtherAbstract") if other.get("Language", "eng") == "eng")
        parts = _abstract(next(english, None))
    meta = _version(pmid)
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


def _version(pmid: Element) -> dict[str, str]:
    version = pmid.get("Version", "1")
    return {} if version == "1" else {"version": version}
