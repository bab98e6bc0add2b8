"""The linker: documents in, and ids on their mentions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat

from genepipe.core import Document, Mention
from genepipe.core.text._abbreviations import find_abbreviations
from genepipe.linking._linking import CueFinder, Reading, Resolver
from genepipe.linking.index import Index
from genepipe.linking.slots import arrange_slots
from genepipe.linking.species import REAGENT_WORDS, SpeciesChoice, parse_species

Abbreviations = Sequence[tuple[int, int, int, int]]

_GENE_TYPES = {"gene", "protein", "geneorgeneproduct", "geneprotein", "genen", "geney", "generif", "stargene"}
_NUCLEIC_TYPES = {"dna", "rna"}  # JNLPBA's, which also cover sites and constructs
_NUCLEIC_ENDINGS = ("gene", "mRNA", "cDNA", "transcript", "transcripts", "locus")
_CACHED_LABELS = 1 << 15
_KEPT_READINGS = 2


class Linker:
    """Gives gene mentions their ids and official symbols. One linker may be shared by threads.

    `index` is a file from `build-index`, or else the shipped one. `species` allows only some species, by name or
    taxon id, whatever the text says. A `snapshot` is read into memory, and outlives an overwrite of the file.
    """

    def __init__(
        self, index: str | os.PathLike[str] | Index | None = None, species: SpeciesChoice = None, snapshot: bool = False
    ) -> None:
        chosen = parse_species(species)
        self.index = index if isinstance(index, Index) else Index.open(index, snapshot=snapshot)
        self.slots = arrange_slots(self.index, chosen)
        finder = CueFinder(self.slots.cues, REAGENT_WORDS)
        self.resolver = Resolver(self.index.arrays, self.slots, finder, self.index.rules)
        label = self.index.label

        @lru_cache(_CACHED_LABELS)
        def answer(gene: int) -> tuple[tuple[str, ...], str]:
            id, symbol = label(gene)
            return (id,), symbol

        self._answer = answer
        self._idle: list[Reading] = []  # a thread takes one for a batch, and with it the names already looked up

    @property
    def checksum(self) -> str:
        return self.index.checksum

    def annotate(self, documents: Iterable[Document], abbreviations: Iterable[Abbreviations] | None = None) -> None:
        """Link the genes and proteins of each document's newest layer. Ids that a mention already has are kept.

        `abbreviations` holds what `find_abbreviations` gave for each document, if the caller has it.
        """
        try:
            reading = self._idle.pop()
        except IndexError:
            reading = Reading(self.resolver)
        pairs = zip(documents, repeat(None)) if abbreviations is None else zip(documents, abbreviations, strict=True)
        for document, found in pairs:
            mentions = [mention for mention in document.mentions if mention.type == "gene" or is_gene(mention)]
            if mentions:
                found = find_abbreviations(document.text) if found is None else found
                for mention, genes in reading.annotate(document.text, mentions, found, self._answer):
                    self._settle(mention, genes)
        if reading.is_small and len(self._idle) < _KEPT_READINGS:
            self._idle.append(reading)

    def _settle(self, mention: Mention, genes: list[int]) -> None:
        """For a mention of several genes, or one that came with ids."""
        labels = dict(self.index.label(gene) for gene in genes if gene >= 0)
        if not labels:
            return
        if not mention.ids:
            mention.ids, mention.symbol = tuple(labels), ",".join(labels.values())
        elif not mention.symbol and list(map(_bare, mention.ids)) == list(map(_bare, labels)):
            mention.symbol = ",".join(labels.values())


def is_gene(mention: Mention) -> bool:
    type = "".join(filter(str.isalpha, mention.type.lower()))
    return type in _GENE_TYPES or (type in _NUCLEIC_TYPES and mention.text.endswith(_NUCLEIC_ENDINGS))


def _bare(id: str) -> str:
    return id.removeprefix("NCBIGene:")
