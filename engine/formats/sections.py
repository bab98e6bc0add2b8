"""Building a document's text from its parts."""

from collections.abc import Iterable
from typing import Any

from genepipe.core import Document, Section

Part = tuple[str, str, dict[str, Any]]  # name, text, meta
_RUN_ON = ("title", "abstract")


def separator(before: str, after: str) -> str:
    """What stands between two sections: a space within title and abstract, as in PubTator, or else a line break."""
    return " " if before in _RUN_ON and after in _RUN_ON else "\n"


def assemble(id: str, parts: Iterable[Part], meta: dict[str, Any] | None = None) -> Document:
    """Empty parts are left out. An empty title before other text stays, since PubTator counts a separator after it."""
    pieces: list[str] = []
    sections: list[Section] = []
    size = 0
    for name, text, own in parts:
        if not text and (sections or name != "title"):
            continue
        if sections:
            pieces.append(separator(sections[-1].name, name))
            size += 1
        pieces.append(text)
        sections.append(Section(size, size + len(text), name, own))
        size += len(text)
    return Document(id, "".join(pieces), sections if size else [], meta=meta or {})
