"""`pubmed`: NLM's baseline and update files, and efetch's XML. A citation is one document: title and abstract."""

from collections.abc import Iterator
from typing import Any

from genepipe.core import Document
from genepipe.formats.citation import known, year_in
from genepipe.formats.markup import Element, MarkupError, documents, local_name, path
from genepipe.formats.prose import plain_text
from genepipe.formats.sections import Part, assemble
from genepipe.formats.source import Source

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_NO_TITLE = ("[not available]", "[in process citation]")
_DATE = path("(Journal/JournalIssue | Book)/PubDate/*[self::Year or self::MedlineDate]/text()")
_JOURNAL = path("Journal/Title")
_IDS = path("(PubmedData | self::BookDocument)/ArticleIdList/ArticleId[@IdType = 'doi' or @IdType = 'pmc']")
_PUBLISHERS_DOI = path("ELocationID[@EIdType = 'doi' and not(@ValidYN = 'N')]")
_MESH = path("MeshHeadingList/MeshHeading/DescriptorName")
_TYPES = path("(PublicationTypeList | self::BookDocument)/PublicationType")
_RETRACTIONS = path("CommentsCorrectionsList/CommentsCorrections[@RefType = 'RetractionIn']")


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
    meta["pmid"] = plain_text(pmid)
    if vernacular and vernacular != title:
        meta["vernacular_title"] = vernacular
    return assemble(name, [("title", title, {}), *parts], meta | _publication(record, citation, article))


def _publication(record: Element, citation: Element, article: Element) -> dict[str, Any]:
    ids = {item.get("IdType"): plain_text(item) for item in _IDS(record)}
    types = [*map(plain_text, _TYPES(article))]
    return known(
        year=year_in(_DATE(article)),
        journal="".join(map(plain_text, _JOURNAL(article))),
        doi=ids.get("doi") or next(map(plain_text, _PUBLISHERS_DOI(article)), None),
        pmcid=ids.get("pmc"),
        mesh=[*map(plain_text, _MESH(citation))],
        publication_types=types,
        retracted="Retracted Publication" in types or bool(_RETRACTIONS(citation)),
    )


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
