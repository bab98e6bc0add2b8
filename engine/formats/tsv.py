"""`tsv`: a row for each mention, safe to open in a spreadsheet."""

from collections.abc import Sequence

from genepipe.core import Document
from genepipe.formats import _tsv
from genepipe.formats.annotations import is_deletion
from genepipe.formats.writer import BaseWriter, flat

_ACTIVE_STARTS = ("=", "+", "-", "@", '"')


def cell(text: str) -> str:
    """Text that stays one cell, and that a spreadsheet takes for neither a formula nor an open quotation."""
    text = flat(text.replace("\r\n", "\n"))
    return f"'{text}" if text.lstrip().startswith(_ACTIVE_STARTS) else text


class Writer(BaseWriter):
    cut_mark = b"# genepipe failed here; this output is incomplete\n"

    def header(self) -> bytes:
        return b"id\tstart\tend\ttext\ttype\tscore\tids\tsymbol\n"

    def render(self, documents: Sequence[Document]) -> bytes:
        rows = _tsv.Rows(cell)
        for document in documents:
            if document.meta and is_deletion(document):
                rows.add_text(f"{cell(document.id)}\t\t\t\tdeleted\t\t\t\n")
            rows.add_mentions(document.id, document.mentions)
        return rows.content()
