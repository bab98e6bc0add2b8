"""How much of one record a reader may hold, so that input without an end is refused before it fills the memory."""

from collections.abc import Callable
from typing import Any

from genepipe.core import MAX_DOCUMENT_CHARS, Document
from genepipe.errors import DataError

MAX_LINE_CHARS = MAX_DOCUMENT_CHARS + 1_000_000  # a whole text, and its id
MAX_LINES = 1_000_000  # of one sentence in CoNLL, or one row of a table
MAX_DEPTH = 200  # of XML and JSON
TOO_DEEP = f"lists and maps are nested past the limit of {MAX_DEPTH}; flatten them"
MAX_RECORD_CHARS = 1_000_000_000
ROOM_PER_CHAR = 200  # enough for a mention on every word, in the wordiest format
PART_CHARS = 20  # what a line or a tag counts besides its characters, for it takes memory however short it is


class Tally:
    """The size of the record that is being read. Its annotations and markup may grow with its text."""

    def __init__(self, error: Callable[[str, int | None], DataError]) -> None:
        self._error, self.size, self.room = error, 0, MAX_LINE_CHARS

    def allow(self, text_chars: int, line: int | None = None) -> None:
        """Say how much text the record has so far."""
        if text_chars > MAX_DOCUMENT_CHARS:
            raise self._error(f"a text is past the limit of {MAX_DOCUMENT_CHARS:,} characters; split it", line)
        self.room = max(self.room, min(MAX_LINE_CHARS + ROOM_PER_CHAR * text_chars, MAX_RECORD_CHARS))

    def add(self, chars: int, line: int | None = None) -> None:
        self.size += chars + PART_CHARS
        if self.size > self.room:
            cause = f"a record with its annotations and markup is past the limit of {self.room:,} characters"
            raise self._error(f"{cause}; split it, or check --from", line)


def check_nesting(value: Any) -> None:
    """Deeper values could not be sent to a worker. Of a document the metas count, which every format nests alike."""
    level = [value]
    if isinstance(value, Document):
        layers = value.layers.values() if type(value.layers) is dict else ()  # a stream's are checked when read
        metas = [mention.meta for layer in layers for mention in layer.mentions if mention.meta]
        level = [value.meta, *[section.meta for section in value.sections], *metas]
    for _ in range(MAX_DEPTH):
        held = (item.values() if isinstance(item, dict) else item for item in level if item)
        if not (level := [inner for items in held for inner in items if isinstance(inner, dict | list)]):
            return
    raise ValueError(TOO_DEEP)
