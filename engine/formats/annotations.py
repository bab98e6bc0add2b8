"""What the formats with stand-off annotations share: whose a mention is, where it lies, and NCBI's ids."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core import FOUND, GIVEN, Document, Layer, Mention
from genepipe.core.mentions import Concept
from genepipe.core.text.normalize import normalize
from genepipe.entities import ENTITY_TYPES, VARIANT, canonical
from genepipe.entities.gene import ID_PREFIX, NO_ID, has_gene_ids

ANNOTATOR = "genepipe"  # how a prediction is signed in a file that may hold other people's annotations too
DRIFT = 20  # how many characters an annotation may lie from its stated offsets
_RS = ENTITY_TYPES[VARIANT].id_prefix + "rs"
_VARIANT_FIELDS = re.compile(r"(?:HGVS:([^;]+);?)?(?:CorrespondingGene:(\d+);?)?(?:RS#:(\d+))?")
_BARE = re.compile(r"(\d+)(?:\(tax:\d+\))?", re.IGNORECASE)
_FROM_NCBI = {entity.pubtator: name for name, entity in ENTITY_TYPES.items()}


def is_tagged(document: Document) -> bool:
    """Whether `document.mentions` are predictions. There may be none."""
    return document.newest != GIVEN


def is_deletion(document: Document) -> bool:
    return document.meta.get("deleted") is True


def relations_of(document: Document) -> list[dict[str, Any]]:
    """The document's relations, in the shape that BioC JSON gives them."""
    held = document.meta.get("relations")
    return held if isinstance(held, list) and all(isinstance(r, dict) and "infons" in r for r in held) else []


def set_layers(document: Document, given: list[Mention] | None, found: list[Mention] | None) -> None:
    document.layers = {name: Layer(held) for name, held in ((GIVEN, given), (FOUND, found)) if held is not None}


def locate(text: str, start: int, end: int, quote: str) -> tuple[int, int]:
    """Where the annotation that quotes `quote` lies. Published corpora hold some that are a few characters off."""
    there = text[start:end] if 0 <= start <= end <= len(text) else None
    if there is not None and (quote.strip() in ("", there) or alike(there, quote)):
        return start, end
    low, high = max(start - DRIFT, 0), max(start + DRIFT + len(quote), 0)
    if quote and text.count(quote, low, high) == 1:
        start = text.index(quote, low, high)
        return start, start + len(quote)
    if there and (_letters(there) == _letters(quote) or _in_ascii(there, quote)):
        return start, end
    seen = "lie outside the text" if there is None else f"hold {there[:60]!r}"
    raise ValueError(f"an annotation quotes {quote[:60]!r}, but its offsets {seen}; mend it, or use --drop-annotations")


def alike(text: str, quote: str) -> bool:
    """Equal but for case and punctuation. Tools that write ASCII quote `α` by its first letter."""
    return text == quote or _masked(text) == _masked(quote)


def _masked(text: str) -> str:
    return re.sub(r"\W", " ", "".join(normalize(character)[0] for character in text).casefold())


def _in_ascii(text: str, quote: str) -> bool:
    """Whether `quote` has some stand-in, such as `?`, for each character that ASCII lacks."""
    kept = [a == b for a, b in zip(text, quote, strict=False) if a.isascii()]
    return len(text) == len(quote) and any(kept) and all(kept) and not text.isascii()


def byte_offsets(text: str) -> NDArray[np.intp]:
    """Where each character starts in UTF-8, and then the end."""
    return np.flatnonzero(np.frombuffer(text.encode() + b" ", np.uint8) & 0xC0 != 0x80)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", normalize(text).casefold())


def fragments(mention: Mention) -> list[tuple[int, int]]:
    """The pieces of a discontinuous annotation, or else the whole."""
    pieces = [(int(start), int(end)) for start, end in (mention.meta or {}).get("fragments", ())]
    whole = (mention.start, mention.end)
    return pieces if pieces and (min(pieces)[0], max(end for _, end in pieces)) == whole else [whole]


def spanning(document: Document, pieces: list[tuple[int, int]], kind: str) -> Mention:
    mention = document.mention(min(pieces)[0], max(end for _, end in pieces), kind)
    mention.meta = {"fragments": [list(piece) for piece in pieces]} if len(pieces) > 1 else {}
    return mention


def set_identifier(mention: Mention, identifier: str) -> None:
    """Take the ids from NCBI's notation. The notation is kept if it is not our own."""
    told = parse_identifier(identifier, mention.type)
    mention.ids, mention.symbol, mention.gene = told.ids, told.symbol or mention.symbol, told.gene or mention.gene
    if identifier != identifier_of(mention):
        mention.meta = {**(mention.meta or {}), "identifier": identifier}


def identifier_of(mention: Mention) -> str:
    came = (mention.meta or {}).get("identifier")
    if isinstance(came, str) and parse_identifier(came, mention.type).ids == mention.ids:
        return came
    return ncbi_spelling(Concept(mention.ids, mention.symbol, gene=mention.gene), mention.type)


def ncbi_spelling(concept: Concept, kind: str) -> str:
    """The ids of genes and species are bare numbers, and a variant's is a list of fields."""
    if canonical(kind) == VARIANT and all(id.startswith(_RS) for id in concept.ids):
        fields = [f"HGVS:{concept.symbol}"] if concept.symbol else []
        fields += [f"CorrespondingGene:{concept.gene.removeprefix(ID_PREFIX)}"] if concept.gene else []
        return ";".join([*fields, *(f"RS#:{id.removeprefix(_RS)}" for id in concept.ids)])
    return ";".join([id.removeprefix(_implied_prefix(kind)) for id in concept.ids])


def parse_identifier(identifier: str, kind: str) -> Concept:
    if canonical(kind) == VARIANT and (fields := _VARIANT_FIELDS.fullmatch(identifier)):
        symbol, gene, rs = fields.groups()
        return Concept((_RS + rs,) if rs else (), symbol, gene=gene and ID_PREFIX + gene)
    names = (name.strip() for name in ([identifier] if canonical(kind) == VARIANT else re.split("[,;|]", identifier)))
    prefix = _implied_prefix(kind)
    ids = (prefix + bare[1] if prefix and (bare := _BARE.fullmatch(name)) else name for name in names)
    return Concept(tuple(id for id in ids if id not in NO_ID))


def _implied_prefix(kind: str) -> str:
    return ID_PREFIX if has_gene_ids(kind) else ENTITY_TYPES["species"].id_prefix * (canonical(kind) == "species")


def to_ncbi_type(kind: str) -> str:
    return ENTITY_TYPES[kind].pubtator if kind in ENTITY_TYPES else kind


def from_ncbi_type(kind: str) -> str:
    return _FROM_NCBI.get(kind, kind)
