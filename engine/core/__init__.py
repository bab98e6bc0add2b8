"""What every other part stands on: documents, batches, text, trees, hashing, model files and workers."""

from genepipe.core.columns import Column
from genepipe.core.document import (
    FOUND,
    GIVEN,
    MAX_DOCUMENT_CHARS,
    Candidates,
    Document,
    Floats,
    Indices,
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
    "Floats",
    "Indices",
    "Layer",
    "Mention",
    "Parse",
    "Section",
    "Solution",
    "Spans",
    "as_spans",
]
