"""`tsv`: a row for each mention, safe to open in a spreadsheet."""

from collections.abc import Sequence

from genepipe.core import Document
from genepipe.core.batch import Batch
from genepipe.formats import _tsv
from genepipe.formats.annotations import is_deletion
from genepipe.formats.writer import BaseWriter, flat

_ACTIVE_STARTS = ("=", "+", "-", "@", '"')


def cell(text: str) -> str:
    """Text that stays one cell, and that a spreadsheet takes for neither a formula nor an open quotation."""
    text = flat(text.replace("\r\n", "\n"))
    return f"'{text}" if text.lstrip().startswith(_ACTIVE_STARTS) else text


class Writer(BaseWriter):
    def header(self) -> bytes:
        return b"id\tstart\tend\ttext\ttype\tscore\tids\tsymbol\n"

    def render(self, documents: Sequence[Document]) -> bytes:
        batch = Batch.of(documents)
        deleted = ((number, d) for number, d in enumerate(batch.records) if d.meta and is_deletion(d))
        deletions = {number: f"{cell(document.id)}\t\t\t\tdeleted\t\t\t\n".encode() for number, document in deleted}
        return _tsv.rows(batch.mentions, [document.id for document in batch.records], deletions, cell)
