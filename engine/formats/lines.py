"""`lines`: a line is one document, and its number is its id."""

from collections.abc import Iterator

from genepipe.core import Document
from genepipe.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    name = source.numbered_id if source.options.qualify_ids else str
    for number, line in enumerate(source.lines(), 1):
        yield Document(name(number), line.rstrip("\r\n"))
