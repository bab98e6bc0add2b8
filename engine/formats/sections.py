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
    size, before = 0, None
    for name, text, own in parts:
        if text or (before is None and name == "title"):
            if before is not None:
                pieces.append(separator(before, name) if name in _RUN_ON else "\n")
                size += 1
            pieces.append(text)
            sections.append(Section(size, size := size + len(text), before := name, own))
    return Document(id, "".join(pieces), sections if size else [], meta=meta or {})
