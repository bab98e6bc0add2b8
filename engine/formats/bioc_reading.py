"""A BioC document, in the shape of BioC JSON, as a record.

Infons become `meta`. What only a BioC writer needs goes into `meta["bioc"]`.
"""

import json
from bisect import bisect_right
from itertools import pairwise
from typing import Any, NamedTuple

from genepipe.core import MAX_DOCUMENT_CHARS, Document, Mention, Section, as_spans
from genepipe.core.document import LINK_DETAILS
from genepipe.core.fields import MALFORMED
from genepipe.errors import DataError
from genepipe.formats import annotations
from genepipe.formats.annotations import ANNOTATOR, byte_offsets
from genepipe.formats.limits import check_nesting
from genepipe.formats.sections import separator
from genepipe.formats.source import Source

Node = dict[str, Any]  # a collection, document, passage, sentence or annotation

UNTYPED = "unknown"
GENE_ID_INFONS = ("NCBI Gene", "NCBI Gene identifier")  # where GNormPlus and NLM-Gene keep ids
_DOCUMENT_FIELDS = ("id", "infons", "passages", "annotations", "relations")
_MAX_GAP = 100_000


class Piece(NamedTuple):
    """A passage or sentence that holds text."""

    offset: int  # in the file
    start: int  # in the document's text
    text: str
    node: Node


def to_document(source: Source, node: Node, collection: Node, line: int | None) -> Document:
    try:
        check_nesting(document := _document(node, collection, source.options.annotations))
        return document
    except KeyError as error:
        raise source.error(f"document {node.get('id')}: the BioC field {error} is missing; add it", line) from None
    except (*MALFORMED, DataError) as error:
        raise source.error(f"document {node.get('id')}: {error}", line) from None


def _counts_bytes(node: Node) -> bool:
    """The specification counts bytes and most files count code points, so the file itself has to tell."""
    leaves = [leaf for passage in node["passages"] for leaf in _leaves(passage)]
    return not all(_text(leaf).isascii() for leaf in leaves) and _evidence(leaves, True) > _evidence(leaves, False)


def _leaves(passage: Node) -> list[Node]:
    return [passage] if passage.get("text") or not passage.get("sentences") else passage["sentences"]


def _text(node: Node) -> str:
    text = node.get("text") or ""
    if not isinstance(text, str):
        raise TypeError("a text is not a string")
    return text


def length(text: str, in_bytes: bool) -> int:
    return len(text.encode()) if in_bytes else len(text)


def _evidence(leaves: list[Node], in_bytes: bool) -> tuple[int, int]:
    """How many annotations quote their text exactly, and how many passages follow the last after one separator."""
    quoted = 0
    for leaf in leaves:
        units: Any = _text(leaf).encode() if in_bytes else _text(leaf)
        for annotation in leaf.get("annotations") or ():
            for place in (annotation.get("locations") or ())[:1]:
                at, quote = int(place["offset"]) - int(leaf["offset"]), _text(annotation)
                quoted += units[at : at + int(place["length"])] == (quote.encode() if in_bytes else quote)
    gaps = (int(b["offset"]) - int(a["offset"]) - length(_text(a), in_bytes) for a, b in pairwise(leaves))
    return quoted, sum(gap == 1 for gap in gaps)


def _document(node: Node, collection: Node, annotated: bool) -> Document:
    in_bytes = _counts_bytes(node)
    texts: list[str] = []
    pieces: list[Piece] = []
    sections: list[Section] = []
    size = file_end = 0
    for passage in node["passages"]:
        meta = _meta(passage)
        section = Section(size, size, str(meta.pop("type", "")), meta)
        first = len(pieces)
        for leaf in _leaves(passage):
            offset, text = int(leaf["offset"]), _text(leaf)
            gap = offset - file_end if 0 <= offset - file_end <= _MAX_GAP else 1
            filler = separator(sections[-1].name, section.name) if sections and len(pieces) == first else " "
            texts += [(" " * gap + filler)[1:], text]
            pieces.append(Piece(offset, size + gap, text, leaf))
            size, file_end = size + gap + len(text), offset + length(text, in_bytes)
            if size > MAX_DOCUMENT_CHARS:
                raise ValueError(f"its text is past the limit of {MAX_DOCUMENT_CHARS:,} characters; split it")
        section.start, section.end = pieces[first].start, size
        _describe(section, passage, pieces[first:], annotated)
        sections.append(section)
    if sections == [Section(0, size)]:
        sections = []
    document = Document(str(node["id"]), "".join(texts), sections, meta=_meta(node))
    if sections and all("sentences" in section.meta.get("bioc", ()) for section in sections):
        document.sentences = as_spans([(p.start, p.start + len(p.text)) for p in pieces if p.text.strip()])
    extra = {key: value for key, value in node.items() if key not in _DOCUMENT_FIELDS and key != "bioctype"}
    tagged = document.meta.pop("tagged_by", None) if document.meta.get("tagged_by") == ANNOTATOR else None
    if document.meta.get("deleted") == "true":
        document.meta["deleted"] = True
    # NCBI gives a full text its bare PMC number, which would pass for another paper's PMID.
    pmcid = node.get("pmcid") or (sections and sections[0].meta.get("article-id_pmc"))
    if document.id.isdecimal() and document.id == str(pmcid).removeprefix("PMC"):
        document.id = f"PMC{document.id}"
    _keep(document.meta, bytes=in_bytes, extra=extra)
    if collection.get("source") != ANNOTATOR:
        document.meta.setdefault("bioc", {})["collection"] = collection  # shared: a JSON file may fill it in later
    if annotated:
        if node.get("relations"):
            document.meta["relations"] = node["relations"]
        _annotate(document, node, pieces, in_bytes, bool(tagged))
    return document


