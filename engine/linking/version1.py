"""Reading a gene index of layout 1. It holds no names, only their keys, which are still those of its own spelling.

entries     u64 (names)       from the lowest bit: spelling 5 | style 2 | kind 3 | member 4 | group 22 | key 28
buckets     u32 (65,537)      where the entries of each top 16 bits of a key start
members     u32 (groups + 1)  where each group starts among the genes
traits      u8  (groups, 8)   coding, pseudo, names, in text, annotated, medical, and two bytes of the stem
labels      u8                each gene's id, a tab and its symbol; `label_ends` has the edges
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core.model_file import Arrays, Stored, checked, nested
from genepipe.entities.gene import GENE
from genepipe.entities.gene.name_words import VERSION_1
from genepipe.entities.organisms import is_vertebrate
from genepipe.linking._lookup import Kind, Trait
from genepipe.linking.borrowing import finished
from genepipe.linking.catalog import Catalog
from genepipe.linking.entries import entries_of
from genepipe.linking.labels import Labels

_KEY_BITS = 0xFFFF_0000_0FFF_FFFF
_WHOLE_GROUP = 15
_TRAITS = {Trait.MAJOR: 0, Trait.NAMES: 2, Trait.IN_TEXT: 3, Trait.IN_CORPORA: 4, Trait.STEM: 6, Trait.STEM_MORE: 7}


def migrated(settings: dict[str, Any], arrays: Arrays) -> Stored:
    """Its genes and their names stay. What it had borrowed from the shipped index is borrowed again."""
    packed, members = checked(arrays, "entries", np.uint64, None), checked(arrays, "members", np.uint32, None)
    sizes: NDArray[Any] = np.diff(checked(arrays, "buckets", np.uint32, 2**16 + 1).astype(np.int64))
    if sizes.sum() != len(packed):
        raise ValueError("array buckets is out of order")
    keys = packed >> np.uint64(36) | np.arange(2**16, dtype=np.uint64).repeat(sizes) << np.uint64(48)
    spelling, style, kinds, member, groups = (
        (packed >> np.uint64(shift)).astype(np.int64) & (1 << bits) - 1
        for shift, bits in ((0, 4), (5, 2), (7, 3), (10, 4), (14, 22))
    )
    is_shared, is_own = member == _WHOLE_GROUP, kinds <= Kind.OTHER_NAME
    details = np.where(kinds <= Kind.SYNONYM, style | spelling << 2, is_shared)
    entries = entries_of(keys, members[groups] + member * ~is_shared, kinds, details)[is_own]
    text = checked(arrays, "labels", np.uint8, None).tobytes()
    edges = pairwise(checked(arrays, "label_ends", np.uint32, None).tolist())
    labels = [text[start:end].decode().partition("\t")[::2] for start, end in edges]
    traits = np.zeros((len(members) - 1, len(Trait)), np.uint8)
    traits[:, list(_TRAITS)] = arrays["traits"][:, list(_TRAITS.values())]
    traits[:, Trait.VERTEBRATE] = np.array([*map(is_vertebrate, settings["taxa"])])[arrays["species"][members[:-1]]]
    own = {"type": GENE, "prefix": settings["prefix"], "concepts": len(labels), "taxa": settings["taxa"]}
    own |= {"spelling": VERSION_1._asdict(), "whole_names": settings["rules"]["whole_names"], "known_bits": _KEY_BITS}
    kept = {
        "sizes": np.diff(members).astype(np.uint8),
        "species": arrays["species"],
        "signatures": arrays["signatures"],
    }
    index = finished(Catalog(own, kept | nested("labels", Labels.pack(labels)), entries, traits))
    return index.settings, index.arrays
