"""The linker: a batch in, and ids on its mentions."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from genepipe.core import Document, Indices, _spans
from genepipe.core.batch import Batch
from genepipe.core.by_reference import ByReference, portable
from genepipe.core.document import UNSHOWN_GENES
from genepipe.core.mentions import NO_CONCEPT, Concept, MentionTable
from genepipe.core.model_file import ModelFile, joint_checksum, stated_checksum
from genepipe.entities import ENTITY_TYPES, VARIANT, bare_id, linked_type
from genepipe.entities.gene import GENE, NUCLEIC_GENE_ENDINGS, Sense, sense_of
from genepipe.entities.gene.rewriting import TAGS, is_tag
from genepipe.entities.organisms import HUMAN, SpeciesChoice, parse_species
from genepipe.errors import UsageError
from genepipe.linking.index import Index, shipped_index, shipped_name
from genepipe.linking.resolver import Links, Resolver

OneIndex = str | os.PathLike[str] | Index
IndexChoice = OneIndex | Sequence[OneIndex] | None
SHIPPED_TYPES = [name for name in ENTITY_TYPES if name != VARIANT]


def open_indexes(choice: IndexChoice) -> list[Index]:
    given = [] if choice is None else [choice] if isinstance(choice, str | os.PathLike | Index) else choice
    return [own if isinstance(own, Index) else Index.open(own) for own in given]


def usable(indexes: Sequence[Index], type_names: Iterable[str]) -> list[Index]:
    kinds = set(map(linked_type, type_names))
    return [index for index in indexes if linked_type(index.type) in kinds]


def check_usable(indexes: Sequence[Index], type_names: Sequence[str]) -> None:
    for index in indexes:
        if not usable([index], type_names):
            raise UsageError(
                f"{index.path or 'the index'} is for the type {index.type}, and the model is to find only "
                f"{', '.join(type_names)}; see --types, --model and build-index --type"
            )


def checksum_of(indexes: Sequence[Index | ModelFile]) -> str:
    """Of a user's indexes, or else of the shipped ones. One index has its file's own."""
    parts, shipped = [index.checksum for index in indexes], [stated_checksum(shipped_name(t)) for t in SHIPPED_TYPES]
    return joint_checksum(shipped if set(parts) <= set(shipped) else parts)


class Linker(ByReference):
    """Gives mentions their ids and symbols. One linker may be shared by threads.

    `index` is a file from `build-index`, or several. They take the place of the shipped index of their type, and the
    first that gives a mention an id wins. `species` allows only some species for genes, by name or taxon id, whatever
    the text says. `id_threshold` is the least `id_score`, by default each index's own.
    """

    def __init__(
        self, index: IndexChoice = None, species: SpeciesChoice = None, id_threshold: float | None = None
    ) -> None:
        if id_threshold is not None and not 0 <= id_threshold <= 1:
            raise UsageError(f"the id threshold is {id_threshold}; it must lie between 0 and 1")
        self.indexes, self._species, self._threshold = open_indexes(index), parse_species(species), id_threshold
        self._arguments = {"index": portable(index), "species": species, "id_threshold": id_threshold}
        self._resolvers: dict[str, list[Resolver]] = {}
        if self._species:  # one that the index lacks is refused at once
            self.resolvers(GENE)

    @property
    def checksum(self) -> str:
        """Changes whenever an index does that it may use."""
        return joint_checksum([checksum_of(self.indexes), checksum_of([])])

    def resolvers(self, type_name: str) -> list[Resolver]:
        """A shipped index is opened when its type is first asked for."""
        kind = linked_type(type_name)
        if kind not in self._resolvers:
            own = usable(self.indexes, [type_name]) or ([shipped_index(kind)] if kind in SHIPPED_TYPES else [])
            self._resolvers[kind] = [Resolver(index, self._species) for index in own]
        return self._resolvers[kind]

    def annotate(self, documents: Iterable[Document]) -> None:
        """Link each document's newest layer. Ids that a mention already has are kept."""
        batch = documents if isinstance(documents, Batch) else Batch(list(documents))
        table = batch.mentions
        if VARIANT in (rows := self._link(batch, table)):
            from genepipe.linking.variants import link_variants

            if genes := batch.layer(UNSHOWN_GENES):
                self._link(batch, genes)
            links = link_variants(batch, table, rows[VARIANT], genes or table, self._threshold or 0)
            table.identify(*_reconciled(table, links))

    def _link(self, batch: Batch, table: MentionTable) -> dict[str, Indices]:
        """Returns the rows of each type, in text order."""
        if not len(table.spans):
            return {}
        kinds, had_ids = [*map(linked_type, table.type_names)], table.labels != [NO_CONCEPT]
        rows = table.rows_by(kinds)
        for kind, own in rows.items():
            for number, resolver in enumerate(self.resolvers(kind)):
                links = resolver.link(batch, table, _gene_rows(table, own) if kind == GENE else own, self._threshold)
                table.identify(*(_reconciled(table, links) if had_ids or number else links))
        return rows


def _gene_rows(table: MentionTable, rows: Indices) -> Indices:
    """Without a tag on another protein, and without those of JNLPBA's DNA and RNA that are sites or constructs."""
    names, unfit = table.names, []
    if Sense.NUCLEIC_ACID in (senses := [*map(sense_of, table.type_names)]):
        kinds = zip(rows.tolist(), table.spans[rows, 2].tolist(), strict=True)
        unfit += [
            r for r, k in kinds if senses[k] is Sense.NUCLEIC_ACID and not names[r].endswith(NUCLEIC_GENE_ENDINGS)
        ]
    for row in _spans.among(names, TAGS):
        if is_tag(table.texts[table.bounds.searchsorted(row, "right") - 1], table.spans[row, 1]):
            unfit.append(row)
    return rows[~np.isin(rows, unfit, kind="table")] if unfit else rows


def _reconciled(table: MentionTable, links: Links) -> Links:
    """Ids that a mention has stay. If they are the ones found, they gain what else was found."""
    kept, labels = [], list[Concept]()
    for place, (row, concept) in enumerate(zip(links.rows.tolist(), links.concepts.tolist(), strict=True)):
        given, found = table.labels[table.concepts[row]], links.labels[concept]
        if not given.ids or (not given.symbol and [*map(bare_id, given.ids)] == [*map(bare_id, found.ids)]):
            kept.append(place)
            labels.append(found._replace(ids=given.ids or found.ids))
    return Links(links.rows[kept], np.arange(len(kept), dtype=np.int32), labels, links.scores[kept])


def human_orthologue(id: str) -> tuple[str, str] | None:
    """The id and symbol of the human gene that a vertebrate's gene in the shipped index corresponds to."""
    if (number := _human_orthologues().get(id)) is None:
        return None
    human = shipped_index(GENE).concept(number)
    return human.ids[0], human.symbol or ""


@cache
def _human_orthologues() -> dict[str, int]:
    index = shipped_index(GENE)
    heads = index.starts[index.groups]
    is_human = (index.species[heads] == index.organisms.index(HUMAN)).tolist()
    return {id: head for id, head, wanted in zip(index.ids(), heads.tolist(), is_human, strict=True) if wanted}
