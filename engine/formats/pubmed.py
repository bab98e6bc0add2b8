"""`pubmed`: NLM's baseline and update files, and efetch's XML. A citation is one document: title and abstract."""

from collections.abc import Iterable, Iterator

from genepipe.core import Document
from genepipe.formats.citation import known, year_in
from genepipe.formats.fields import Field, Fields, Scanner, of_element
from genepipe.formats.markup import Element, MarkupError, documents, local_name
from genepipe.formats.sections import assemble
from genepipe.formats.source import Source

_DELETIONS = ("DeleteCitation", "DeleteDocument")
_NO_TITLE = ("[not available]", "[in process citation]")
_PMID = Field("PMID", ("Version",))
_ABSTRACT = Field("AbstractText", ("Label",))
_NONE = [["", None]]


def _wanted(citation: str, article: str, issue: str, types: str, data: str) -> dict[str, Field]:
    """Whole paths: a PMID or a title deeper down belongs to a comment or a reference."""
    return {
        "pmid": _PMID._replace(path=f"{citation}PMID"),
        "title": Field(f"{article}ArticleTitle"),
        "vernacular": Field(f"{article}VernacularTitle"),
        "book": Field(f"{article}Book/BookTitle"),
        "abstract": _ABSTRACT._replace(path=f"{article}Abstract/AbstractText"),
        "other": Field(f"{citation}OtherAbstract", has_text=False),
        "year": Field(f"{issue}PubDate/Year"),
        "date": Field(f"{issue}PubDate/MedlineDate"),
        "journal": Field(f"{article}Journal/Title"),
        "locations": Field(f"{article}ELocationID", ("EIdType", "ValidYN")),
        "ids": Field(f"{data}ArticleIdList/ArticleId", ("IdType",)),
        "mesh": Field(f"{citation}MeshHeadingList/MeshHeading/DescriptorName"),
        "types": Field(f"{types}PublicationType"),
        "notes": Field(f"{citation}CommentsCorrectionsList/CommentsCorrections", ("RefType",), has_text=False),
    }


_IN = "MedlineCitation/Article/"
_ARTICLE = _wanted("MedlineCitation/", _IN, f"{_IN}Journal/JournalIssue/", f"{_IN}PublicationTypeList/", "PubmedData/")
_BOOK = _wanted("", "", "Book/", "", "")


def read(source: Source) -> Iterator[Document]:
    scanner = Scanner("PubmedArticle", _ARTICLE, _usual, source, "pubmed")

    def build(record: Element) -> Iterable[Document]:
        return _record(record) if (scanned := scanner.documents(record)) is None else scanned

    return documents(source, "pubmed", ("PubmedArticle", "BookDocument", *_DELETIONS), build, scanner.sift)


def _usual(fields: Fields) -> Document | None:
    return None if "other" in fields and not _has_abstract(fields) else _citation(fields)


def _has_abstract(fields: Fields) -> bool:
    return any(text for text, _ in fields.get("abstract", ()))


def _record(record: Element) -> Iterable[Document]:
    if local_name(record) in _DELETIONS:
        identities = (_identity(*pmid) for pmid in of_element(record, {"": _PMID}).get("", ()))
        return [Document(name, "", meta={"deleted": True, **version}) for name, version in identities]
    wanted = _BOOK if record.tag == "BookDocument" else _ARTICLE
    fields = of_element(record, wanted)
    english = [other for other in record.findall(wanted["other"].path) if other.get("Language", "eng") == "eng"]
    if english and not _has_abstract(fields):
        fields |= of_element(english[0], {"abstract": _ABSTRACT})
    if built := _citation(fields):
        return [built]
    raise MarkupError("a citation without a PMID; mend or remove it", record)


def _citation(fields: Fields) -> Document | None:
    get = fields.get
    pmid, version = get("pmid", _NONE)[0]
    if not pmid:
        return None
    title, vernacular = get("title", _NONE)[0][0], get("vernacular", _NONE)[0][0]
    if not title or (title[0] == "[" and title.lower().rstrip(".") in _NO_TITLE):
        title = vernacular or title or get("book", _NONE)[0][0]
    parts = [("abstract", text, {"label": label} if label else {}) for text, label in get("abstract", ())]
    ids = {kind: text for text, kind in get("ids", ())}
    dois = [text for text, kind, valid in get("locations", ()) if kind == "doi" and valid != "N"]
    types = [text for (text,) in get("types", ())]
    name, meta = _identity(pmid, version)
    publication = known(
        pmid=pmid,
        vernacular_title=vernacular != title and vernacular,
        year=year_in((get("year") or get("date", _NONE))[0][0]),
        journal=get("journal", _NONE)[0][0],
        doi=ids.get("doi") or next(iter(dois), None),
        pmcid=ids.get("pmc"),
        mesh=[text for (text,) in get("mesh", ())],
        publication_types=types,
        retracted="Retracted Publication" in types or ["", "RetractionIn"] in get("notes", ()),
    )
    return assemble(name, [("title", title, {}), *parts], meta | publication)


def _identity(pmid: str, version: str | None) -> tuple[str, dict[str, str]]:
    """The id and the meta. PubMed itself writes a later version as `PMID.2`."""
    return (pmid, {}) if version in (None, "1") else (f"{pmid}.{version}", {"version": str(version)})
