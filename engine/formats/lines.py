"""`lines`: a line is one document, and its number is its id."""

from collections.abc import Iterator

from genepipe.formats.source import Source
from genepipe.records import Document


def read(source: Source) -> Iterator[Document]:
    for number, line in source.numbered_lines():
        yield Document(source.numbered_id(number), line)
