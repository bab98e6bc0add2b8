"""`tsv`: a row for each mention, safe to open in a spreadsheet."""

from typing import Any, ClassVar

from genepipe.formats import _tsv
from genepipe.formats.citation import as_text
from genepipe.formats.rows import Cells, TableWriter
from genepipe.formats.writer import flat

_ROWS_AT_ONCE = 50_000  # the kernel reserves several times the room that they take
ACTIVE_STARTS = ("=", "+", "-", "@", '"')


def cell(value: Any) -> str:
    """Text that stays one cell, and that a spreadsheet takes for neither a formula nor an open quotation."""
    text = flat((value if isinstance(value, str) else as_text(value)).replace("\r\n", "\n"))
    return f"'{text}" if text.lstrip().startswith(ACTIVE_STARTS) else text


class Writer(TableWriter):
    separator: ClassVar[str] = "\t"
    escape = staticmethod(cell)

    def header(self) -> bytes:
        return self.rows({name: [name] for name in self.kinds})

    def rows(self, cells: Cells) -> bytes:
        firsts = range(0, max(map(len, cells.values())), _ROWS_AT_ONCE)
        columns = [own if isinstance(own, list | memoryview) else list(own) for own in cells.values()]
        pieces = ([column[first : first + _ROWS_AT_ONCE] for column in columns] for first in firsts)
        return b"".join(_tsv.rows(piece, ord(self.separator), self.escape) for piece in pieces)
