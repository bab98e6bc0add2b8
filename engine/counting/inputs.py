"""Tagged documents, or tables of mentions, as Arrow tables of one shape. Each holds whole documents."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute, parquet

from genepipe import formats
from genepipe.core.batching import batches
from genepipe.formats import Source, citation, tsv
from genepipe.formats.annotations import is_deletion
from genepipe.formats.detection import PARQUET_MARK, appearance
from genepipe.formats.limits import MAX_LINE_CHARS
from genepipe.formats.parquet import schema_of, table_of
from genepipe.formats.rows import DELETED, KINDS, Rows, kinds_of

NEEDED = ("id", "type", "text", "ids", "symbol")
_CHUNK_ROWS = 1 << 15
_BY_PMID = ("pubtator", "bioc-xml", "bioc-json")  # NCBI's formats, in which a document's number is its PMID

Table = Any
# `first` marks a document's first row. A document without mentions has one row, which has no text.
FIRST = "first"


def tables(source: Source, format: str | None, optional: Sequence[str]) -> Iterator[Table]:
    """With the NEEDED columns, FIRST, and those of `optional` that the input has."""
    names = [*NEEDED, *optional]
    if source.peek().startswith(PARQUET_MARK) or formats.format_of_name(source.name) == "parquet":
        return _documents_in(source, _of_parquet(source, [*names, "start"]))
    if format in (None, "tsv", "csv") and (separator := _separator(source)):
        return _documents_in(source, _of_text(source, separator, [*names, "start"]))
    seen = appearance(source) or ""  # of standard input, which has no name to tell
    return _of_documents(
        source, format or formats.format_of(source, seen if seen in formats.READABLE else "text"), names
    )


def _of_documents(source: Source, format: str, names: list[str]) -> Iterator[Table]:
    schema, tagged = schema_of(kinds_of(names)), format in formats.MAY_OMIT_MENTIONS
    for batch in batches(formats.reader(format)(source)) if source.peek() or format == "brat" else ():
        tagged = tagged or any(document.layers for document in batch)
        if not tagged and not all(map(is_deletion, batch)):
            remedy = "use genepipe tag | genepipe count" + ", or start it with its header" * (format in formats.TABLES)
            raise source.error(f"read as {format}, it has no mentions to count; {remedy}")
        rows = Rows(batch, range(len(batch)))
        cells = {name: rows.column(name) for name in names}
        if "pmid" in cells and format in _BY_PMID:
            cells["pmid"] = [pmid or id for pmid, id in zip(cells["pmid"], cells["id"], strict=True)]
        yield table_of(cells, schema).append_column(FIRST, pa.array(np.diff(rows.owners, prepend=-1) > 0))


def _separator(source: Source) -> str | None:
    """Of a table of mentions. One of documents may have a column `type` too, but no `ids` or `start`."""
    line = source.peek().decode(source.options.encoding, "replace").lstrip().partition("\n")[0][:2000]
    for separator in "\t,;":
        names = {cell.strip('" \r').lower() for cell in line.split(separator)}
        if names & {"ids", "symbol", "start"} and len(names & KINDS.keys()) > 1:
            return separator
    return None


def _places(source: Source, header: list[str], wanted: list[str]) -> dict[str, int]:
    if missing := [name for name in NEEDED if name not in header]:
        raise source.error(f"the table has no column {missing[0]}; count needs --columns {','.join(NEEDED)}")
    return {name: header.index(name) for name in wanted if name in header}


def _of_parquet(source: Source, wanted: list[str]) -> Iterator[Table]:
    if not source.stream.seekable():
        raise source.error("Parquet is read from its end, so not from a pipe or a compressed file; save it to a file")
    try:
        file = parquet.ParquetFile(source.stream, buffer_size=1 << 20, pre_buffer=False)
        names = list(_places(source, file.schema_arrow.names, wanted))
        for batch in file.iter_batches(_CHUNK_ROWS, columns=names, use_threads=False):
            yield pa.table(batch).select(names).cast(schema_of(kinds_of(names)))
    except (pa.ArrowException, OSError) as error:
        raise source.error(f"cut, damaged or not a table of mentions ({error}); write it again") from None


def _of_text(source: Source, separator: str, wanted: list[str]) -> Iterator[Table]:
    csv.field_size_limit(MAX_LINE_CHARS)
    lines = (line for _, line in source.numbered_lines())
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)

    def rows(header: list[str]) -> Iterator[list[str]]:
        for row in filter(any, reader):
            if len(row) != len(header):
                raise csv.Error(f"{len(row)} cells, where the header has {len(header)}")
            if row != header:  # of the next of several joined tables
                yield row

    try:
        header = next(filter(any, reader))
        places, body = _places(source, [name.strip().lower() for name in header], wanted), rows(header)
        while chunk := list(islice(body, _CHUNK_ROWS)):
            cells = {name: _parsed(name, [row[at] for row in chunk]) for name, at in places.items()}
            yield table_of(cells, schema_of(kinds_of(list(cells))))
    except (csv.Error, ValueError, OverflowError) as error:
        raise source.error(f"the table is cut or malformed ({error}); write it again", reader.line_num) from None


def _parsed(name: str, cells: list[str]) -> list[Any]:
    """Each distinct cell is read once."""
    return [*map({cell: _value(name, cell) for cell in set(cells) - {""}}.get, cells)]


def _value(name: str, cell: str) -> Any:
    if name == "ids":
        return cell.split(",")
    if KINDS[name] is str:
        return cell[1:] if cell[0] == "'" and cell[1:].lstrip().startswith(tsv.ACTIVE_STARTS) else cell
    return int(float(cell)) if name == "start" else citation.FIELDS[name](cell.lower())


def _documents_in(source: Source, chunks: Iterable[Table]) -> Iterator[Table]:
    """A table does not say where a document begins: at another id, or where the offsets start again."""
    held: list[Table] = []
    for chunk in chain(chunks, [None]):
        if not (parts := held if chunk is None else [*held, chunk]):
            return
        table = pa.concat_tables(parts)
        before, after = table[:-1], table[1:]
        new = [compute.not_equal(before["id"], after["id"])]
        new += [compute.equal(side["type"], DELETED) for side in (before, after)]
        if "start" in table.column_names:
            again = compute.and_(*(compute.equal(before[name], after[name]) for name in ("start", "type")))
            new += [compute.greater(before["start"], after["start"]), again]
        first = np.append(True, np.any([own.fill_null(False).to_numpy() for own in new], axis=0))[: len(table)]
        end = len(table) if chunk is None else int(first.nonzero()[0].max(initial=0))
        held = [table[end:]]
        if end:
            yield table[:end].append_column(FIRST, pa.array(first[:end]))
