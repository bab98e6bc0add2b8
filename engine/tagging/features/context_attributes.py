"""Columns that depend on a token's neighbours."""

from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, Indices
from genepipe.core.text.brackets import NESTING
from genepipe.core.text.tokenizer import Tokens
from genepipe.entities import variant
from genepipe.tagging.features import _context, paper_attributes
from genepipe.tagging.features.chunks import CHUNK_COLUMNS, Chunks

_SIDES, _PLACES = ["none", "left", "right", "both"], ["outside", "inside", "alone"]


class ContextAttribute(NamedTuple):
    facts: Callable[[list[str]], NDArray[Any]]  # what it needs to know of each word type, worked out once
    column: Callable[[Tokens, Indices, NDArray[Any]], Column]  # from the tokens, their types, and those facts


def of_batch(column: Callable[[Tokens], Column]) -> ContextAttribute:
    """An attribute that needs no facts about words."""
    return ContextAttribute(lambda words: np.empty((len(words), 0), np.uint8), lambda tokens, *_: column(tokens))


def _spacing(free: str) -> ContextAttribute:
    """Whether the token touches its left and right neighbours. The characters in `free` never count as touching."""
    loose = frozenset(free)
    return ContextAttribute(
        lambda words: np.array([word in loose for word in words], dtype=np.uint8),
        lambda tokens, types, facts: Column(
            _SIDES, _context.touching(tokens.texts, tokens.document_bounds, tokens.spans, types, facts)
        ),
    )


def _brackets() -> ContextAttribute:
    return ContextAttribute(
        lambda words: np.array([NESTING.get(word, 0) for word in words], dtype=np.int8),
        lambda tokens, types, facts: Column(
            _PLACES, _context.bracketed(tokens.spans, tokens.sentence_bounds, types, facts)
        ),
    )


def _variants() -> ContextAttribute:
    """The token's place in a stretch that fits the grammar of variants, and which form that has."""
    forms = {name: 1 + 4 * number for number, name in enumerate(variant.FORMS)}
    gap = ord(variant.NO_CLASS)
    values = ["_", *(f"{place}|{place}-{name}" for name in forms for place in "SBIE")]

    def column(tokens: Tokens, types: Indices, facts: NDArray[Any]) -> Column:
        classes, codes = facts.take(types), np.zeros(len(types), np.int32)
        places = _context.anchored_runs(classes, tokens.document_bounds, gap, *variant.ANCHORS)
        for match in variant.GRAMMAR.finditer(np.where(places < 0, gap, classes.take(places)).tobytes()):
            start, last, code = places[match.start()], places[match.end() - 1], forms[match.lastgroup or ""]
            codes[start:last] = code + 2
            codes[start], codes[last] = code + 1, code + 3 * (last > start)
        return Column(values, codes)

    return ContextAttribute(lambda words: np.frombuffer(variant.word_classes(words), np.uint8), column)


def _layout(joints: ContextAttribute, brackets: ContextAttribute) -> ContextAttribute:
    """Both in one column, which costs a network half as much."""
    values = [f"{side}|{place}" for side in _SIDES for place in _PLACES]

    def column(tokens: Tokens, types: Indices, facts: NDArray[Any]) -> Column:
        sides = joints.column(tokens, types, facts[:, 0].view(np.uint8)).codes
        sides *= len(_PLACES)
        sides += brackets.column(tokens, types, facts[:, 1]).codes
        return Column(values, sides)

    return ContextAttribute(
        lambda words: np.column_stack([joints.facts(words).view(np.int8), brackets.facts(words)]), column
    )


# The same for raw text as for a corpus whose tokenizer has set the punctuation free.
_JOINTS = _spacing("()[]{}.,;:?!%\"'`")
_latest_chunks: WeakKeyDictionary[Tokens, Chunks] = WeakKeyDictionary()  # a batch's chunk columns share these


def _of_chunks(column: Callable[[Chunks], Column]) -> ContextAttribute:
    def read(tokens: Tokens, types: Indices, facts: NDArray[Any]) -> Column:
        if tokens not in _latest_chunks:
            _latest_chunks[tokens] = Chunks(tokens, _JOINTS.column(tokens, types, facts).codes)
        return column(_latest_chunks[tokens])

    return ContextAttribute(_JOINTS.facts, read)


CONTEXT_ATTRIBUTES: dict[str, ContextAttribute] = {
    "spacing": _spacing(""),
    "joints": _JOINTS,
    "brackets": _brackets(),
    "layout": _layout(_JOINTS, _brackets()),
    "variant": _variants(),
    **{name: _of_chunks(column) for name, column in CHUNK_COLUMNS.items()},
    **{name: of_batch(column) for name, column in paper_attributes.POSITION_ATTRIBUTES.items()},
}
