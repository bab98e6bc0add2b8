"""Columns that depend on a token's neighbours."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, Indices
from genepipe.core.text.tokenizer import Tokens
from genepipe.entities import variant
from genepipe.tagging.features import _context, paper_attributes
from genepipe.tagging.features.chunks import CHUNK_COLUMNS, Chunks

ContextAttribute = Callable[[Tokens], Column]

_SIDES, _PLACES = ["none", "left", "right", "both"], ["outside", "inside", "alone"]
_LAYOUTS = [f"{side}|{place}" for side in _SIDES for place in _PLACES]
# So that joints are the same for raw text as for a corpus whose tokenizer has set the punctuation free.
_LOOSE = b"()[]{}.,;:?!%\"'`"
_VARIANT_FORMS = {name: 1 + 4 * number for number, name in enumerate(variant.FORMS)}
_VARIANT_CELLS = ["_", *(f"{place}|{place}-{name}" for name in variant.FORMS for place in "SBIE")]
_latest_chunks: WeakKeyDictionary[Tokens, Chunks] = WeakKeyDictionary()  # a batch's chunk columns share these


def _layout(tokens: Tokens, free: bytes = _LOOSE) -> Indices:
    return _context.layout(tokens, tokens.word_types.facts(_context.marks), free)


def _sides(tokens: Tokens, free: bytes = _LOOSE) -> Column:
    """Whether the token touches its left and right neighbours. The characters in `free` never count as touching."""
    return Column(_SIDES, _layout(tokens, free) // np.int32(len(_PLACES)))


def _variant_classes(words: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer(variant.word_classes(words), np.uint8)


def _variants(tokens: Tokens) -> Column:
    """The token's place in a stretch that fits the grammar of variants, and which form that has."""
    classes, codes = tokens.word_types.facts(_variant_classes), np.zeros(len(tokens.types), np.int32)
    spelled, places = _context.anchored_runs(tokens, classes, ord(variant.NO_CLASS), *variant.ANCHORS)
    for match in variant.GRAMMAR.finditer(spelled):
        start, last = places.item(match.start()), places.item(match.end() - 1)
        code = _VARIANT_FORMS[match.lastgroup or ""]
        codes[start:last] = code + 2
        codes[start], codes[last] = code + 1, code + 3 * (last > start)
    return Column(_VARIANT_CELLS, codes)


def _of_chunks(column: Callable[[Chunks], Column]) -> ContextAttribute:
    def read(tokens: Tokens) -> Column:
        if tokens not in _latest_chunks:
            _latest_chunks[tokens] = Chunks(tokens, _sides(tokens).codes)
        return column(_latest_chunks[tokens])

    return read


CONTEXT_ATTRIBUTES: dict[str, ContextAttribute] = {
    "spacing": lambda tokens: _sides(tokens, b""),
    "joints": _sides,
    "brackets": lambda tokens: Column(_PLACES, (np.arange(len(_LAYOUTS), dtype=np.int32) % 3).take(_layout(tokens))),
    "layout": lambda tokens: Column(_LAYOUTS, _layout(tokens)),  # both in one, which costs a network half as much
    "variant": _variants,
    **{name: _of_chunks(column) for name, column in CHUNK_COLUMNS.items()},
    **paper_attributes.POSITION_ATTRIBUTES,
}
