"""`conll`: genepipe's own lossless stream, or anybody's plain columns."""

from collections.abc import Iterator

from genepipe.core import Document
from genepipe.core.batch import Batch
from genepipe.formats import conll_plain, conll_stream
from genepipe.formats.conll_stream import Writer as Writer
from genepipe.formats.detection import stream_format
from genepipe.formats.source import Source


def read(source: Source) -> Iterator[Document | Batch]:
    return conll_stream.read(source) if stream_format(source) == "conll" else conll_plain.read(source)
