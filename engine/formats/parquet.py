"""`parquet`: a row for each mention, with typed columns and the text untouched."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from genepipe.core import Document
from genepipe.errors import DataError
from genepipe.formats.rows import Cells, TableWriter

GROUP_ROWS = 1 << 17
_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_(), list: pa.list_(pa.string())}


def schema_of(kinds: Mapping[str, type]) -> Any:
    return pa.schema({name: _TYPES[kind] for name, kind in kinds.items()})


def table_of(cells: Cells, schema: Any) -> Any:
    try:
        return pa.table([pa.array(cells[own.name], own.type, from_pandas=True) for own in schema], schema=schema)
    except OverflowError:
        raise DataError("a mention's taxon is past the limit of 64 bits; mend it") from None


class Writer(TableWriter):
    def __init__(self, kinds: Mapping[str, type] | None = None) -> None:
        super().__init__(kinds)
        self._schema, self._out = schema_of(self.kinds), BytesIO()
        self._file = parquet.ParquetWriter(self._out, self._schema, compression="zstd")
        self._held = self._schema.empty_table()

    def header(self) -> bytes:
        return self._written()

    def prepare(self, documents: Sequence[Document]) -> Any:
        return table_of(self.cells(documents), self._schema)

    def finish(self, prepared: Any) -> bytes:
        """Groups of a fixed size, so that the bytes do not depend on how the input arrived."""
        self._held = pa.concat_tables([self._held, prepared])
        while len(self._held) >= GROUP_ROWS:
            self._write_group()
        return self._written()

    def rows(self, cells: Cells) -> bytes:
        return self.finish(table_of(cells, self._schema))

    def footer(self) -> bytes:
        if len(self._held):
            self._write_group()
        self._file.close()
        return self._written()

    def _write_group(self) -> None:
        self._file.write_table(self._held[:GROUP_ROWS].combine_chunks())
        self._held = self._held[GROUP_ROWS:]

    def _written(self) -> bytes:
        """Arrow counts its place in the file by itself, so the buffer may be emptied."""
        data = self._out.getvalue()
        self._out.seek(0)
        self._out.truncate()
        return data
