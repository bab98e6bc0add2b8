"""Columns that depend on a token's neighbours."""

from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, Indices
from genepipe.core.text.brackets import NESTING
from genepipe.core.text.tokenizer import Tokens
from genepipe.tagging.features import _context, paper_attributes
from genepipe.tagging.features.chunks import CHUNK_COLUMNS, Chunks


class ContextAttribute(NamedTuple):
    facts: Callable[[list[str]], NDArray[Any]]  # what it needs to know of each word type, worked out once
    column: Callable[[Tokens, Indices, NDArray[Any]], Column]  # from the tokens, their types, and those facts


def of_batch(column: Callable[[Tokens], Column]) -> ContextAttribute:
    """An attribute that needs no facts about words."""
    return ContextAttribute(lambda words: np.empty((len(words), 0), np.uint8), lambda tokens, *_: column(tokens))


def _spacing(free: str) -> ContextAttribute:
    """Whether the token touches its left and right neighbours. The characters in `free` never count as touching."""
    sides, loose = ["none", "left", "right", "both"], frozenset(free)
    return ContextAttribute(
        lambda words: np.array([word in loose for word in words], dtype=np.uint8),
        lambda tokens, types, facts: Column(
            sides, _context.touching(tokens.texts, tokens.document_bounds, tokens.spans, types, facts)
        ),
    )


def _brackets() -> ContextAttribute:
    places = ["outside", "inside", "alone"]
    return ContextAttribute(
        lambda words: np.array([NESTING.get(word, 0) for word in words], dtype=np.int8),
        lambda tokens, types, facts: Column(
            places, _context.bracketed(tokens.spans, tokens.sentence_bounds, types, facts)
        ),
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
    **{name: _of_chunks(column) for name, column in CHUNK_COLUMNS.items()},
    **{name: of_batch(column) for name, column in paper_attributes.POSITION_ATTRIBUTES.items()},
}
