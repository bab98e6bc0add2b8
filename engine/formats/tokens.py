"""`tokens`: a sentence a line, split at spaces."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from genepipe.core import Document, as_spans
from genepipe.core.text.tokenizer import cut_tokens, has_tokens
from genepipe.formats.source import Source
from genepipe.formats.writer import BaseWriter, flat

_WORD = re.compile(r"\S+")


def read(source: Source) -> Iterator[Document]:
    for number, line in source.numbered_lines():
        words = as_spans([match.span() for match in _WORD.finditer(line)])
        sentences = as_spans([words[0, 0], words[-1, 1]] if len(words) else [])
        yield Document(source.numbered_id(number), line, sentences=sentences, words=words, tokens=words)


class Writer(BaseWriter):
    def prepare(self, documents: Sequence[Document]) -> bytes:
        tokens = cut_tokens(list(documents), has_tokens)
        words, bounds = tokens.words().cells(), tokens.sentence_bounds.tolist()
        return "".join(flat(" ".join(words[first:after])) + "\n" for first, after in pairwise(bounds)).encode()
