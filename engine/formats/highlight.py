"""`highlight`: the text with its mentions in colour, for a terminal."""

import os
import re
from collections.abc import Sequence

from genepipe.core import Document
from genepipe.entities import ENTITY_TYPES
from genepipe.entities.gene import GENE
from genepipe.formats.writer import BaseWriter

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NAMED = ENTITY_TYPES.keys() - {GENE}


def printable(text: str) -> str:
    """The user's text must not be able to drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


class Writer(BaseWriter):
    def render(self, documents: Sequence[Document]) -> bytes:
        on, off, faint = (
            ("[", "]", "{}") if os.environ.get("NO_COLOR") else ("\x1b[1;32m", "\x1b[0m", "\x1b[2m{}\x1b[0m")
        )
        pieces = []
        for document in documents:
            done = 0
            for mention in sorted(document.mentions, key=lambda m: (m.start, -m.end)):
                if mention.end > done:
                    start = max(mention.start, done)
                    pieces += [printable(document.text[done:start]), on, printable(document.text[start : mention.end])]
                    note = mention.symbol or (mention.type if mention.type in _NAMED else "")
                    pieces += [off, faint.format(f"‹{printable(note)}›") if note else ""]
                    done = mention.end
            pieces += [printable(document.text[done:]).rstrip("\n"), "\n"]
        return "".join(pieces).encode()
