"""Reading the text that a recipe names, and finding the documents that repeat some of it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from genepipe import formats
from genepipe.core import Document
from genepipe.core.text.tokenizer import sentence_spans
from genepipe.formats import ReadOptions
from genepipe.pipeline.recipe import Text

_WORD = re.compile(r"[a-z]+|[0-9]+")
_LEAST_WORDS, _MOST_WORDS = 6, 12


def read_text(texts: Iterable[Text], default: str = "lines") -> Iterator[Document]:
    for text in texts:
        options = ReadOptions(
            text.encoding,
            len(text.files) > 1,
            id_column=text.id_column,
            text_columns=text.text_columns,
            trust_offsets=text.trust_offsets,
        )
        for path in text.files:
            yield from formats.read(path, text.format, options, default)


def overlapping(documents: Iterable[Document], others: Iterable[Document]) -> NDArray[np.bool_]:
    """Which documents hold the first twelve words of a sentence of `others`, or all of one that has six or more."""
    openings: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for other in others:
        for start, end in sentence_spans(other).tolist():
            words = _WORD.findall(other.text[start:end].lower())
            openings[tuple(words[:_LEAST_WORDS])].append(words[:_MOST_WORDS])

    def overlaps(document: Document) -> bool:
        words = _WORD.findall(document.text.lower())
        runs = enumerate(zip(*(words[skip:] for skip in range(_LEAST_WORDS)), strict=False))
        return any(words[at : at + len(own)] == own for at, run in runs for own in openings.get(run, ()))

    return np.array(list(map(overlaps, documents)), np.bool_)
