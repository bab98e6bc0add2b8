"""Checks on the fields of a record that came from outside."""

from typing import Any

from genepipe.core.document import Document
from genepipe.core.text import _tokens

UNITS = ("sentences", "words", "tokens")
# What is raised on a record that genepipe did not write.
MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError, RecursionError)


def check_units(document: Document) -> None:
    """Sentences, words and tokens each follow one another inside the text, and the last two lie in sentences."""
    _tokens.check(len(document.text), document.sentences, document.tokens)
    if document.words is not None:
        _tokens.check(len(document.text), document.sentences, document.words)


def checked_span(start: Any, end: Any, size: int) -> tuple[int, int]:
    if not (type(start) is type(end) is int and 0 <= start <= end <= size):
        raise ValueError(f"offsets {start!r}–{end!r} are not whole numbers inside the text")
    return start, end
