"""MeSH's records of proteins, such as `FLF protein, Arabidopsis`: names in use for genes that lists give few."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from genepipe.entities.organisms import SPECIES, species_of
from genepipe.vocabulary.tables import read_rows
from genepipe.vocabulary.terms import Term

RECORD_CITATIONS = 10  # a protein gets a record once a few papers are about it
_TAXA = {
    name.lower(): species.taxa[0]
    for species in SPECIES
    for genus, epithet, *_ in [species.latin.split()]
    for name in (species.name, species.latin, f"{genus[0]} {epithet}", *["Drosophila"] * (genus == "Drosophila"))
}
_VIRUS = re.compile(r"virus|phage\b|\b(?:HIV|HPV|HTLV|HSV|HBV|HCV|EBV|SARS|SV40)\b", re.IGNORECASE)
_PACKAGING = re.compile(
    r"\b(?:(?:onco)?proteins?|gene products?|antigens?|microRNA|long non-?coding RNA)\b", re.IGNORECASE
)


def _names(row: dict[str, str]) -> list[str]:
    return [row["name"], *filter(None, row["synonyms"].split("|"))]


def _bare(name: str) -> str:
    """A symbol without the word "protein". A full name stays as it is."""
    short = " ".join(_PACKAGING.sub(" ", name).split())
    return short if " " not in short else name


def add_protein_names(genes: dict[str, Term], path: Path) -> None:
    """A record belongs to the gene of its organism whose symbol is the first of its names to be one."""
    by_symbol = {(species_of(gene.taxon), gene.symbol.upper()): id for id, gene in genes.items()}
    for row in read_rows(path, ("name", "synonyms"), {"name": ".*(protein|RNA), .*"}):
        organism = row["name"].rpartition(", ")[2]
        names = [_bare(name.rpartition(", ")[0]) for name in _names(row) if name.endswith(f", {organism}")]
        keys = ((_TAXA.get(organism.lower(), 0), name.upper().replace("MIRN", "MIR")) for name in names)
        if id := next(filter(None, map(by_symbol.get, keys)), None):
            known = {name.upper() for name in (genes[id].symbol, *genes[id].synonyms)}
            synonyms = tuple(name for name in names if " " not in name and name.upper() not in known)
            long = tuple(name for name in names if " " in name)
            genes[id] = genes[id].extended(Term(0, id, "", synonyms, "", long, citations=RECORD_CITATIONS))


def viral_names(paths: Iterable[Path]) -> Iterator[str]:
    for path in paths:
        for row in read_rows(path, ("name", "synonyms"), {"kind": "chemical"}):
            if _VIRUS.search(row["name"].partition(", ")[2]) or re.match("Gene Products, |.*Virus$", row["name"]):
                for name in _names(row):
                    pieces = (own for own in name.split(", ") if not _VIRUS.search(own))
                    yield _bare(next(filter(_bare, pieces), ""))
