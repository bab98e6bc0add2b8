"""`text`: a file is one document."""

from collections.abc import Iterator

from genepipe.formats.source import Source
from genepipe.records import Document


def read(source: Source) -> Iterator[Document]:
    if text := source.text():
        yield Document(source.name, text)
