"""A record as a BioC document, in the shape of BioC JSON: the inverse of `bioc_reading`."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count, pairwise, starmap
from math import isnan
from typing import Any, ClassVar

import numpy as np

from genepipe.core import Document, Mention, Section
from genepipe.core.batch import Batch
from genepipe.core.mentions import Concept, MentionTable
from genepipe.formats import annotations, citation
from genepipe.formats.annotations import ANNOTATOR, byte_offsets
from genepipe.formats.bioc_reading import GENE_ID_INFONS, UNTYPED, Node, Piece
from genepipe.formats.grid import Cell
from genepipe.formats.writer import DocumentWriter, writing

_OTHER_FORMATS = ("pubtator", "brat")
_TYPED = {*citation.FIELDS, *Cell._fields}  # our own numbers and lists; an infon is a string
# Numbers that mark the places in a template. JSON writes them with quotes or without, as it will the real values.
_SLOTS = range(918_273_645_546_370, 918_273_645_546_376)


class CollectionWriter(DocumentWriter):
    """A prediction's annotation is made by filling in a template, which is the serialization of a model of it."""

    between: ClassVar[str]  # two annotations
    between_documents: ClassVar[bytes]

    def __init__(self) -> None:
        self._begun, self._templates = False, lru_cache(1 << 15)(self._annotation_templates)
        bare = Document(str(_SLOTS[0]), str(_SLOTS[1]))
        self._bare = _template(self.serialized("document", from_document(bare, lambda *_: [self.raw(str(_SLOTS[2]))])))

    def serialized(self, name: str, node: Node) -> str:
        raise NotImplementedError

    def escaped(self, text: str) -> str:
        raise NotImplementedError

    def raw(self, written: str) -> Any:
        """An item of a node's list that `serialized` passes on as it is."""
        return written

    def opening(self, collection: Node) -> str:
        raise NotImplementedError

    def format(self, document: Document) -> str:
        return self.serialized("document", from_document(document))

    def _annotation_templates(self, type: str, concept: Concept) -> list[str]:
        """Without an id_score, and with one."""
        name, offset, length, text, score, id_score = _SLOTS
        model = replace(concept.mention(type), text=str(text), score=score)
        nodes = (
            _annotation(replace(model, id_score=own), str(name), True, [(offset, length)]) for own in (None, id_score)
        )
        return [_template(self.serialized("annotation", node)) for node in nodes]

    def format_predictions(self, batch: Batch, table: MentionTable) -> list[bytes] | None:
        bounds, (starts, ends) = table.bounds.tolist(), table.spans.T[:2].tolist()
        numbers = np.arange(1, len(starts) + 1) - np.repeat(bounds[:-1], np.diff(bounds))
        cells = numbers.tolist(), starts, ends, table.names, table.scores.tolist(), table.id_scores.tolist()
        written = [
            templates[not isnan(id_score)].format(number, start, end - start, self.escaped(text), score, id_score)
            for templates, number, start, end, text, score, id_score in zip(
                table.by_concept(self._templates), *cells, strict=True
            )
        ]
        parts = zip(batch.records, pairwise(bounds), strict=True)
        return [self._with(document, starts[a:b], written[a:b]).encode() for document, (a, b) in parts]

    def _with(self, document: Document, starts: list[int], written: list[str]) -> str:
        if not (document.meta or document.sections):
            return self._bare.format(self.escaped(document.id), self.escaped(document.text), self.between.join(written))
        if "bioc" in document.meta or "relations" in document.meta or any("bioc" in s.meta for s in document.sections):
            raise ValueError("its own offsets or ids need the objects")

        def inside(start: int, end: int) -> list[Any]:
            return [*map(self.raw, written[bisect_left(starts, start) : bisect_left(starts, end)])]

        return self.serialized("document", from_document(document, inside))

    def prepare(self, documents: Sequence[Document]) -> tuple[bytes, bytes]:
        """The first document brings the collection's fields. Ours has no date, so equal input gives equal bytes."""
        fields: Node = {"source": ANNOTATOR, "date": "", "key": "", "infons": {}}
        for first in Batch.of(documents).records[:1]:
            with writing(first):
                opening = self.opening({**fields, **_own(first.meta).get("collection", {})}).encode()
                return opening, self.between_documents.join(self.pieces(documents))
        return self.opening(fields).encode(), b""

    def finish(self, prepared: tuple[bytes, bytes]) -> bytes:
        opening, body = prepared
        lead = self.between_documents if self._begun else opening
        self._begun |= bool(body)
        return body and lead + body

    def footer(self) -> bytes:
        return b"" if self._begun else self.prepare([])[0]


def _template(written: str) -> str:
    written = written.replace("{", "{{").replace("}", "}}")
    for number, slot in enumerate(_SLOTS):
        written = written.replace(str(slot), f"{{{number}}}")
    return written


def _own(meta: dict[str, Any] | None) -> Node:
    own = (meta or {}).get("bioc")
    return own if isinstance(own, dict) else {}


