"""The tab-separated tables of public vocabularies, in which | separates the items of a cell."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field

from genepipe.entities import species
from genepipe.errors import DataError
from genepipe.formats.source import open_source
from genepipe.vocabulary.terms import Term, others


class TermTable(Struct, frozen=True):
    """A recipe's account of a table of concepts. The strings name its columns."""

    file: Path
    id: str = "id"
    symbol: tuple[str, ...] = ("name",)  # the first that is filled
    synonyms: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    taxon: str | int = 0
    citations: str | None = None
    where: dict[str, str] = field(default_factory=dict)  # a regular expression that the column's whole cell matches
    major: dict[str, str] | None = None  # likewise, for the rows that are likelier meant than others
    keep: str = ".*"  # and one that each name but the symbol does
    extends: bool = False  # it only adds names to the concepts of earlier tables
    separator: str = r"\|"
    binomials: bool = False  # a genus may be cut to its initial


def read_rows(path: Path, columns: Iterable[str], where: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """`columns` of the rows whose cells match the patterns of `where`. A lone `-` is an empty cell."""
    with open_source(path) as source:
        rows = (line.split("\t") for _, line in source.numbered_lines())
        header = [heading.strip(' "#').lower() for heading in next(rows, [])]
        if missing := [column for column in (*columns, *where) if column.lower() not in header]:
            raise DataError(f"{path}: no tab-separated column {missing[0]}; the first line has: {', '.join(header)}")
        places = {column: header.index(column.lower()) for column in columns}
        conditions = [
            (header.index(column.lower()), re.compile(pattern).fullmatch) for column, pattern in where.items()
        ]
        for row in rows:
            row += [""] * (len(header) - len(row))
            if all(matches(row[place].strip(' "')) for place, matches in conditions):
                yield {column: "" if row[place] == "-" else row[place].strip(' "') for column, place in places.items()}


def read_table_names(path: Path, columns: Sequence[str], where: Mapping[str, str]) -> Iterator[str]:
    return (
        name for row in read_rows(path, columns, where) for cell in row.values() for name in cell.split("|") if name
    )


def read_terms(tables: Iterable[TermTable]) -> dict[str, Term]:
    """By id. The first table that has a concept gives its symbol."""
    terms: dict[str, Term] = {}
    for table in tables:
        for term in _terms(table):
            if term.id in terms:
                terms[term.id] = terms[term.id].extended(term)
            elif not table.extends:
                terms[term.id] = term
    return terms


def _terms(table: TermTable) -> Iterator[Term]:
    single = [column for column in (table.id, table.taxon, table.citations) if isinstance(column, str)]
    columns = [*single, *table.symbol, *table.synonyms, *table.names, *(table.major or ())]
    split, keeps = re.compile(table.separator).split, re.compile(table.keep).fullmatch
    for row in read_rows(table.file, columns, table.where):
        symbol = next(filter(None, map(row.get, table.symbol)), "")
        synonyms, names = (
            [name for column in own for name in split(row[column]) if name and keeps(name)]
            for own in (table.synonyms, table.names)
        )
        if table.binomials:
            names += [short for name in (symbol, *synonyms) for short in species.spellings(name)[1:]]
        major = table.major is not None and all(re.fullmatch(own, row[column]) for column, own in table.major.items())
        taxon = int(row[table.taxon]) if isinstance(table.taxon, str) else table.taxon
        name = names.pop(0) if names and taxon else ""
        citations = int(row[table.citations] or 0) if table.citations else 0
        if row[table.id] and (symbol or table.extends) and "|" not in row[table.id]:
            kind = "protein-coding" if major else ""
            yield Term(
                taxon, row[table.id], symbol, others(symbol, synonyms), name, tuple(names), kind, True, citations
            )
