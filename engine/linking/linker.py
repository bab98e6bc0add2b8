"""The linker: documents in, and ids on their mentions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter

from genepipe.linking._linking import CueFinder, Reading, Resolver
from genepipe.linking.composites import split_composite
from genepipe.linking.index import Index
from genepipe.linking.slots import arrange_slots
from genepipe.linking.species import REAGENT_WORDS, SpeciesChoice, parse_species
from genepipe.records import Document, Mention
from genepipe.text._abbreviations import find_abbreviations

Abbreviations = Sequence[tuple[int, int, int, int]]

_GENE_TYPES = {"gene", "protein", "geneorgeneproduct", "geneprotein", "genen", "geney", "generif", "stargene"}
_NUCLEIC_TYPES = {"dna", "rna"}  # JNLPBA's, which also cover sites and constructs
_NUCLEIC_ENDINGS = ("gene", "mRNA", "cDNA", "transcript", "transcripts", "locus")
_CACHED_LABELS = 1 << 15
_start = attrgetter("start")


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
        self.slots = arrange_slots(self.index.taxa, chosen)
        finder = CueFinder(self.slots.cues, REAGENT_WORDS)
        self.resolver = Resolver(self.index.arrays, self.slots, finder, self.index.rules)
        label = self.index.label

        @lru_cache(_CACHED_LABELS)
        def answer(gene: int) -> tuple[tuple[str, ...], str]:
            id, symbol = label(gene)
            return (id,), symbol

        self._answer = answer

    @property
    def checksum(self) -> str:
        return self.index.checksum

    def annotate(self, documents: Iterable[Document], abbreviations: Iterable[Abbreviations] | None = None) -> None:
        """Link the genes and proteins of each document's newest layer. Ids that a mention already has are kept.

        `abbreviations` holds what `find_abbreviations` gave for each document, if the caller has it.
        """
        reading = Reading(self.resolver)
        if abbreviations is None:
            for document in documents:
                self._annotate(reading, document, None)
        else:
            for document, found in zip(documents, abbreviations, strict=True):
                self._annotate(reading, document, found)

    def _annotate(self, reading: Reading, document: Document, abbreviations: Abbreviations | None) -> None:
        mentions = [mention for mention in document.mentions if mention.type == "gene" or is_gene(mention)]
        if not mentions:
            return
        mentions.sort(key=_start)
        if abbreviations is None:
            abbreviations = find_abbreviations(document.text)
        spans = [(m.start, m.end, name) for m in mentions for name in split_composite(m.text)]
        genes = reading.link(document.text, spans, abbreviations)
        i, answer, simple = 0, self._answer, len(genes) == len(mentions)
        for mention in mentions:
            count = 1 if simple else len(split_composite(mention.text))
            if count > 1 or mention.ids:
                self._set_several(mention, genes[i : i + count])
            elif genes[i] >= 0:
                mention.ids, mention.symbol = answer(genes[i])
            i += count

    def _set_several(self, mention: Mention, genes: list[int]) -> None:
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
