"""Tables with a row for each mention: the columns that they can have, and what `tsv`, `csv` and `parquet` share."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np

from genepipe.core import Document, Section
from genepipe.core.batch import Batch
from genepipe.core.mentions import Concept
from genepipe.core.text.tokenizer import sentence_spans
from genepipe.errors import UsageError
from genepipe.formats import citation
from genepipe.formats.annotations import is_deletion
from genepipe.formats.writer import BaseWriter

Cells = Mapping[str, Sequence[Any]]  # by column. None or NaN is no value.

KINDS: dict[str, type] = {
    **{"id": str, "start": int, "end": int, "text": str, "type": str, "score": float, "ids": list, "symbol": str},
    **{"id_score": float, "taxon": int, "family": bool, "gene": str},
    **{"sentence": str, "section": str, "heading": str, "title": str},
    **{"year": int, "journal": str, "doi": str, "pmid": str, "pmcid": str},
    **{"mesh": list, "publication_types": list, "retracted": bool},
}
USUAL = tuple(KINDS)[:8]
META = "meta."  # before any other key of a document's meta
DELETED = "deleted"  # the type of a deletion's row
MAX_QUOTED = 2000  # characters of a sentence or title; each of its mentions repeats it


def kinds_of(names: Sequence[str]) -> dict[str, type]:
    for name in names:
        if name not in KINDS and not (name.startswith(META) and name != META):
            raise UsageError(f"no column {name!r}; --columns takes {', '.join(KINDS)} and {META}KEY")
        if names.count(name) > 1:
            raise UsageError(f"--columns names {name} twice; give it once")
    return {name: KINDS.get(name, str) for name in names}


class Rows:
    """A batch's mentions. `blanks` numbers the documents that get a row even if they have none."""

    def __init__(self, documents: Sequence[Document], blanks: Sequence[int] = ()) -> None:
        self._batch = Batch.of(documents)
        self._table, self._records = self._batch.mentions, self._batch.records
        counts = np.diff(self._table.bounds)
        self._blanks = [number for number in blanks if not counts[number]]
        counts[self._blanks] = 1
        self.owners = np.arange(len(counts)).repeat(counts)  # each row's document

    def column(self, name: str) -> Sequence[Any]:
        if name in ("id", "title", *citation.FIELDS) or name.startswith(META):
            return _taken([_of_document(document, name) for document in self._records], self.owners)
        cells = self._of_mentions(name)
        if not self._blanks:
            return cells
        fillers = [DELETED if name == "type" and is_deletion(self._records[n]) else None for n in self._blanks]
        order = np.insert(np.arange(len(cells)), self._table.bounds[self._blanks], len(cells) + np.arange(len(fillers)))
        return _taken([*cells, *fillers], order)

    def _of_mentions(self, name: str) -> Sequence[Any]:
        table = self._table
        if name in Concept._fields:
            return _taken([getattr(concept, name) for concept in table.labels], table.concepts)
        match name:
            case "text":
                return table.names
            case "type":
                return _taken(table.type_names, table.spans[:, 2])
            case "sentence":
                self._batch.keep_sentences()
                return [text for document, spans in self._spans() for text in _sentences(document, spans)]
            case "section":
                return [section and (section.name or None) for section in self._sections]
            case "heading":
                return [section and _heading(section) for section in self._sections]
            case "start" | "end":
                numbers: Any = table.spans[:, int(name == "end")]
            case _:
                numbers = {"score": table.scores, "id_score": table.id_scores}[name]
        return memoryview(numbers)  # a list of a long document's numbers would take eight times the room

    def _spans(self) -> Iterator[tuple[Document, list[list[int]]]]:
        spans = self._table.spans[:, :2].tolist()
        for document, (first, after) in zip(self._records, pairwise(self._table.bounds.tolist()), strict=True):
            if first < after:
                yield document, spans[first:after]

    @cached_property
    def _sections(self) -> list[Section | None]:
        found: list[Section | None] = []
        for document, spans in self._spans():
            sections = sorted(document.sections, key=lambda section: (section.start, section.end))
            starts = [section.start for section in sections]
            for start, _ in spans:
                at = bisect_right(starts, start) - 1
                found.append(sections[at] if at >= 0 and start < sections[at].end else None)
        return found


def _taken(values: list[Any], places: Any) -> list[Any]:
    return cast(list[Any], np.fromiter(values, object, len(values)).take(places).tolist())


def _of_document(document: Document, name: str) -> Any:
    if name == "id":
        return document.id
    if name == "title":
        title = next((section for section in document.sections if section.name in ("title", "front")), None)
        return title and document.text[title.start : title.end][:MAX_QUOTED]
    value = citation.field(document, name.removeprefix(META))
    return citation.as_text(value) if name.startswith(META) and value is not None else value


def _heading(section: Section) -> str | None:
    """As JATS, a structured abstract or NCBI's BioC gives it."""
    return next((str(section.meta[key]) for key in ("heading", "label", "section_type") if key in section.meta), None)


def _sentences(document: Document, spans: list[list[int]]) -> Iterator[str]:
    edges = [0, *sentence_spans(document).ravel().tolist(), len(document.text)]
    first, after, sentence = 0, 0, ""
    for start, end in spans:
        if not first <= start < after:
            at = min(bisect_right(edges, start), len(edges) - 1)
            first = start - (start - edges[at - 1]) % MAX_QUOTED
            after = min(edges[at], first + MAX_QUOTED)
            sentence = document.text[first:after]
        yield sentence if end <= after else document.text[first:end]


class TableWriter(BaseWriter):
    def __init__(self, kinds: Mapping[str, type] | None = None) -> None:
        self.kinds = kinds or kinds_of(USUAL)

    def cells(self, documents: Sequence[Document]) -> Cells:
        batch = Batch.of(documents)
        deletions = [number for number, own in enumerate(batch.records) if own.meta and is_deletion(own)]
        rows = Rows(batch, deletions if "type" in self.kinds else ())  # no other column could tell such a row
        return {name: rows.column(name) for name in self.kinds}

    def rows(self, cells: Cells) -> bytes:
        raise NotImplementedError

    def prepare(self, documents: Sequence[Document]) -> Any:
        return self.rows(self.cells(documents))
