"""A record as a BioC document, in the shape of BioC JSON: the inverse of `bioc_reading`."""

import json
from bisect import bisect_right
from itertools import count
from typing import Any

from genepipe.core import Document, Mention, Section
from genepipe.formats import annotations, citation
from genepipe.formats.annotations import ANNOTATOR, byte_offsets
from genepipe.formats.bioc_reading import GENE_ID_INFONS, UNTYPED, Node, Piece
from genepipe.formats.grid import Cell
from genepipe.formats.writer import DocumentWriter

_OTHER_FORMATS = ("pubtator", "brat")
_TYPED = {*citation.FIELDS, *Cell._fields}  # our own numbers and lists; an infon is a string


class CollectionWriter(DocumentWriter):
    stateless = False  # the first document brings the collection's fields
    _begun = False

    def collection(self, document: Document | None) -> Node | None:
        """The collection's fields, on the first call only. Ours has no date, so equal input gives equal bytes."""
        if self._begun:
            return None
        self._begun = True
        came = _own(document.meta).get("collection", {}) if document else {}
        return {"source": ANNOTATOR, "date": "", "key": "", "infons": {}, **came}


def _own(meta: dict[str, Any] | None) -> Node:
    own = (meta or {}).get("bioc")
    return own if isinstance(own, dict) else {}


def _infons(meta: dict[str, Any], *written_elsewhere: str) -> Node:
    """What other formats need for their way back travels in one infon, as JSON."""
    infons = {key: value for key, value in meta.items() if key not in ("bioc", *written_elsewhere)}
    for key in _TYPED.intersection(infons):
        infons[key] = citation.as_text(infons[key])
    if carried := {key: infons.pop(key) for key in _OTHER_FORMATS if key in infons}:
        infons[ANNOTATOR] = json.dumps(carried, ensure_ascii=False)
    return infons


def from_document(document: Document) -> Node:
    own, relations = _own(document.meta), annotations.relations_of(document)
    infons = _infons(document.meta, *(["relations"] if relations else []))
    if annotations.is_deletion(document):
        infons["deleted"] = "true"
    if annotations.is_tagged(document) and document.given:
        infons["tagged_by"] = ANNOTATOR
    pieces: list[Piece] = []
    passages = [_passage(document.text, section, pieces) for section in _cover(document)]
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

    def location(start: int, end: int) -> Node:
        piece = piece_at(start)
        return {
            "offset": piece.offset + int(units[start] - units[piece.start]),
            "length": int(units[end] - units[start]),
        }

    for mentions, signed in ((document.given, False), (document.found, True)):
        for mention in mentions:
            own = _own(mention.meta)
            annotation = {
                "id": own.get("id") or next(fresh),
                "infons": _mention_infons(mention, signed),
                "text": own.get("text", mention.text),
                "locations": [location(*span) for span in annotations.fragments(mention)],
            }
            piece_at(mention.start).node["annotations"].append(annotation)


def _mention_infons(mention: Mention, signed: bool) -> Node:
    meta = mention.meta or {}
    infons = {"type": annotations.to_ncbi_type(mention.type) if signed else mention.type}
    if mention.type == UNTYPED:
        infons.clear()
    infons |= _infons(meta, "fragments")
    said = (annotations.parse_identifier(str(meta[key]), "gene") for key in GENE_ID_INFONS if key in meta)
    if (identifier := annotations.identifier_of(mention)) and (mention.ids not in said or "identifier" in meta):
        infons["identifier"] = identifier
    if mention.symbol is not None:
        infons["symbol"] = mention.symbol
    infons |= {name: "true" if value is True else str(value) for name, value in mention.link_details().items()}
    if mention.score is not None:
        infons["score"] = str(mention.score)
    return infons | {"annotator": ANNOTATOR} if signed else infons
