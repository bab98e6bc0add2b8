"""A user's own list of concepts: a table with an id and its names in each row."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from genepipe.entities.organisms import UNSPECIFIED, parse_species
from genepipe.errors import UsageError
from genepipe.formats.source import Source
from genepipe.vocabulary.terms import Term

_HEADINGS = {
    "id": "id geneid identifier accession entrez uniprot entry",
    "symbol": "symbol genesymbol approvedsymbol officialsymbol gene label term preferredname preferredlabel preflabel",
    "name": "name genename fullname approvedname description proteinname",
    "synonyms": "synonym synonyms alias aliases names othernames aliassymbols previoussymbols genesynonym genenames",
    "species": "species organism taxon taxid taxonid",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_DELIMITERS = "\t,;"
_FIRST_ROWS = 20  # in which a header is looked for, below any title
_ID = re.compile(r"\d+|[A-Za-z]+:\S+")


def read_list(source: Source, lines: Iterable[str]) -> Iterator[Term]:
    """With a header, columns go by their names. Without, they are the id, the symbol, and then synonyms."""
    lines = iter(lines)
    first = list(islice(lines, _FIRST_ROWS))
    delimiter, skipped, roles = _layout(source, first)
    for number, cells in _rows(source, chain(first[skipped:], lines), delimiter, skipped):
        if roles and any(cells[len(roles) :]):
            raise source.error("more columns than the header has; quote the cell, or put | between synonyms", number)
        yield _term(source, number, zip(roles or ["id", "symbol", *["synonyms"] * len(cells)], cells, strict=False))


def _layout(source: Source, first: list[str]) -> tuple[str, int, list[str]]:
    """The delimiter, the number of lines up to the header's end, and each column's role if there is a header."""
    for number, line in enumerate(first, 1):
        for delimiter in _DELIMITERS:
            headings = [re.sub("[^a-z]", "", cell.lower()) for cell in line.split(delimiter)]
            if {"locustag", "dbxrefs"} <= set(headings):
                raise source.error("a gene_info table that was edited or saved again; use it as NCBI gives it", number)
            roles = [_ROLES.get(heading, "") for heading in headings]
            if "id" not in roles:  # such as "Gene stable ID" or "MGI id"
                roles = [role or "id" * heading.endswith("id") for role, heading in zip(roles, headings, strict=True)]
            named = set(roles) - {""}
            if len(named) > 1 or (named and len(roles) == 1 and not any(d in "".join(first) for d in _DELIMITERS)):
                return delimiter, number, roles
    filled = [line for line in first if line.strip() and not line.startswith("#")]
    delimiter = "\t" if any("\t" in line for line in filled) else max(",;", key=lambda d: sum(d in x for x in filled))
    rows = [cells for _, cells in _rows(source, filled, delimiter, 0, strict=False) if len(cells) > 1]
    is_id = [(bool(_ID.fullmatch(cells[0])), bool(_ID.fullmatch(cells[1]))) for cells in rows]
    ids_come_second = set(is_id[1:] or is_id) == {(False, True)}
    has_unknown_header = len(is_id) > 1 and not is_id[0][0] and all(first_is_id for first_is_id, _ in is_id[1:])
    has_title = bool(rows) and delimiter not in filled[0]
    if ids_come_second or has_unknown_header or has_title:
        raise source.error("cannot tell which column is which; name them in a first line: id, symbol, synonyms")
    return delimiter, 0, []


def _rows(
    source: Source, lines: Iterable[str], delimiter: str, skipped: int, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)
    try:
        for row in reader:
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                yield reader.line_num + skipped, cells
    except csv.Error as error:
        raise source.error(f"cannot read the row ({error}); check its quotes", reader.line_num + skipped) from None


def _term(source: Source, number: int, cells: Iterable[tuple[str, str]]) -> Term:
    values: dict[str, list[str]] = {}
    for role, cell in cells:
        values.setdefault(role, []).extend([cell] if cell not in ("", "-") else [])
    if values.get("id") == []:
        raise source.error("the row has no id; give it one, or remove it", number)
    synonyms = [name.strip() for cell in values.get("synonyms", []) for name in _synonyms(cell)]
    names = [name for name in chain(values.get("symbol", []), values.get("name", []), synonyms) if name]
    id, *_ = values.get("id") or names or [""]
    if not id:
        raise source.error("the row has no name; give it one, or remove it", number)
    try:
        species = parse_species(values.get("species", [])[:1])
    except UsageError as error:
        raise source.error(str(error), number) from None
    symbol, *others = names or [id]
    return Term(species[0][0] if species else UNSPECIFIED, id, symbol, tuple(others))


def _synonyms(cell: str) -> list[str]:
    """Commas separate only where nothing else does, and never in "1,4-galactosyltransferase" or "N,N-dimethyl"."""
    return re.split("[|;]" if "|" in cell or ";" in cell else r",(?!\d|[A-Z]'*[,-])", cell)
