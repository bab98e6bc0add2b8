"""`pubtator`: `id|t|title`, `id|a|abstract`, and a tab-separated line for each annotation and relation.

The format cannot say whose an annotation is, or that a citation was deleted. A line in the shape of a relation, with
the type `genepipe`, says so where that is needed.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any

from genepipe.core import GIVEN, Document, Mention
from genepipe.core.batch import Batch
from genepipe.core.mentions import Concept, MentionTable
from genepipe.formats import annotations
from genepipe.formats.annotations import ANNOTATOR
from genepipe.formats.limits import Tally
from genepipe.formats.sections import assemble
from genepipe.formats.source import Source
from genepipe.formats.writer import DocumentWriter, flat

_TEXT = re.compile(r"([^\t|]+)\|([ta])\|")
_ANNOTATED = re.compile(rb"\t\d+\t\d+\t")
_OFFSET = re.compile(r"\s*-?\d{1,12}\s*")
_PLACED = re.compile(r"(\d{1,12})\t(\d{1,12})\t([^\t]+)")
_RELATION = ("type", "entity1", "entity2", "novel")
_DELETED = f"{ANNOTATOR}\tdeleted\t-"

Row = tuple[int, str]  # a line's number, and what follows its id


def read(source: Source) -> Iterator[Document]:
    # In an annotated file, a document without annotations is one where the annotators found nothing.
    annotated = bool(_ANNOTATED.search(source.peek()))
    for name, texts, rows in _blocks(source):
        document = assemble(name, [(key, text, {}) for key, text in texts.items()])
        if any(row == _DELETED for _, row in rows):
            document.meta["deleted"] = True
        elif source.options.annotations and (annotated := annotated or bool(rows)):
            _annotate(source, document, rows)
        yield document


def _blocks(source: Source) -> Iterator[tuple[str, dict[str, str], list[Row]]]:
    name = ""
    texts: dict[str, str] = {}
    rows: list[Row] = []
    tally = Tally(source.error)
    for number, line in source.numbered_lines():
        line = line.removeprefix("\ufeff")  # `cat` leaves one where each file began
        if head := _TEXT.match(line):
            own, text = head[1].strip(), line[head.end() :]
            if head[2] == "t":
                if texts:
                    yield name, texts, rows
                name, texts, rows, tally = own, {"title": text}, [], Tally(source.error)
            elif own == name and "abstract" not in texts:
                texts["abstract"] = text
            else:
                raise source.error(f"the abstract of {own} does not follow its title line, {own}|t|; add that", number)
            tally.allow(sum(map(len, texts.values())), number)
        elif line.strip():
            own, _, row = line.partition("\t")
            if row.count("\t") < 2 or not texts:
                cause = "expected id|t|title, id|a|abstract, or an annotation with tabs between its columns"
                raise source.error(f"{cause}; mend the line, or check --from", number)
            if own.strip() != name:
                raise source.error(f"an annotation of {own} follows the text of {name}; move it to its own", number)
            tally.add(len(line), number)
            rows.append((number, row))
    if texts:
        yield name, texts, rows


def _counted_in_bytes(text: str, rows: list[Row]) -> dict[int, list[int]]:
    """The true spans by line, if more annotations quote their text at offsets in bytes than in code points."""
    if text.isascii():
        return {}
    placed = [(number, int(m[1]), int(m[2]), m[3]) for number, row in rows if (m := _PLACED.match(row))]
    data, starts = text.encode(), annotations.byte_offsets(text)
    spans = {n: starts.searchsorted([a, b]).tolist() for n, a, b, quote in placed if data[a:b] == quote.encode()}
    return spans if len(spans) > sum(text[a:b] == quote for _, a, b, quote in placed) else {}


def _annotate(source: Source, document: Document, rows: list[Row]) -> None:
    given: list[Mention] = []
    found = None
    spans = _counted_in_bytes(document.text, rows)
    for number, row in rows:
        cells = row.split("\t")
        try:
            if not any(map(str.isalpha, cells[0])):
                given.append(_mention(document, cells, spans.get(number), source.options.trust_offsets))
            elif cells[0] == ANNOTATOR:
                given, found = _split(document, given, cells[1], cells[2])
            else:
                keys = [*_RELATION, *(f"column{n + 2}" for n in range(len(_RELATION), len(cells)))]
                relations = document.meta.setdefault("relations", [])
                infons = dict(zip(keys, cells, strict=False))
                relations.append({"id": f"R{len(relations)}", "infons": infons, "nodes": []})
        except ValueError as error:
            raise source.error(str(error), number) from None
    annotations.set_layers(document, given, found)


def _mention(document: Document, cells: list[str], span: list[int] | None = None, trust: bool = False) -> Mention:
    if len(cells) < 4 or not (_OFFSET.fullmatch(cells[0]) and _OFFSET.fullmatch(cells[1])):
        raise ValueError("an annotation needs id, start, end, text and type; is the line cut?")
    start, end = span or annotations.locate(document.text, int(cells[0]), int(cells[1]), "" if trust else cells[2])
    mention = document.mention(start, end, cells[3].strip())
    if len(cells) > 4 and cells[4] != "-":
        annotations.set_identifier(mention, cells[4])
    if cells != _cells(mention, mention.type):
        mention.meta = {**(mention.meta or {}), "pubtator": cells}
    return mention


def _split(document: Document, listed: list[Mention], new: str, agreed: str) -> tuple[list[Mention], list[Mention]]:
    """The input's annotations and the predictions. A prediction is the last line with its span."""
    places: dict[str, list[int]] = {}
    for place, mention in enumerate(listed):
        places.setdefault(_span(mention), []).append(place)
    # A span without a line is one that somebody has filtered out since.
    moved = {places[span].pop() for span in new.removeprefix("new:").split(",") if places.get(span)}
    shared = {places[span][-1] for span in agreed.removeprefix("agreed:").split(",") if places.get(span)}
    found = [
        Mention(m.start, m.end, m.text, annotations.from_ncbi_type(m.type), ids=m.ids, symbol=m.symbol, gene=m.gene)
        for m in sorted((listed[place] for place in sorted(moved | shared)), key=lambda m: (m.start, m.end))
    ]
    return [mention for place, mention in enumerate(listed) if place not in moved], found


