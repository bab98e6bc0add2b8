"""An index of gene names: its arrays, and opening it where it lies.

entries     u64 (names)       a name's key and meaning, sorted; lookup.pxi gives the bits
buckets     u32 (65,537)      where the entries of each 16-bit key prefix start
members     u32 (groups + 1)  where each group of orthologues starts among the genes
signatures  u64 (groups)      a bit for each word of the group's full names
traits      u8  (groups, 8)   how well known the group is; features.pxi names the columns
species     u16 (genes)       a place in the setting `taxa`
labels      u8                each gene's id, a tab and its symbol, in UTF-8
label_ends  u32 (genes + 1)
weights     f32 (3, 73, 16)   the networks that choose the species, the group and the member
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core.model_file import Arrays, ModelFile, checked
from genepipe.errors import ModelError
from genepipe.linking._linking import FEATURE_WIDTH, HIDDEN_UNITS, Stage, Trait

KIND = "index"
SHIPPED = "gene-ids"
LAYOUT = 1  # of the keys, arrays and features together
BUCKETS = 1 << 16
MOST_MEMBERS = 15
MOST_GENES = 4_000_000
WEIGHTS_SHAPE = (len(Stage), FEATURE_WIDTH + 1, HIDDEN_UNITS)


class Rules(NamedTuple):
    """When a name gets no id."""

    least_certainty: float = 0.2  # the best group's probability is below this
    least_for_family: float = 0.25  # or this, for a name that is also a family's
    least_lead: float = 1.1  # or is less than this many times the next group's
    most_foreign: float = 0.65  # the gene is of a species that the index lacks with more than this probability
    whole_names: bool = False  # only a part of the name is known


class Index:
    def __init__(self, settings: Mapping[str, Any], arrays: Arrays, checksum: str = "") -> None:
        self.settings, self.arrays, self.checksum = dict(settings), arrays, checksum
        self.taxa = [int(taxon) for taxon in settings["taxa"]]
        self.rules = Rules(*(kind(settings["rules"][name]) for name, kind in _RULE_TYPES.items()))
        self._prefix = "" + settings["prefix"]
        groups = len(checked(arrays, "signatures", np.uint64, None))
        species = checked(arrays, "species", np.uint16, None)
        entries, labels = checked(arrays, "entries", np.uint64, None), checked(arrays, "labels", np.uint8, None)
        checked(arrays, "traits", np.uint8, groups, len(Trait))
        _check_ranges(arrays, "buckets", BUCKETS, len(entries))
        sizes = _check_ranges(arrays, "members", groups, len(species))
        _check_ranges(arrays, "label_ends", len(species), len(labels))
        if not len(entries) or sizes.max() > MOST_MEMBERS or species.max() >= len(self.taxa):
            raise ValueError("a group or a species is out of range")
        if not (np.abs(checked(arrays, "weights", np.float32, *WEIGHTS_SHAPE)) < 1e3).all():
            raise ValueError("a weight is out of range")
        self._labels, self._ends = labels.data, arrays["label_ends"].data

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None) -> Index:
        if path is not None and path != SHIPPED and not os.path.isfile(path):  # noqa: PTH113
            raise ModelError(f"{path}: no such index; make one with build-index, or leave out --index")
        try:
            file = ModelFile.open(SHIPPED if path is None else path)
        except ModelError as error:
            raise ModelError(str(error).replace("see --model", "make an index with build-index")) from None
        if file.kind != KIND:
            raise ModelError(f"{file.path}: this is a {file.kind} model, and --index needs one from build-index")
        with file.validating():
            if file.settings["layout"] != LAYOUT:
                raise ModelError(
                    f"{file.path}: the index has layout {file.settings['layout']}, and this genepipe reads {LAYOUT}; "
                    "upgrade genepipe, or run build-index again"
                )
            return cls(file.settings, file.arrays, file.checksum)

    def __len__(self) -> int:
        return len(self.arrays["species"])

    def label(self, gene: int) -> tuple[str, str]:
        """The id and the symbol."""
        id, _, symbol = str(self._labels[self._ends[gene] : self._ends[gene + 1]], "utf-8", "replace").partition("\t")
        return self._prefix + id, symbol


_RULE_TYPES = {name: type(default) for name, default in Rules._field_defaults.items()}


def _check_ranges(arrays: Arrays, name: str, count: int, total: int) -> NDArray[np.uint32]:
    """The sizes of `count` ranges that must follow one another from 0 to `total`."""
    edges = checked(arrays, name, np.uint32, count + 1)
    if edges[0] != 0 or edges[-1] != total or (edges[1:] < edges[:-1]).any():
        raise ValueError(f"array {name} is out of order")
    return np.diff(edges)
