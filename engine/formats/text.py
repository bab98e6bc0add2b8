"""`text`: a file is one document."""

from collections.abc import Iterator

from genepipe.core import Document
from genepipe.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    if text := source.text():
        yield Document(source.name, text)
