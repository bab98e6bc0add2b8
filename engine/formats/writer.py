"""What every output format implements."""

from collections.abc import Sequence
from typing import ClassVar

from genepipe.records import Document


class BaseWriter:
    """Turns batches of documents into bytes: `header`, any number of `render`, and `footer` only on success."""

    # False if a batch's bytes depend on earlier batches. Otherwise worker processes render their own.
    stateless: ClassVar[bool] = True

    def header(self) -> bytes:
        return b""

    def render(self, documents: Sequence[Document]) -> bytes:
        raise NotImplementedError

    def footer(self) -> bytes:
        return b""

    def dumps(self, documents: Sequence[Document]) -> bytes:
        return self.header() + self.render(documents) + self.footer()
