"""The table of names as plain columns, to and from its packed form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genepipe.core.key_index import KeyIndex
from genepipe.core.model_file import nested
from genepipe.entities.spelling import Spelling
from genepipe.linking._keys import Speller
from genepipe.linking._lookup import Kind, Note
from genepipe.linking.index import Index

ENTRY = np.dtype([("key", "u8"), ("concept", "u4"), ("kind", "u1"), ("detail", "u1")])
MOST_DETAIL = 63
Entries = NDArray[Any]


def entries_of(keys: ArrayLike, concepts: ArrayLike, kinds: ArrayLike, details: ArrayLike = 0) -> Entries:
    rows = np.zeros(np.size(keys), ENTRY)
    rows["key"], rows["concept"], rows["kind"], rows["detail"] = keys, concepts, kinds, details
    return rows


def entries_for(
    spelling: Spelling, names: Sequence[str], concepts: ArrayLike, kinds: ArrayLike
) -> tuple[Entries, NDArray[np.intp]]:
    """An entry for each key of each name, and the name's place. The detail of a symbol is how it is spelled."""
    tight, bag, _, style, spelled, words = Speller(spelling).keys(list(names)).T
    rows = entries_of(tight, concepts, kinds)
    is_symbol = rows["kind"] <= Kind.SYNONYM
    rows["detail"] = (style | spelled << np.uint64(2)) * is_symbol
    is_code = np.array([" " not in name for name in names], bool) & is_symbol & spelling.codes
    has_bag = (bag > 0) & (bag != tight) & ~is_code & (words <= spelling.bag_words)
    has_tight = (tight > 0) & (~has_bag | (words <= spelling.tight_words))
    places = np.concatenate([has_tight.nonzero()[0], has_bag.nonzero()[0]])
    both = rows[places]
    both["key"] = np.concatenate([tight[has_tight], bag[has_bag]])
    return both, places


def counted(spelling: Spelling, counts: Mapping[tuple[str, int], float], kind: int) -> Entries:
    """Entries from the number of documents for each name and concept, or name and `Note`."""
    names, concepts = [name for name, _ in counts], [concept for _, concept in counts]
    rows, places = entries_for(spelling, names, concepts, kind)
    if kind == Kind.NOTE:  # what the literature says of EGFR does not hold for eGFR
        tight, _, _, style, *_ = Speller(spelling).keys(names)[places].T
        by_style = (rows["concept"] >= Note.USED) & (rows["concept"] <= Note.OTHER_DEFINITION)
        kept = ~by_style | (rows["key"] == tight)
        rows["key"] += (style + np.uint64(1)) * by_style
        rows, places = rows[kept], places[kept]
    return summed(rows, np.array([*counts.values()])[places])


def summed(rows: Entries, counts: NDArray[Any]) -> Entries:
    """One entry for each key and concept, whose detail is the sum of its counts."""
    order = np.lexsort((rows["concept"], rows["key"]))
    starts = run_starts(rows[order], "key", "concept")
    rows = rows[order[starts]]
    rows["detail"] = np.minimum(np.ceil(8 * np.log1p(np.bincount(starts.cumsum() - 1, counts[order]))), MOST_DETAIL)
    return rows


def run_starts(rows: Entries, *fields: str) -> NDArray[np.bool_]:
    """Which rows differ from the one before in one of `fields`."""
    starts = np.ones(len(rows), bool)
    starts[1:] = np.logical_or.reduce([rows[field][1:] != rows[field][:-1] for field in fields])
    return starts


def pack(rows: Entries, bits: int | None = None) -> dict[str, NDArray[Any]]:
    """Where a name has too many meanings, the first ones are kept, so symbols and names in use come first."""
    bits = bits or max(1, (len(rows) // 6).bit_length())
    keys = rows["key"] & np.uint64(2**64 - 2 ** (64 - bits) | 2**32 - 1)
    order = np.lexsort(((rows["kind"] != Kind.SYMBOL) & (rows["kind"] < Kind.ANNOTATED), keys))
    rows = rows[order]
    entries = rows["concept"] << 10 | rows["kind"].astype(np.uint32) << 6 | rows["detail"]
    return {**nested("keys", KeyIndex.build(keys[order], bits).arrays()), "entries": entries}


def unpack(index: Index) -> Entries:
    """Of each key, only the bits that the index stores."""
    packed = index.arrays["entries"]
    return entries_of(index.keys.keys(), packed >> 10, packed >> 6 & 15, packed & 63)
