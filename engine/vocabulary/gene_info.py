"""NCBI's `gene_info` tables: a gene a line, in tab-separated columns where `-` is an empty value."""

import os
from collections.abc import Container, Iterable, Iterator

from genepipe.formats.source import Source, open_source
from genepipe.vocabulary.terms import Term, others

COLUMNS = 14  # up to Other_designations; later ones are not needed
_PLACEHOLDER = "NEWENTRY"  # one such record per species stands for genes that NCBI has not yet seen


def read_gene_info(path: str | os.PathLike[str], taxa: Container[int] | None = None) -> Iterator[Term]:
    """The genes of a plain or compressed file, of all species or only of `taxa`."""
    with open_source(path) as source:
        yield from parse_gene_info(source.lines(), source, taxa)


def is_gene_info(first_line: str) -> bool:
    """Whether this is the header, or a gene's line, as in a file cut down with grep."""
    return first_line.lstrip('"#').lower().startswith(("tax_id\tgeneid", "format: tax_id")) or _fits(
        first_line.split("\t")
    )


def parse_gene_info(lines: Iterable[str], source: Source, taxa: Container[int] | None = None) -> Iterator[Term]:
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("#") and not (number == 1 and line.lower().startswith("tax_id")):
            gene = _gene(line.split("\t"), source, number, taxa)
            if gene:
                yield gene


def _fits(fields: list[str]) -> bool:
    return len(fields) >= COLUMNS and fields[0].strip().isdecimal() and fields[1].strip().isdecimal()


def _gene(fields: list[str], source: Source, number: int, taxa: Container[int] | None) -> Term | None:
    """None for a placeholder, or a species that is not wanted."""
    if not _fits(fields) or len(fields[12].strip('" ')) > 1:  # the status is one letter, unless columns have slipped
        raise source.error(
            f"not a gene_info line, which has {COLUMNS} or more tab-separated columns and opens with two numbers; "
            "use the file as NCBI gives it",
            number,
        )
    if taxa is not None and int(fields[0]) not in taxa:
        return None
    values = ["" if value == "-" else value for value in (field.strip().strip('"') for field in fields[:COLUMNS])]
    taxon, id, symbol, locus, synonyms, _, _, _, description, type, authority, name, _, designations = values
    if symbol == _PLACEHOLDER:
        return None
    chosen, full = authority or symbol or id, name or description
    return Term(
        int(taxon),
        id,
        chosen,
        others(chosen, (symbol, *synonyms.split("|"), locus)),
        full,
        others(full, (description, *designations.split("|"))),
        type,
        bool(authority),
    )
