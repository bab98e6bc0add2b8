"""Names from the tab-separated tables of a vocabulary."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from genepipe.errors import DataError
from genepipe.formats.source import open_source


def read_table_names(path: Path, columns: Sequence[str], where: Mapping[str, str]) -> Iterator[str]:
    """The names in `columns`, which | separates, of the rows whose cells match the patterns of `where`."""
    conditions = [(column, re.compile(pattern).fullmatch) for column, pattern in where.items()]
    with open_source(path) as source:
        lines = (line for _, line in source.numbered_lines())
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        if missing := {*columns, *where} - set(rows.fieldnames or ()):
            raise DataError(f"{path}: there is no column {min(missing)}; it has: {', '.join(rows.fieldnames or ())}")
        for row in rows:
            if all(matches(row[column]) for column, matches in conditions):
                yield from (name for column in columns for name in row[column].split("|") if name)
