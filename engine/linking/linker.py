"""The linker: a batch in, and ids on its mentions."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import lru_cache, partial

import numpy as np

from genepipe.core import Document, Indices
from genepipe.core.batch import Batch
from genepipe.core.columns import numbered
from genepipe.core.mentions import NO_CONCEPT, Concept, MentionTable
from genepipe.entities.gene import ID_PREFIX, NUCLEIC_GENE_ENDINGS, Sense, sense_of
from genepipe.entities.gene.organisms import SpeciesChoice, parse_species
from genepipe.linking._linking import CueFinder, Resolver, Workspace
from genepipe.linking.index import Index
from genepipe.linking.slots import arrange_slots

_CACHED_CONCEPTS = 1 << 15
_KEPT_WORKSPACES = 2


class Linker:
    """Gives gene mentions their ids and official symbols. One linker may be shared by threads.

    `index` is a file from `build-index`, or else the shipped one. `species` allows only some species, by name or
    taxon id, whatever the text says.
    """

    def __init__(self, index: str | os.PathLike[str] | Index | None = None, species: SpeciesChoice = None) -> None:
        chosen = parse_species(species)
        self.index = index if isinstance(index, Index) else Index.open(index)
        self.slots = arrange_slots(self.index, chosen)
        self.resolver = Resolver(self.index.arrays, self.slots, CueFinder(self.slots.cues), self.index.rules)
        self._concept = lru_cache(_CACHED_CONCEPTS)(partial(_concept, self.index))
        self._idle: list[Workspace] = []  # a thread takes one for a batch, and with it the names already looked up

    @property
    def checksum(self) -> str:
        return self.index.checksum

    def annotate(self, documents: Iterable[Document]) -> None:
        """Link the genes and proteins of each document's newest layer. Ids that a mention already has are kept."""
        batch = documents if isinstance(documents, Batch) else Batch(list(documents))
        table = batch.mentions
        if not len(rows := gene_rows(table)):
            return
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = Workspace(self.resolver)
        genes, codes = numbered(workspace.link(table, rows, batch.abbreviations))
        if workspace.is_small and len(self._idle) < _KEPT_WORKSPACES:
            self._idle.append(workspace)
        concepts = list(map(self._concept, genes))
        if table.labels != [NO_CONCEPT]:
            pairs = zip(table.concepts[rows].tolist(), codes.tolist(), strict=True)
            concepts, codes = numbered([_reconciled(table.labels[old], concepts[new]) for old, new in pairs])
        table.identify(rows, codes, concepts, np.nan)


def gene_rows(table: MentionTable) -> Indices:
    """The rows that name a gene, in text order."""
    senses = list(map(sense_of, table.type_names))
    wanted = np.array([sense in (Sense.GENE, Sense.PRODUCT) for sense in senses], np.bool_)[table.spans[:, 2]]
    if Sense.NUCLEIC_ACID in senses:
        for row, kind in enumerate(table.spans[:, 2].tolist()):
            wanted[row] |= senses[kind] is Sense.NUCLEIC_ACID and table.names[row].endswith(NUCLEIC_GENE_ENDINGS)
    rows = wanted.nonzero()[0]
    return rows[np.lexsort((table.spans[rows, 0], table.bounds.searchsorted(rows, "right")))].astype(np.int32)


def _concept(index: Index, genes: int | tuple[int, ...]) -> Concept:
    labels = dict(index.label(gene) for gene in (genes if isinstance(genes, tuple) else [genes]) if gene >= 0)
    return Concept(tuple(labels), ",".join(labels.values())) if labels else NO_CONCEPT


def _reconciled(given: Concept, found: Concept) -> Concept:
    """Ids that came with the mention stay, and get their symbol if they are the ones found."""
    if not given[0]:
        return found if found[0] else given
    same = [id.removeprefix(ID_PREFIX) for id in given[0]] == [id.removeprefix(ID_PREFIX) for id in found[0]]
    return Concept(given[0], found[1]) if same and not given[1] else given
