"""Sentences and fine-grained tokens: a run of letters and digits, or any other single character."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from genepipe.core import Column, Document, Indices, Spans, as_spans
from genepipe.core.columns import compact
from genepipe.core.text import _sentences, _tokens
from genepipe.core.text.word_types import WordTypes
from genepipe.errors import DataError


@dataclass(eq=False)
class Tokens:
    """The tokens of several documents, end to end."""

    texts: list[str]
    word_types: WordTypes
    were_cut: list[bool]  # for each document; False if it kept its own tokens
    sentences: Spans
    document_sentences: Indices  # each document's first sentence, then the number of sentences
    spans: Spans  # offsets into the token's own document, as those of `sentences` are
    types: Indices  # numbers in `word_types`
    sentence_bounds: Indices  # each sentence's first token, then the number of tokens

    def __post_init__(self) -> None:
        self.document_bounds: Indices = self.sentence_bounds.take(self.document_sentences)  # the same for documents

    def __len__(self) -> int:
        return len(self.types)

    def words(self) -> Column:
        return compact(Column(self.word_types.words(), self.types))


def has_tokens(document: Document) -> bool:
    return document.tokens is not None and document.sentences is not None


def has_words(document: Document) -> bool:
    """Whether the input itself came tokenized."""
    return document.words is not None and has_tokens(document)


def cut_tokens(
    documents: Sequence[Document], keeps: Callable[[Document], bool] | None = None, word_types: WordTypes | None = None
) -> Tokens:
    """Fine tokens, but for the documents that `keeps` lets keep their own. The documents are not changed."""
    texts, given, edges, counts = [], [], bytearray(), [0]
    for document in documents:
        texts.append(document.text)
        given.append(document.tokens if keeps and keeps(document) else None)
        _add_sentences(document, edges)
        counts.append(len(edges) // 8)
    word_types, sentences, firsts = word_types or WordTypes(), _spans(edges), np.array(counts, np.int32)
    try:
        cut = _tokens.cut_sentences(word_types, texts, sentences, firsts, given)
    except ValueError as error:
        raise DataError(f"a document's own sentences or tokens are wrong: {error}") from None
    return Tokens(texts, word_types, [own is None for own in given], sentences, firsts, *cut)


def sentence_spans(document: Document) -> Spans:
    """The document's own sentences if it has them, or else those found in its text."""
    _add_sentences(document, edges := bytearray())
    return _spans(edges)


def _spans(edges: bytearray) -> Spans:
    return np.ndarray((len(edges) // 8, 2), np.int32, edges)


def _add_sentences(document: Document, edges: bytearray) -> None:
    if document.sentences is None:
        _sentences.split(document.text, [*document.sections], edges)
    else:
        edges += as_spans(document.sentences).tobytes()
