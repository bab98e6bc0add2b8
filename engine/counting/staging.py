"""The inputs as temporary Parquet files, which DuckDB can read again and again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from genepipe.core.workers import in_order
from genepipe.counting.inputs import FIRST, NEEDED, Table, tables
from genepipe.formats import Source
from genepipe.formats.page import kind_of
from genepipe.formats.parquet import GROUP_ROWS, schema_of
from genepipe.formats.rows import kinds_of

_PUBLICATION = ("year", "pmid", "doi", "retracted")
_PARTS_PER_JOB = 4
_PART_BITS = 40
# Documents are numbered in the order of the input. `unit` tells the sentences of one document apart.
SCHEMA = pa.schema(
    [
        *schema_of(kinds_of([*NEEDED, *_PUBLICATION, "sentence"])),
        *pa.schema({FIRST: pa.bool_(), "document": pa.int64(), "unit": pa.int32(), "distinct": pa.bool_()}),
    ]
)


class Input(NamedTuple):
    open: Callable[[], AbstractContextManager[Source]]
    distinct: bool = False  # its documents are new ones, whatever their ids


class Part(NamedTuple):
    path: Path
    has_sentences: bool


@dataclass(frozen=True)
class Staging:
    folder: Path
    format: str | None = None
    sentences: bool = False  # tell them apart
    quotes: bool = False  # also keep their text, and where it was published

    def run(self, inputs: Sequence[Input], jobs: int, advance: Callable[[int], object]) -> list[Part]:
        """`advance` hears how many more inputs are done."""
        count = max(min(len(inputs), jobs * _PARTS_PER_JOB), 1)
        shares = [inputs[len(inputs) * n // count : len(inputs) * (n + 1) // count] for n in range(count)]
        parts: list[Part] = []

        def deliver(part: Part) -> None:
            advance(len(shares[len(parts)]))
            parts.append(part)

        def write(number: int) -> Part:
            return self._write(number, shares[number])

        with in_order(write, deliver, min(jobs, count)) as queue:
            for number in range(count):
                queue.submit(number)
            queue.drain()
        return parts

    def _write(self, number: int, inputs: Sequence[Input]) -> Part:
        path, last, has_sentences = self.folder / f"{number}.parquet", number << _PART_BITS, self.sentences
        held: list[Table] = []
        rows = 0
        with parquet.ParquetWriter(path, SCHEMA, compression="zstd", write_statistics=False) as file:
            for table, distinct in self._tables(inputs):
                has_sentences &= "sentence" in table.column_names
                documents = last + np.cumsum(table[FIRST].to_numpy())
                held.append(self._completed(table, documents, distinct))
                last, rows = int(documents[-1]), rows + len(table)
                if rows >= GROUP_ROWS:
                    file.write_table(pa.concat_tables(held))
                    held, rows = [], 0
            file.write_table(pa.concat_tables([SCHEMA.empty_table(), *held]))
        return Part(path, has_sentences)

    def _tables(self, inputs: Sequence[Input]) -> Iterator[tuple[Table, bool]]:
        optional = ("sentence",) * self.sentences + _PUBLICATION * self.quotes
        for input in inputs:
            with input.open() as source:
                yield from ((table, input.distinct) for table in tables(source, self.format, optional))

    def _completed(self, table: Table, documents: object, distinct: bool) -> Table:
        columns = dict(zip(table.column_names, table.columns, strict=True))
        types = columns["type"].combine_chunks().dictionary_encode()
        columns["type"] = pa.array(map(kind_of, types.dictionary.to_pylist()), pa.string()).take(types.indices)
        columns |= {"document": documents, "distinct": pa.repeat(distinct, len(table))}
        if "sentence" in columns:
            columns["unit"] = columns["sentence"].combine_chunks().dictionary_encode().indices
            if not self.quotes:
                del columns["sentence"]
        return pa.table([columns.get(own.name, pa.nulls(len(table), own.type)) for own in SCHEMA], schema=SCHEMA)
