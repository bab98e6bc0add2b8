"""The table of names as plain columns, to and from its packed form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genepipe.core.model_file import Arrays
from genepipe.linking._linking import Kind, keys_of
from genepipe.linking.index import BUCKETS

# From the lowest bit; the 28 above them hold the key's fingerprint.
_FIELDS = {"detail": 5, "style": 2, "kind": 3, "member": 4, "group": 22}
KEY_BITS = np.uint64(0xFFFF_0000_0FFF_FFFF)  # the bucket and the fingerprint
ENTRY = np.dtype([("key", "u8"), ("group", "u4"), ("kind", "u1"), ("member", "u1"), ("style", "u1"), ("detail", "u1")])
WHOLE_GROUP = 15
MOST_DETAIL = 31
_MOST_TIGHT_TOKENS = 3  # longer full names are found by their bag of words alone

Entries = NDArray[Any]


def entries_for(names: Sequence[str], kinds: ArrayLike, groups: ArrayLike = 0, members: ArrayLike = 0) -> Entries:
    """An entry for each key of each name. The detail is its spelling."""
    tight, bag, _, style, spelling, tokens = keys_of(list(names)).T
    rows = np.zeros(len(names), ENTRY)
    rows["kind"], rows["group"], rows["member"], rows["style"], rows["detail"] = kinds, groups, members, style, spelling
    is_symbol = rows["kind"] <= Kind.SYNONYM
    has_tight = (tight > 0) & (is_symbol | (bag == 0) | (tokens <= _MOST_TIGHT_TOKENS))
    has_bag = (bag > 0) & (bag != tight) & ~(is_symbol & np.array([" " not in name for name in names], bool))
    both = np.concatenate([rows[has_tight], rows[has_bag]])
    both["key"] = np.concatenate([tight[has_tight], bag[has_bag]]) & KEY_BITS
    return both


def sorted_by(rows: Entries, *fields: str) -> Entries:
    return rows[np.lexsort([rows[field] for field in reversed(fields)])]


def run_starts(rows: Entries, *fields: str) -> NDArray[np.bool_]:
    """Which rows differ from the one before in one of `fields`."""
    starts = np.ones(len(rows), bool)
    starts[1:] = np.logical_or.reduce([rows[field][1:] != rows[field][:-1] for field in fields])
    return starts


def pack(rows: Entries) -> dict[str, NDArray[Any]]:
    rows = rows[np.argsort(rows["key"], kind="stable")]
    packed = rows["key"] & np.uint64(0xFFF_FFFF)
    for field, bits in reversed(_FIELDS.items()):
        packed = packed << np.uint64(bits) | rows[field]
    buckets = np.searchsorted(rows["key"] >> np.uint64(48), np.arange(BUCKETS + 1, dtype=np.uint64))
    return {"entries": packed, "buckets": buckets.astype(np.uint32)}


def unpack(arrays: Arrays) -> Entries:
    packed = arrays["entries"]
    rows = np.zeros(len(packed), ENTRY)
    for field, bits in _FIELDS.items():
        rows[field], packed = packed & np.uint64((1 << bits) - 1), packed >> np.uint64(bits)
    rows["key"] = packed | np.repeat(np.arange(BUCKETS, dtype=np.uint64), np.diff(arrays["buckets"])) << np.uint64(48)
    return rows
