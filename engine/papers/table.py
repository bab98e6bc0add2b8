"""A table of results, and its Markdown."""

from collections.abc import Sequence
from typing import NamedTuple

Cell = str | int | float | None


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]  # floats get two decimals, and None is an empty cell

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *([_text(cell) for cell in row] for row in self.rows)]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _text(cell: Cell) -> str:
    return "" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell).replace("|", "\\|")
