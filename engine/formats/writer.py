"""What every output format implements."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import Any, ClassVar, cast

from genepipe.core import Document
from genepipe.core.batch import Batch
from genepipe.core.fields import MALFORMED
from genepipe.core.mentions import MentionTable
from genepipe.errors import DataError
from genepipe.formats._characters import is_tame

CUT_MARK = b"# genepipe failed here; this output is incomplete\n"
Send = Callable[[bytes | bytearray | memoryview], object]  # is done with the bytes when it returns
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]")


def flat(text: str) -> str:
    """Text of the same length that stays on one line and in one column, and cannot drive a terminal."""
    return text if is_tame(text) else _CONTROL.sub(" ", text)


class BaseWriter:
    """Turns batches of documents into bytes: `header`, any number of `render`, and `footer` only on success."""

    # Follows the output of a failed run, except in genepipe's own streams, whose missing end shows it.
    cut_mark: ClassVar[bytes] = CUT_MARK

    def header(self) -> bytes:
        return b""

    def prepare(self, documents: Sequence[Document]) -> Any:
        """A batch's bytes, or as much of the work on them as a worker process can do."""
        raise NotImplementedError

    def finish(self, prepared: Any) -> bytes:
        """The part that depends on earlier batches."""
        return cast(bytes, prepared)

    def footer(self) -> bytes:
        return b""

    def render(self, documents: Sequence[Document]) -> bytes:
        return self.finish(self.prepare(documents))

    def write(self, documents: Sequence[Document], send: Send) -> None:
        send(self.render(documents))

    def dumps(self, documents: Sequence[Document]) -> bytes:
        return self.header() + self.render(documents) + self.footer()


class StreamWriter(BaseWriter):
    """A writer whose bytes are many times the text, and so are sent as they are made."""

    def prepare(self, documents: Sequence[Document]) -> bytes:
        self.write(documents, (out := BytesIO()).write)
        return out.getvalue()


class DocumentWriter(BaseWriter):
    """A writer that makes text of one document at a time."""

    def format(self, document: Document) -> str | bytes:
        raise NotImplementedError

    def format_predictions(self, batch: Batch, table: MentionTable) -> list[bytes] | None:
        """What `format` would give for each document, straight from the arrays. None leaves it to `format`."""
        return None

    def pieces(self, documents: Sequence[Document]) -> list[bytes]:
        if isinstance(documents, Batch) and (table := documents.predictions):
            with suppress(*MALFORMED):  # `format` tells which document it is
                if pieces := self.format_predictions(documents, table):
                    return pieces
        return [*map(self._checked, documents)]

    def _checked(self, document: Document) -> bytes:
        with writing(document):
            piece = self.format(document)
            return piece.encode() if isinstance(piece, str) else piece

    def prepare(self, documents: Sequence[Document]) -> Any:
        return b"".join(self.pieces(documents))


@contextmanager
def writing(document: Any) -> Iterator[None]:
    """`meta` comes from the user's files unchecked, and may hold something else under a name that a writer uses."""
    try:
        yield
    except MALFORMED as error:
        raise DataError(f"document {document.id}: its meta does not fit this format ({error!r}); mend it") from error
