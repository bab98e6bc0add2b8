"""Names from the tab-separated tables of a vocabulary."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from genepipe.errors import DataError
from genepipe.formats.source import open_source


def read_table_names(path: Path, columns: Sequence[str], where: Mapping[str, str]) -> Iterator[str]:
    """The names in `columns`, which | separates, of the rows whose cells match the patterns of `where`."""
    with open_source(path) as source:
        rows = ([cell.strip(' "') for cell in line.split("\t")] for _, line in source.numbered_lines())
        header = [heading.lower() for heading in next(rows, [])]
        if missing := [column for column in (*columns, *where) if column.lower() not in header]:
            raise DataError(f"{path}: no tab-separated column {missing[0]}; the first line has: {', '.join(header)}")
        conditions = [(column.lower(), re.compile(pattern).fullmatch) for column, pattern in where.items()]
        for row in (dict(zip(header, cells, strict=False)) for cells in rows):
            if all(matches(row.get(column, "")) for column, matches in conditions):
                yield from (name for column in columns for name in row.get(column.lower(), "").split("|") if name)
