"""A document and what the filters add to it. Every offset counts code points in the untouched text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genepipe.core.columns import Column
from genepipe.errors import DataError

MAX_DOCUMENT_CHARS = 50_000_000

GIVEN = "given"  # the layer of annotations that came with the input
FOUND = "found"  # the layer that `merge` and `tag` write
UNSHOWN_GENES = "genes"  # kept beside it if variants are asked for without them, since a variant is given its gene

LINK_DETAILS = {"id_score": float, "taxon": int, "family": bool, "gene": str}

Indices = NDArray[np.int32]
Floats = NDArray[np.float32]
Spans = NDArray[np.int32]  # shape (n, 2): start, exclusive end


def as_spans(pairs: ArrayLike) -> Spans:
    return np.asarray(pairs, dtype=np.int32).reshape(-1, 2)


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    text: str
    type: str = "gene"
    score: float | None = None  # None for an annotation that came without a confidence
    ids: tuple[str, ...] = ()
    symbol: str | None = None
    meta: dict[str, Any] | None = None  # what a format needs to write the annotation back as it came
    id_score: float | None = None  # the probability that the ids are right
    taxon: int | None = None  # of a gene
    family: bool = False  # the id is of one member of a family or complex
    gene: str | None = None  # the id of a variant's gene

    def link_details(self) -> dict[str, Any]:
        """What linking found besides ids and a symbol."""
        if self.id_score is None and self.taxon is None and not self.family and self.gene is None:
            return {}
        return {
            name: value for name in LINK_DETAILS if (value := getattr(self, name)) is not None and value is not False
        }

    def take_link_details(self, fields: dict[str, Any]) -> None:
        """Move them out of `fields`. A value of another kind is another program's, and stays."""
        for name, kind in LINK_DETAILS.items():
            if type(fields.get(name)) is kind:
                setattr(self, name, fields.pop(name))


@dataclass(slots=True)
class Section:
    """A title, paragraph or table cell. No sentence crosses its edges."""

    start: int
    end: int
    name: str = ""
    meta: dict[str, Any] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return Section, (self.start, self.end, self.name, self.meta)


@dataclass(slots=True, eq=False)
class Candidates:
    """Every span that a layer's taggers think possible, overlapping ones too."""

    spans: Spans
    types: list[str]
    posteriors: NDArray[np.float32]  # shape (spans, taggers)


class Solution(NamedTuple):
    """One entry of a sentence's n-best list."""

    cost: float  # −log p(labels | sentence)
    spans: list[tuple[int, int, str]]


@dataclass(slots=True)
class Layer:
    mentions: list[Mention] = field(default_factory=list)
    candidates: Candidates | None = None
    nbest: list[list[Solution]] | None = None  # a list for each sentence, best first
    maker: str = ""  # tells a network and its options, so that `tag-bwd` need not run it again


@dataclass(slots=True)
class Parse:
    """A sentence's tree in Penn Treebank brackets, with the offsets of its leaves."""

    tree: str
    words: list[tuple[int, int]]
    fallback: bool = False


@dataclass(slots=True, eq=False)
class Document:
    id: str
    text: str
    sections: list[Section] = field(default_factory=list)
    sentences: Spans | None = None
    words: Spans | None = None  # the input's own tokens, if it came tokenized
    tokens: Spans | None = None
    columns: Mapping[str, Column] = field(default_factory=dict)  # a value for each token
    layers: MutableMapping[str, Layer] = field(default_factory=dict)  # oldest first
    trees: list[Parse] = field(default_factory=list)
    meta: dict[str, Any] = field(default_factory=dict)  # JSON values, passed on untouched

    def __post_init__(self) -> None:
        if len(self.text) > MAX_DOCUMENT_CHARS:
            raise DataError(
                f"document {self.id}: {len(self.text):,} characters is past the limit of {MAX_DOCUMENT_CHARS:,}; "
                "split it into smaller documents"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times as fast as a dataclass's own way, which is what a worker's batch would mostly cost."""
        is_cut = self.sentences is not None or self.words is not None or self.tokens is not None
        is_bare = not (is_cut or self.sections or self.meta or self.columns or self.layers or self.trees)
        return Document, (self.id, self.text) if is_bare else _DOCUMENT_FIELDS(self)

    @classmethod
    def from_words(cls, id: str, sentences: Sequence[Sequence[str]]) -> Document:
        """A document for tokenized input: words joined by spaces, a sentence a line."""
        sentences = [sentence for sentence in sentences if sentence]
        lengths = np.array([len(word) for sentence in sentences for word in sentence], dtype=np.int64)
        ends = np.cumsum(lengths + 1) - 1
        words = as_spans(np.column_stack([ends - lengths, ends]))
        sizes = np.array([len(sentence) for sentence in sentences], dtype=np.int64)
        after = np.cumsum(sizes)
        bounds = as_spans(np.column_stack([words[after - sizes, 0], words[after - 1, 1]]))
        return cls(id, "\n".join(map(" ".join, sentences)), sentences=bounds, words=words, tokens=words)

    @property
    def newest(self) -> str:
        """The newest layer's name; GIVEN if there is none."""
        return [GIVEN, *self.layers][-1]

    @property
    def mentions(self) -> list[Mention]:
        """The newest layer's mentions: the result so far."""
        return self.layers[self.newest].mentions if self.layers else []

    @property
    def given(self) -> list[Mention]:
        """The annotations that came with the input."""
        return self.layers[GIVEN].mentions if GIVEN in self.layers else []

    @property
    def found(self) -> list[Mention]:
        """The newest layer's mentions, unless they are the input's own."""
        return [] if self.newest == GIVEN else self.mentions

    def set_layer(self, name: str, layer: Layer) -> None:
        """Add or replace a layer, and make it the newest."""
        self.layers.pop(name, None)
        self.layers[name] = layer

    def mention(self, start: int, end: int, type: str = "gene", score: float | None = None) -> Mention:
        return Mention(start, end, self.text[start:end], type, score)

    def slices(self, spans: Spans) -> list[str]:
        text = self.text
        return [text[start:end] for start, end in spans.tolist()]

    def sentence_ranges(self, units: Spans) -> Iterable[tuple[int, int]]:
        """For each sentence, the range of `units` (tokens or words) that start in it."""
        if self.sentences is None:
            return [(0, len(units))]
        return [(first, after) for first, after in np.searchsorted(units[:, 0], self.sentences).tolist()]


_DOCUMENT_FIELDS = attrgetter(*Document.__slots__)
