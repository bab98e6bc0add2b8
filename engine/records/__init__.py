"""The one record type that runs through every filter."""

from genepipe.records.columns import Column
from genepipe.records.document import (
    FOUND,
    GIVEN,
    MAX_DOCUMENT_CHARS,
    Candidates,
    Document,
    Layer,
    Mention,
    Parse,
    Section,
    Solution,
    Spans,
    as_spans,
)

__all__ = [
    "FOUND",
    "GIVEN",
    "MAX_DOCUMENT_CHARS",
    "Candidates",
    "Column",
    "Document",
    "Layer",
    "Mention",
    "Parse",
    "Section",
    "Solution",
    "Spans",
    "as_spans",
]