def _infons(meta: dict[str, Any], *written_elsewhere: str) -> Node:
    """What other formats need for their way back travels in one infon, as JSON."""
    infons = dict(meta)
    for key in ("bioc", *written_elsewhere):
        infons.pop(key, None)
    for key in _TYPED.intersection(infons):
        infons[key] = citation.as_text(infons[key])
    if carried := {key: infons.pop(key) for key in _OTHER_FORMATS if key in infons}:
        infons[ANNOTATOR] = json.dumps(carried, ensure_ascii=False)
    return infons


def from_document(document: Document, inside: Callable[[int, int], list[Any]] | None = None) -> Node:
    """`inside` gives the annotations between two offsets, in place of the document's layers."""
    own, relations = _own(document.meta), annotations.relations_of(document)
    infons = _infons(document.meta, *(["relations"] if relations else []))
    if annotations.is_deletion(document):
        infons["deleted"] = "true"
    if annotations.is_tagged(document) and document.given:
        infons["tagged_by"] = ANNOTATOR
    pieces: list[Piece] = []
    passages = [_passage(document.text, section, pieces) for section in _cover(document)]
    if inside:
        edges = pairwise([0, *(piece.start for piece in pieces[1:]), len(document.text)])
        for passage, (start, end) in zip(passages, edges, strict=True):
            passage["annotations"] = inside(start, end)
    else:
        _add_annotations(document, pieces, bool(own.get("bytes")))
    node = {"id": document.id, "infons": infons, "passages": passages}
    return node | {"annotations": own.get("annotations", []), "relations": relations, **own.get("extra", {})}


def _cover(document: Document) -> list[Section]:
    """Sections that follow each other and hold all of the text but the white space between them."""
    covered: list[Section] = []
    done = 0
    size = len(document.text)
    for section in (*sorted(document.sections, key=lambda section: section.start), None):
        start = section.start if section else size
        if (between := document.text[done:start]) and (between.strip() or not section):
            covered.append(Section(done, start))
        if section and (section.start >= done or section.end > done):
            covered.append(Section(max(start, done), section.end, section.name, section.meta))
            done = section.end
    return covered or [Section(0, size)]


def _passage(text: str, section: Section, pieces: list[Piece]) -> Node:
    def holder(offset: int, infons: Node, start: int, end: int, own: Node) -> Node:
        held = {"annotations": list(own.get("annotations", ())), "relations": own.get("relations", [])}
        return {"offset": offset, "infons": infons, "text": text[start:end], **held}

    own = _own(section.meta)
    infons = {**({"type": section.name} if section.name else {}), **_infons(section.meta)}
    passage = holder(section.start + own.get("shift", 0), infons, section.start, section.end, own)
    passage["sentences"] = []
    for sentence in own.get("sentences", ()):
        node = holder(sentence["offset"], sentence["infons"], sentence["start"], sentence["end"], sentence)
        passage["sentences"].append(node)
        pieces.append(Piece(node["offset"], sentence["start"], node["text"], node))
    if passage["sentences"]:
        passage["text"] = ""
    else:
        pieces.append(Piece(passage["offset"], section.start, passage["text"], passage))
    return passage


def _add_annotations(document: Document, pieces: list[Piece], in_bytes: bool) -> None:
    starts = [piece.start for piece in pieces]
    units: Any = byte_offsets(document.text) if in_bytes else range(len(document.text) + 1)
    taken = {_own(mention.meta).get("id") for mention in document.given}
    taken |= {relation.get("id") for relation in annotations.relations_of(document)}
    fresh = (name for name in map(str, count(1)) if name not in taken)

    def piece_at(position: int) -> Piece:
        return pieces[max(bisect_right(starts, position) - 1, 0)]

    def location(start: int, end: int) -> tuple[int, int]:
        piece = piece_at(start)
        return piece.offset + int(units[start] - units[piece.start]), int(units[end] - units[start])

    for mentions, signed in ((document.given, False), (document.found, True)):
        for mention in mentions:
            name, places = (
                _own(mention.meta).get("id") or next(fresh),
                starmap(location, annotations.fragments(mention)),
            )
            piece_at(mention.start).node["annotations"].append(_annotation(mention, name, signed, places))


def _annotation(mention: Mention, name: str, signed: bool, places: Iterable[tuple[int, int]]) -> Node:
    return {
        "id": name,
        "infons": _mention_infons(mention, signed),
        "text": _own(mention.meta).get("text", mention.text),
        "locations": [{"offset": offset, "length": length} for offset, length in places],
    }


def _mention_infons(mention: Mention, signed: bool) -> Node:
    meta = mention.meta or {}
    infons = {"type": annotations.to_ncbi_type(mention.type) if signed else mention.type}
    if mention.type == UNTYPED:
        infons.clear()
    infons |= _infons(meta, "fragments")
    said = (annotations.parse_identifier(str(meta[key]), "gene").ids for key in GENE_ID_INFONS if key in meta)
    if (identifier := annotations.identifier_of(mention)) and (mention.ids not in said or "identifier" in meta):
        infons["identifier"] = identifier
    if mention.symbol is not None:
        infons["symbol"] = mention.symbol
    infons |= {name: "true" if value is True else str(value) for name, value in mention.link_details().items()}
    if mention.score is not None:
        infons["score"] = str(mention.score)
    return infons | {"annotator": ANNOTATOR} if signed else infons
