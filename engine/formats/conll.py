"""`conll`: genepipe's own lossless stream, or anybody's plain columns."""

from collections.abc import Iterator

from genepipe.formats import STREAM_MARKS, conll_plain, conll_stream
from genepipe.formats.conll_stream import Writer as Writer
from genepipe.formats.source import Source
from genepipe.records import Document


def read(source: Source) -> Iterator[Document]:
    own = source.peek().removeprefix(b"\xef\xbb\xbf").startswith(STREAM_MARKS["conll"])
    return conll_stream.read(source) if own else conll_plain.read(source)
