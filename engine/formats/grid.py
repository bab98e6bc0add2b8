"""Where the cells of an article's table lie. A cell without text is no section, so each section says its own place."""

from typing import Any, NamedTuple

MAX_SPAN, MAX_COLUMNS = 100, 1000


class Cell(NamedTuple):
    """These are keys of a section's `meta`. Tables, rows and columns count from 1."""

    table: int
    row: int
    column: int
    rowspan: int = 1
    colspan: int = 1
    header: bool = False

    @classmethod
    def of(cls, meta: dict[str, Any]) -> "Cell | None":
        if "column" not in meta:
            return None
        table, row, column = (_number(meta.get(name)) for name in ("table", "row", "column"))
        spans, header = (span(meta.get("rowspan")), span(meta.get("colspan"))), meta.get("header") in (True, "true")
        return cls(table, row, min(column, MAX_COLUMNS), *spans, header) if table and row and column else None


def _number(value: Any) -> int:
    return int(text) if (text := str(value).strip()).isdecimal() and len(text) < 10 else 0


def span(value: Any) -> int:
    return 1 if value is None or value == "1" else min(_number(value) or 1, MAX_SPAN)


class Grid:
    """Lays cells out as HTML does: each goes into the next column that no cell above reaches down into."""

    def __init__(self, table: int) -> None:
        self.table, self.row, self.column = table, 0, 1  # the next free place
        self._last_rows: dict[int, int] = {}

    def next_row(self) -> None:
        self.row += 1
        self._move(1)

    def add(self, rowspan: int = 1, colspan: int = 1, header: bool = False) -> dict[str, Any]:
        """The cell's meta: the fields of `Cell` that are not as usual."""
        cell: dict[str, Any] = {"table": self.table, "row": self.row or 1, "column": self.column}
        if rowspan > 1 or colspan > 1 or header:
            unusual = {"rowspan": rowspan > 1 and rowspan, "colspan": colspan > 1 and colspan, "header": header}
            cell |= {name: value for name, value in unusual.items() if value}
        if rowspan > 1 and self.column <= MAX_COLUMNS:
            self._last_rows |= dict.fromkeys(range(self.column, self.column + colspan), self.row + rowspan - 1)
        self.column += colspan
        if self._last_rows:
            self._move(self.column)
        return cell

    def _move(self, column: int) -> None:
        while self._last_rows.get(column, -1) >= self.row:
            column += 1
        self.column = column