def _span(mention: Mention) -> str:
    return f"{mention.start}-{mention.end}"


def _cells(mention: Mention, kind: str) -> list[str]:
    identifier = flat(annotations.identifier_of(mention))
    return [str(mention.start), str(mention.end), flat(mention.text), flat(kind), identifier or "-"]


def _given_cells(document: Document, mention: Mention) -> list[str]:
    """The columns as they came, unless the mention has been changed since, or they count bytes and lie far off."""
    if came := (mention.meta or {}).get("pubtator"):
        with suppress(ValueError):
            then = _mention(document, came)
            if (then.start, then.end, then.type, then.ids) == (mention.start, mention.end, mention.type, mention.ids):
                return [*map(flat, came)]
    return _cells(mention, mention.type)


def _title_end(document: Document) -> int:
    """Where a separator can stand without moving an offset. Without such a place, all the text is the title."""
    text = document.text
    end = document.sections[0].end if document.sections else text.find("\n")
    return end if 0 <= end < len(text) - 1 and text[end].isspace() else len(text)


def _prediction_rows(document: Document) -> list[list[str]]:
    rows = [_cells(mention, annotations.to_ncbi_type(mention.type)) for mention in document.found]
    if GIVEN not in document.layers or not (rows or document.given):
        return rows
    lines = Counter(map(_span, [*document.given, *document.found]))
    known = {(_span(mention), mention.type, mention.ids) for mention in document.given}
    kept, new, agreed = [], [], []
    for mention, row in zip(document.found, rows, strict=True):
        span = _span(mention)
        if lines[span] == 2 and (span, row[3], mention.ids) in known:
            agreed.append(span)
        else:
            new.append(span)
            kept.append(row)
    return [*kept, [ANNOTATOR, f"new:{','.join(new)}", f"agreed:{','.join(agreed)}"]]


def _relation_rows(relations: list[dict[str, Any]]) -> Iterator[list[str]]:
    """Relations between concepts. Those between annotations have no notation here."""
    for infons in (relation["infons"] for relation in relations):
        if "role1" in infons and "role2" in infons:
            infons = {"entity1": _concept(infons["role1"]), "entity2": _concept(infons["role2"]), **infons}
        if all(key in infons for key in _RELATION[:3]):
            keys = [key for key in _RELATION if key in infons] + [key for key in infons if key.startswith("column")]
            yield [flat(str(infons[key])) for key in keys]


def _concept(role: Any) -> Any:
    """PubTator3 gives a map in JSON, and `type|id` in XML. As an infon in XML, the map is a string."""
    role = json.loads(role) if isinstance(role, str) and role.startswith("{") else role
    return role.get("identifier") or "-" if isinstance(role, dict) else str(role).split("|", 1)[-1]


def _opening(document: Document) -> tuple[str, str]:
    """The id as it is written, and the two lines of text."""
    name, text, end = flat(document.id).replace("|", "_").strip() or "_", flat(document.text), _title_end(document)
    return name, f"{name}|t|{text[:end]}\n{name}|a|{text[end + 1 :]}\n"


@lru_cache(1 << 15)
def _type_and_ids(type: str, concept: Concept) -> str:
    return "\t".join(_cells(concept.mention(type), annotations.to_ncbi_type(type))[3:])


class Writer(DocumentWriter):
    def format(self, document: Document) -> str:
        rows = [_given_cells(document, mention) for mention in document.given]
        if annotations.is_tagged(document):
            rows += _prediction_rows(document)
        if document.meta:
            rows += _relation_rows(annotations.relations_of(document))
            rows += [[_DELETED]] if annotations.is_deletion(document) else []
        name, opening = _opening(document)
        return opening + "".join(["\t".join([name, *row]) + "\n" for row in rows]) + "\n"

    def format_predictions(self, batch: Batch, table: MentionTable) -> list[bytes] | None:
        if any("relations" in document.meta for document in batch.records):
            return None
        cells = zip(*table.spans.T[:2].tolist(), map(flat, table.names), table.by_concept(_type_and_ids), strict=True)
        rows = [f"\t{start}\t{end}\t{text}\t{rest}\n" for start, end, text, rest in cells]
        parts = zip(map(_opening, batch.records), pairwise(table.bounds.tolist()), strict=True)
        return [f"{name.join([opening, *rows[a:b]])}\n".encode() for (name, opening), (a, b) in parts]