def _meta(node: Node) -> dict[str, Any]:
    meta = dict(node.get("infons") or {})
    return {**json.loads(meta.pop(ANNOTATOR, "{}")), **meta}


def _keep(meta: dict[str, Any], **fields: Any) -> None:
    if kept := {key: value for key, value in fields.items() if value}:
        meta["bioc"] = {**meta.get("bioc", {}), **kept}


def _describe(section: Section, passage: Node, pieces: list[Piece], annotated: bool) -> None:
    def extras(node: Node) -> Node:
        unplaced = [item for item in node.get("annotations") or () if not item.get("locations")]
        return {"relations": node.get("relations") or [], "annotations": unplaced} if annotated else {}

    _keep(section.meta, shift=int(passage["offset"]) - section.start, **extras(passage))
    if pieces[0].node is not passage:
        sentences = [
            {"start": p.start, "end": p.start + len(p.text), "offset": p.offset, "infons": p.node.get("infons") or {}}
            | extras(p.node)
            for p in pieces
        ]
        _keep(section.meta, sentences=sentences)


def _annotate(document: Document, node: Node, pieces: list[Piece], in_bytes: bool, tagged: bool) -> None:
    ordered = sorted(pieces, key=lambda piece: piece.offset)
    own = {id(piece.node): piece for piece in pieces}
    in_text = byte_offsets(document.text) if in_bytes else None

    def size(piece: Piece) -> int:
        return len(piece.text) if in_text is None else in_text[piece.start + len(piece.text)] - in_text[piece.start]

    def position(offset: int, piece: Piece | None) -> int:
        if piece is None or not 0 <= offset - piece.offset <= size(piece):
            piece = ordered[max(bisect_right(ordered, offset, key=lambda piece: piece.offset) - 1, 0)]
        inside = offset - piece.offset
        if in_text is None or inside < 0:
            return piece.start + inside
        return int(in_text.searchsorted(int(in_text[piece.start]) + inside))

    given: list[Mention] = []
    found: list[Mention] = []
    holders = [held for passage in node["passages"] for held in (passage, *(passage.get("sentences") or ()))]
    for holder in (*holders, node):
        for item in holder.get("annotations") or ():
            if edges := [
                (int(at["offset"]), int(at["offset"]) + int(at["length"])) for at in item.get("locations") or ()
            ]:
                piece = own.get(id(holder))
                mention = _mention(document, item, [(position(a, piece), position(b, piece)) for a, b in edges])
                (found if _signed(item) else given).append(mention)
    _keep(document.meta, annotations=[item for item in node.get("annotations") or () if not item.get("locations")])
    annotations.set_layers(document, given or None, found if found or tagged else None)


def _signed(item: Node) -> bool:
    return (item.get("infons") or {}).get("annotator") == ANNOTATOR


def _mention(document: Document, item: Node, spans: list[tuple[int, int]]) -> Mention:
    meta, quote = _meta(item), _text(item)
    spans = [annotations.locate(document.text, *span, quote if len(spans) == 1 else "") for span in spans]
    mention = annotations.spanning(document, spans, str(meta.pop("type", UNTYPED)))
    if _signed(item):
        del meta["annotator"]
        mention.type = annotations.from_ncbi_type(mention.type)
        mention.score = float(meta.pop("score")) if "score" in meta else None
        mention.take_link_details({name: kind(meta.pop(name)) for name, kind in LINK_DETAILS.items() if name in meta})
    else:
        _keep(meta, id=item.get("id"), text=quote if quote != mention.text else None)
    if isinstance(meta.get("symbol"), str):
        mention.symbol = meta.pop("symbol")
    identifier = meta.pop("identifier") if isinstance(meta.get("identifier"), str) else None
    mention.meta = {**meta, **(mention.meta or {})}
    if identifier is not None:
        annotations.set_identifier(mention, identifier)
    elif key := next((key for key in GENE_ID_INFONS if isinstance(meta.get(key), str)), None):
        mention.ids = annotations.parse_identifier(meta[key], "gene").ids
    mention.meta = mention.meta or None
    return mention
