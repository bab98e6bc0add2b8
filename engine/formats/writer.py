"""What every output format implements."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from genepipe.core import Document
from genepipe.core.fields import MALFORMED
from genepipe.errors import DataError

CUT_MARK = b"# genepipe failed here; this output is incomplete\n"
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]")


def flat(text: str) -> str:
    """Text of the same length that stays on one line and in one column, and cannot drive a terminal."""
    return text if text.isprintable() else _CONTROL.sub(" ", text)


class BaseWriter:
    """Turns batches of documents into bytes: `header`, any number of `render`, and `footer` only on success."""

    # False if a batch's bytes depend on earlier batches. Otherwise worker processes render their own.
    stateless: ClassVar[bool] = True
    # Follows the output of a failed run, except in genepipe's own streams, whose missing end shows it.
    cut_mark: ClassVar[bytes] = CUT_MARK

    def header(self) -> bytes:
        return b""

    def render(self, documents: Sequence[Document]) -> bytes:
        raise NotImplementedError

    def prepare(self, documents: Sequence[Document]) -> Any:
        """The part of `render` that a worker process can do. `finish` does the rest, batch after batch."""
        return self.render(documents) if self.stateless else list(documents)

    def finish(self, prepared: Any) -> bytes:
        return prepared if isinstance(prepared, bytes) else self.render(prepared)

    def footer(self) -> bytes:
        return b""

    def dumps(self, documents: Sequence[Document]) -> bytes:
        return self.header() + self.render(documents) + self.footer()


class DocumentWriter(BaseWriter):
    """A writer that makes text of one document at a time."""

    def format(self, document: Document) -> str | bytes:
        raise NotImplementedError

    def render(self, documents: Sequence[Document]) -> bytes:
        pieces = []
        for document in documents:
            try:  # `writing` would cost a tenth of the time
                piece = self.format(document)
                pieces.append(piece.encode() if isinstance(piece, str) else piece)
            except MALFORMED:
                with writing(document):
                    raise
        return b"".join(pieces)


@contextmanager
def writing(document: Document) -> Iterator[None]:
    """`meta` comes from the user's files unchecked, and may hold something else under a name that a writer uses."""
    try:
        yield
    except MALFORMED as error:
        raise DataError(f"document {document.id}: its meta does not fit this format ({error!r}); mend it") from error
