"""The species among which a linker chooses, given its index and the user's choice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.entities.gene.organisms import BY_TAXON, FLY, HUMAN, MOUSE, SPECIES, Species, species_name
from genepipe.errors import UsageError
from genepipe.linking._linking import Class
from genepipe.linking.index import Index

_FEW = 0.02  # of the index's genes
_CLASSES = {HUMAN: Class.HUMAN_CLASS, MOUSE: Class.MOUSE_CLASS, FLY: Class.FLY_CLASS}


class Slots(NamedTuple):
    """Each known species of the index has a slot, and the rest share one. Two more stand for species that it lacks."""

    classes: list[int]
    of_species: NDArray[np.int8]  # for each taxon of the index; -1 if it is ruled out
    cues: list[tuple[str, int, int]]  # word, slot, strength
    prefixes: dict[str, int]
    presume_foreign: bool  # weigh the species that the index lacks even where none is named


def arrange_slots(index: Index, chosen: Sequence[tuple[int, ...]]) -> Slots:
    taxa = index.taxa
    for alternatives in chosen:
        if not set(alternatives) & set(taxa):
            held = ", ".join(map(species_name, taxa[:8])) + (", ..." if len(taxa) > 8 else "")
            raise UsageError(
                f"the index has no genes of the species {species_name(alternatives[0])}, only {held}; "
                "make one that has with build-index, and name it with --index"
            )
    allowed = set().union(*chosen) if chosen else set(taxa)
    slots: dict[Species | None, int] = {}
    of_species = [slots.setdefault(BY_TAXON.get(taxon), len(slots)) if taxon in allowed else -1 for taxon in taxa]
    classes = [int(_CLASSES.get(species.taxa[0] if species else 0, Class.OTHER_CLASS)) for species in slots]
    # A species that genepipe has no words for may well be the one that a text calls a plant or a fish.
    # The few genes of subspecies that come with NCBI's files for human and mouse do not count.
    sizes = np.bincount(index.arrays["species"], minlength=len(taxa)) if None in slots else np.zeros(len(taxa))
    is_open = not chosen and sizes[[taxon not in BY_TAXON for taxon in taxa]].sum() <= _FEW * len(index)
    if is_open:
        slots |= {species: len(classes) + (not species.vertebrate) for species in SPECIES if species not in slots}
        classes += [Class.NEAR_FOREIGN, Class.FAR_FOREIGN]
    known = [(species, slot) for species, slot in slots.items() if species]
    cues = [
        (word, slot, strength)
        for species, slot in known
        for strength, words in enumerate((species.words, species.hints, species.traces, species.topics))
        for word in words.split()
    ]
    prefixes = {prefix: slot for species, slot in known for prefix in species.prefixes.split()}
    return Slots(classes, np.array(of_species, np.int8), cues, prefixes, is_open and HUMAN in taxa)
