"""An index of one type's names: its arrays, and opening it.

keys/       a `KeyIndex` in which a key may repeat
entries     u32 (keys)     what each key means; _lookup.pxd gives the bits
labels/     each concept's id and symbol
sizes       u8  (groups)   how many concepts each group of orthologues has; empty if all are alone
species     u16 (concepts) a place in the setting `taxa`; empty unless they are genes
signatures  u64 (groups)   a bit for each word of the group's names; may be empty
traits      u8  (groups, the setting `traits`)
weights/    f32            for each network, a row for each name in the setting `features`, and one for the output
organisms/  for genes, the phrases and words that tell of organisms
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from genepipe.core.columns import numbered
from genepipe.core.key_index import KeyIndex
from genepipe.core.mentions import Concept
from genepipe.core.model_file import Arrays, ModelFile, checked, part, shipped_models, write_model
from genepipe.entities.gene import GENE
from genepipe.entities.organisms import species_of
from genepipe.entities.spelling import Spelling
from genepipe.errors import ModelError
from genepipe.linking._keys import Speller
from genepipe.linking._lookup import MOST_MEMBERS, Lookup, Trait
from genepipe.linking.labels import Labels
from genepipe.linking.networks import HIDDEN, MEANING, STAGES, placed
from genepipe.linking.organisms import OrganismWords

KIND = "index"
LAYOUT = 2
MOST_CONCEPTS = 4_000_000


class Index:
    def __init__(
        self, settings: Mapping[str, Any], arrays: Arrays, checksum: str = "", path: Path | None = None
    ) -> None:
        self.settings, self.arrays, self.checksum, self.path = dict(settings), arrays, checksum, path
        self.type, self._prefix, self._count = "" + settings["type"], "" + settings["prefix"], int(settings["concepts"])
        self.threshold, self.whole_names = float(settings["threshold"]), bool(settings["whole_names"])
        self.spelling = Spelling(**settings["spelling"])
        self.speller, self.known_bits = Speller(self.spelling), int(settings.get("known_bits", 2**64 - 1))
        self.keys, self._labels = KeyIndex(part("keys", arrays)), Labels(part("labels", arrays), self._count)
        checked(arrays, "entries", np.uint32, len(self.keys))
        sizes, is_gene = checked(arrays, "sizes", np.uint8, None), self.type == GENE
        self.starts = np.zeros(len(sizes) + 1, np.uint32)
        sizes.cumsum(out=self.starts[1:])
        if len(sizes) and (self.starts[-1] != self._count or sizes.max() > MOST_MEMBERS):
            raise ValueError("a group is out of range")
        self.groups = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
        self.traits = [Trait[name.upper()] for name in settings["traits"]]
        groups = len(checked(arrays, "traits", np.uint8, len(sizes) or self._count, len(self.traits)))
        self.taxa = [int(taxon) for taxon in settings["taxa"]]
        self.species = checked(arrays, "species", np.uint16, self._count * is_gene)
        if len(checked(arrays, "signatures", np.uint64, None)) not in (0, groups) or (
            is_gene and self.species.max() >= len(self.taxa)
        ):
            raise ValueError("a signature or a species is out of range")
        self.organisms, merged = numbered([*map(species_of, self.taxa)])  # a strain and its species are one
        if len(self.organisms) < len(self.taxa):
            self.species = merged.astype(np.uint16)[self.species]
        self.organism_words = OrganismWords(part("organisms", arrays)) if is_gene else None
        self.weights = {
            stage: placed(stage, names, checked(arrays, f"weights/{stage}", np.float32, len(names) + 1, HIDDEN))
            for stage in (STAGES if is_gene else [MEANING])
            for names in [settings["features"][stage]]
        }

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Index:
        if path not in shipped_models() and not Path(path).is_file():
            raise ModelError(f"{path}: no such index; make one with build-index, or leave out --index")
        try:
            file = ModelFile.open(path)
        except ModelError as error:
            raise ModelError(str(error).replace("see --model", "make an index with build-index")) from None
        if file.kind != KIND:
            raise ModelError(f"{file.path}: this is a {file.kind} model, and --index needs one from build-index")
        with file.validating():
            if (layout := file.settings["layout"]) not in (1, LAYOUT):
                raise ModelError(f"{file.path}: the index has layout {layout}, which is newer; upgrade genepipe")
            stored = file.settings, file.arrays
            if layout == 1:
                from genepipe.linking.version1 import migrated

                stored = migrated(*stored)
            return cls(*stored, file.checksum, file.path.absolute())

    def save(self, path: str | os.PathLike[str], provenance: Mapping[str, Any]) -> None:
        write_model(path, KIND, self.settings, provenance, self.arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return (Index.open, (self.path,)) if self.path else (Index, (self.settings, self.arrays))

    def __len__(self) -> int:
        return self._count

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self)

    def members(self, group: int) -> range:
        return range(*self.starts[group : group + 2].tolist()) if len(self.groups) else range(group, group + 1)

    def trait(self, group: int, trait: Trait) -> int:
        return int(self.arrays["traits"][group, self.traits.index(trait)]) if trait in self.traits else 0

    def ids(self) -> list[str]:
        return [self._prefix + id for id, _ in self._labels]

    def concept(self, number: int) -> Concept:
        id, symbol = self._labels[number]
        return Concept(
            (self._prefix + id,), symbol, self.taxa[self.arrays["species"][number]] or None if self.taxa else None
        )


def shipped_name(type: str) -> str:
    return f"{type.replace('_', '-')}-ids"


@lru_cache(None)
def shipped_index(type: str) -> Index:
    return Index.open(shipped_name(type))
