"""Columns about chunks: runs of tokens with no space or loose punctuation between them, such as `IL-2-dependent`."""

from collections.abc import Callable

import numpy as np

from genepipe.core import Column, Indices
from genepipe.core.text.normalize import normalize_all
from genepipe.core.text.stop_words import STOP_WORDS
from genepipe.core.text.tokenizer import Tokens
from genepipe.tagging.features.word_attributes import NONE, WORD_ATTRIBUTES

_PHRASE_ENDS = STOP_WORDS | frozenset(",.;:()")


class Chunks:
    def __init__(self, tokens: Tokens, sides: Indices) -> None:
        """`sides` has bit 0 set for a token that is joined to the one before it."""
        opens = sides & 1 == 0
        opens[tokens.sentence_bounds[:-1][np.diff(tokens.sentence_bounds) > 0]] = True
        firsts = opens.nonzero()[0]
        owners = tokens.document_bounds.searchsorted(firsts, side="right") - 1
        starts, ends = tokens.spans[firsts, 0], tokens.spans[np.append(firsts, len(sides))[1:] - 1, 1]
        places = zip(owners.tolist(), starts.tolist(), ends.tolist(), strict=True)
        written, self._codes = Column.of(tokens.texts[d][start:end] for d, start, end in places)
        self._words = normalize_all(written)
        self._lower = [word.lower() for word in self._words]
        self._sentences = tokens.sentence_bounds.searchsorted(firsts, side="right")
        self._of_token = np.cumsum(opens) - 1

    def nearby(self, offset: int) -> Column:
        """In lower case, the chunk at `offset` from the token's own."""
        places = np.arange(len(self._codes)) + offset
        inside = (places >= 0) & (places < len(places)) & (self._sentences.take(places, mode="clip") == self._sentences)
        return self._column(self._lower, np.where(inside, self._codes.take(places, mode="clip"), -1))

    def head(self) -> Column:
        """The last chunk before the next stop word or clause mark, which is often the phrase's head."""
        stops = np.array([word in _PHRASE_ENDS for word in self._lower], np.bool_)[self._codes]
        lasts = np.append(stops[1:] | (np.diff(self._sentences) != 0), True).nonzero()[0]
        heads = self._codes[lasts[lasts.searchsorted(np.arange(len(stops)))]]
        return self._column(self._lower, np.where(stops, -1, heads))

    def shape(self) -> Column:
        return self._column([*WORD_ATTRIBUTES["brief"](self._words)], self._codes)

    def suffix(self) -> Column:
        return self._column([word[-3:] for word in self._lower], self._codes)

    def _column(self, values: list[str], codes: Indices) -> Column:
        """A code of −1 is no value."""
        return Column([NONE, *values], (codes + np.int32(1))[self._of_token])


CHUNK_COLUMNS: dict[str, Callable[[Chunks], Column]] = {
    "chunk": lambda chunks: chunks.nearby(0),
    "chunk_before": lambda chunks: chunks.nearby(-1),
    "chunk_before2": lambda chunks: chunks.nearby(-2),
    "chunk_after": lambda chunks: chunks.nearby(1),
    "chunk_after2": lambda chunks: chunks.nearby(2),
    "chunk_head": Chunks.head,
    "chunk_shape": Chunks.shape,
    "chunk_suffix": Chunks.suffix,
}
