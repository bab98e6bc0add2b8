"""The words that tell of organisms, and the organisms among which a linker chooses."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from genepipe.core._hashing import Numbering
from genepipe.core.key_index import KeyIndex, Keys
from genepipe.core.model_file import Arrays, checked
from genepipe.entities.organisms import BY_TAXON, HUMAN, MOST_STUDIED, MOUSE, RAT, UNSPECIFIED, species_name, species_of
from genepipe.errors import UsageError
from genepipe.linking._organisms import Realm, word_facts
from genepipe.linking.networks import MEMBER, ORGANISM

if TYPE_CHECKING:
    from genepipe.linking.index import Index

TOPICS = 16  # as _organisms.pxd has it
STUDIED = [species.taxa[0] for species in MOST_STUDIED]  # each has a column of topics
UNKNOWN_ORGANISM = 1  # the root of the taxonomy
_MOST_STANDING = 18
_FEW = 0.02  # of the index's genes


class OrganismWords:
    """A key is a word's hash, or that of a phrase's words so far. _organisms.pyx gives the bits of its value."""

    def __init__(self, arrays: Arrays) -> None:
        self.keys = KeyIndex(arrays)
        self.values = checked(arrays, "values", np.uint32, len(self.keys))
        self.topic_rows = checked(arrays, "topic_rows", np.uint16, len(self.keys))
        self.topics = checked(arrays, "topics", np.int8, None, TOPICS)
        if not len(self.keys) or self.topic_rows.max() >= len(self.topics):
            raise ValueError("a topic is out of range")

    def facts(self, words: list[str]) -> Keys:
        return word_facts(self, words)

    @cached_property
    def realms(self) -> dict[int, int]:
        """Of each taxon that some phrase names."""
        return dict(zip((self.values >> 6).tolist(), (self.values >> 3 & 7).tolist(), strict=True))

    def knows(self, taxon: int) -> bool:
        return taxon in BY_TAXON or taxon in self.realms

    def realm(self, taxon: int) -> int:
        if taxon in BY_TAXON:
            return usual_realm(taxon)
        return Realm.OTHER_ORGANISM if taxon == UNKNOWN_ORGANISM else self.realms.get(taxon, Realm.OTHER_ORGANISM)


def usual_realm(taxon: int) -> int:
    own = {HUMAN: Realm.HUMAN, MOUSE: Realm.MOUSE, RAT: Realm.RAT}
    other = Realm.MODEL_ORGANISM if taxon in STUDIED else Realm.OTHER_ORGANISM
    return int(own.get(taxon, Realm.OTHER_VERTEBRATE if BY_TAXON[taxon].vertebrate else other))


class OrganismChoices:
    """`standing` organisms are weighed in every document. Unless the user has `closed` the list, so is any it names."""

    def __init__(self, index: Index, words: OrganismWords, chosen: Sequence[tuple[int, ...]]) -> None:
        held = index.organisms
        for alternatives in chosen:
            if not set(alternatives) & set(index.taxa):
                raise UsageError(
                    f"the index has no genes of the species {species_name(alternatives[0])}, only "
                    f"{', '.join(map(species_name, held[:12]))}{', ...' * (len(held) > 12)}; "
                    "make one that has with build-index, and name it with --index"
                )
        # The genes of a species that no phrase names are linked in any document. The few of subspecies that come with
        # NCBI's files for human and mouse are not.
        unnamed = np.array([taxon != UNSPECIFIED and not words.knows(taxon) for taxon in held])
        welcome = not chosen and unnamed.any() and unnamed[index.species].mean() > _FEW
        self.anywhere = (unnamed & welcome | (np.array(held) == UNSPECIFIED)).view(np.uint8)
        if chosen:
            standing = [species_of(taxon) for own in chosen for taxon in own if taxon in index.taxa]
        elif HUMAN in held:
            standing = [*STUDIED, UNKNOWN_ORGANISM]
        else:
            standing = [taxon for taxon in held if taxon in STUDIED] or held[:3]
        rows = [
            (taxon, words.realm(taxon), STUDIED.index(taxon) if taxon in STUDIED else -1)
            for taxon in dict.fromkeys(standing)
        ]
        if len(rows) > _MOST_STANDING:
            raise UsageError(f"past the limit of {_MOST_STANDING} species to choose among; leave out --species")
        self.standing, self.closed, self.species = np.array(rows, np.int32), bool(chosen), index.species
        self.places, self.weights = Numbering(len(held)), (index.weights[ORGANISM], index.weights[MEMBER])
        self.places.number(np.array(held, np.uint64))
