"""Sentences and fine-grained tokens: a run of letters and digits, or any other single character."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, Document, Indices, Spans, as_spans
from genepipe.core._hashing import Numbering
from genepipe.core.text import _sentences, _tokens
from genepipe.errors import DataError


@dataclass(frozen=True, eq=False)
class Tokens:
    """The tokens of several documents, end to end."""

    texts: list[str]
    spans: Spans  # offsets into the token's own document, as those of `sentences` are
    types: Indices  # equal for equal words, and numbered in order of first sight
    type_keys: NDArray[np.uint64]  # each word type's hash
    type_firsts: Indices  # each word type's first token
    sentences: Spans
    sentence_bounds: Indices  # each sentence's first token, then the number of tokens
    document_bounds: Indices  # each document's first token, then the number of tokens
    document_sentences: Indices  # each document's first sentence, then the number of sentences
    were_cut: list[bool]  # for each document; False if it kept its own tokens

    def __len__(self) -> int:
        return len(self.types)

    def spellings(self, types: Indices | slice = slice(None)) -> list[str]:
        """Of some word types, which are in order."""
        return _tokens.words_at(self.texts, self.document_bounds, self.spans, self.type_firsts[types])

    def words(self) -> Column:
        return Column(self.spellings(), self.types)


def has_tokens(document: Document) -> bool:
    return document.tokens is not None and document.sentences is not None


def has_words(document: Document) -> bool:
    """Whether the input itself came tokenized."""
    return document.words is not None and has_tokens(document)


def cut_tokens(documents: Sequence[Document], keeps: Callable[[Document], bool] | None = None) -> Tokens:
    """Fine tokens, but for the documents that `keeps` lets keep their own. The documents are not changed."""
    texts = [document.text for document in documents]
    given = [document.tokens if keeps and keeps(document) else None for document in documents]
    edges: list[int] = []
    counts = [0]
    for document in documents:
        edges += _sentence_edges(document)
        counts.append(len(edges) // 2)
    sentences, firsts = as_spans(edges), np.array(counts, dtype=np.int32)
    try:
        spans, keys, bounds = _tokens.cut_sentences(texts, sentences, firsts, given)
    except ValueError as error:
        raise DataError(f"a document's own sentences or tokens are wrong: {error}") from None
    types, new = Numbering(min(len(keys) // 2, 8192)).number(keys)
    were_cut = [own is None for own in given]
    return Tokens(texts, spans, types, keys[new], new, sentences, bounds, bounds[firsts], firsts, were_cut)


def sentence_spans(document: Document) -> Spans:
    """The document's own sentences if it has them, or else those found in its text."""
    return as_spans(_sentence_edges(document))


def _sentence_edges(document: Document) -> list[int]:
    if document.sentences is not None:
        given: list[int] = document.sentences.ravel().tolist()
        return given
    text = document.text
    edges: list[int] = []
    if not document.sections:
        _sentences.split(text, 0, len(text), edges)
        return edges
    cuts = {0, len(text), *(edge for section in document.sections for edge in (section.start, section.end))}
    for start, end in pairwise(sorted(cuts)):
        _sentences.split(text, start, end, edges)
    return edges
