"""`highlight`: the text with its mentions in colour, for a terminal."""

import os
import re

from genepipe.core import Document
from genepipe.entities import ENTITY_TYPES
from genepipe.entities.gene import GENE
from genepipe.formats.writer import DocumentWriter

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NAMED = ENTITY_TYPES.keys() - {GENE}


def printable(text: str) -> str:
    """The user's text must not be able to drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


class Writer(DocumentWriter):
    def __init__(self) -> None:
        self._marks = ("[", "]", "{}") if os.environ.get("NO_COLOR") else ("\x1b[1;32m", "\x1b[0m", "\x1b[2m{}\x1b[0m")

    def format(self, document: Document) -> str:
        (on, off, faint), pieces, done = self._marks, [], 0
        for mention in sorted(document.mentions, key=lambda m: (m.start, -m.end)):
            if mention.end > done:
                start = max(mention.start, done)
                pieces += [printable(document.text[done:start]), on, printable(document.text[start : mention.end])]
                note = mention.symbol or (mention.type if mention.type in _NAMED else "")
                pieces += [off, faint.format(f"‹{printable(note)}›") if note else ""]
                done = mention.end
        return "".join(pieces) + printable(document.text[done:]).rstrip("\n") + "\n"
