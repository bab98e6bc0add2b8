"""A concept of a vocabulary, with its names."""

from collections.abc import Iterable
from typing import NamedTuple


class Term(NamedTuple):
    taxon: int  # 0 unless it is a gene of a stated species
    id: str
    symbol: str  # or preferred name
    synonyms: tuple[str, ...] = ()
    name: str = ""  # a gene's full name
    designations: tuple[str, ...] = ()  # its other full names; or names that come from another vocabulary
    type: str = "protein-coding"  # NCBI's type_of_gene: ncRNA, pseudo, biological-region and so on
    official: bool = True  # a nomenclature authority has named it
    citations: int = 0

    def extended(self, other: "Term") -> "Term":
        """With the names of another record of the same concept."""
        name = self.name or other.name
        return self._replace(
            synonyms=others(self.symbol, (*self.synonyms, other.symbol, *other.synonyms)),
            name=name,
            designations=others(name, (*self.designations, other.name, *other.designations)),
            citations=max(self.citations, other.citations),
        )


def others(known: str, names: Iterable[str]) -> tuple[str, ...]:
    return tuple([name for name in dict.fromkeys(names) if name and name != known])
