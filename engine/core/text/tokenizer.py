"""Sentences and fine-grained tokens: a run of letters and digits, or any other single character."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, Document, Spans, as_spans
from genepipe.core.text import _sentences, _tokens
from genepipe.core.text._tokens import Vocabulary as Vocabulary

Indices = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class TokenBatch:
    """The tokens of several documents, end to end."""

    texts: list[str]
    spans: Spans  # offsets into the token's own document
    keys: NDArray[np.uint64]  # equal for equal words
    sentence_bounds: Indices  # each sentence's first token, then the number of tokens
    document_bounds: Indices  # each document's first token, then the number of tokens
    document_sentences: Indices  # each document's first sentence, then the number of sentences

    def __len__(self) -> int:
        return len(self.keys)

    def word_types(self, vocabulary: Vocabulary) -> tuple[Indices, list[str]]:
        """Each token's number in `vocabulary`, and the words that were new to it."""
        types, new = vocabulary.number(self.keys)
        return types, _tokens.words_at(self.texts, self.document_bounds, self.spans, new)

    def words(self) -> Column:
        codes, values = self.word_types(Vocabulary())
        return Column(values, codes)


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


def scan(documents: Sequence[Document]) -> TokenBatch:
    """Cut fine tokens from the text, whatever tokens the documents have. The documents are not changed."""
    return _scan(documents)[0]


def _scan(documents: Sequence[Document]) -> tuple[TokenBatch, Spans]:
    texts = [document.text for document in documents]
    edges: list[int] = []
    counts = [0]
    for document in documents:
        edges += _sentence_edges(document)
        counts.append(len(edges) // 2)
    sentences, document_sentences = as_spans(edges), np.array(counts, dtype=np.int32)
    spans, keys, bounds = _tokens.cut_ranges(texts, sentences, document_sentences, False)
    return TokenBatch(texts, spans, keys, bounds, bounds[document_sentences], document_sentences), sentences


def gather(documents: Sequence[Document]) -> TokenBatch:
    """The tokens that the documents already have. Any that have none are tokenized first."""
    tokenize([document for document in documents if document.tokens is None or document.sentences is None])
    texts = [document.text for document in documents]
    tokens = [document.tokens for document in documents if document.tokens is not None]
    sentences = [document.sentences for document in documents if document.sentences is not None]
    document_bounds, document_sentences = _bounds(tokens), _bounds(sentences)
    spans, keys, _ = _tokens.cut_ranges(texts, np.concatenate([as_spans([]), *tokens]), document_bounds, True)
    bounds = np.full(document_sentences[-1] + 1, len(keys), dtype=np.int32)
    for d, (own_tokens, own_sentences) in enumerate(zip(tokens, sentences, strict=True)):
        firsts = own_tokens[:, 0].searchsorted(own_sentences[:, 0])
        firsts[:1] = 0
        bounds[document_sentences[d] : document_sentences[d + 1]] = firsts + document_bounds[d]
    return TokenBatch(texts, spans, keys, bounds, document_bounds, document_sentences)


def _bounds(parts: Sequence[Spans]) -> Indices:
    return np.cumsum([0, *map(len, parts)], dtype=np.int32)


def tokenize(documents: Sequence[Document], keep_words: bool = False) -> None:
    """Give each document sentences and fine tokens. A piece of an earlier token inherits its column values.

    With `keep_words`, a document that came tokenized keeps its tokens.
    """
    if keep_words:
        documents = [d for d in documents if d.words is None or d.tokens is None or d.sentences is None]
    batch, sentences = _scan(documents)
    spans = batch.spans.copy()  # lets go of the scanner's spare capacity
    token_bounds, sentence_bounds = batch.document_bounds.tolist(), batch.document_sentences.tolist()
    for d, document in enumerate(documents):
        tokens = spans[token_bounds[d] : token_bounds[d + 1]]
        if document.columns and document.tokens is not None and not np.array_equal(tokens, document.tokens):
            parents = np.maximum(document.tokens[:, 0].searchsorted(tokens[:, 0], side="right") - 1, 0)
            document.columns = {name: Column(c.values, c.codes[parents]) for name, c in document.columns.items()}
        document.tokens = tokens
        document.sentences = sentences[sentence_bounds[d] : sentence_bounds[d + 1]]
