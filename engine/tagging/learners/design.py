"""The tokens × features matrix, kept as a product so that a word type's features are summed once.

    X = token_rows · row_features + token_features

A row is a cell value at one offset, such as "the word `kinase`, one to the right". `token_features` holds the
conjunctions, which belong to no single word.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from genepipe.core import Column, Floats, Indices, _hashing
from genepipe.core.key_index import Keys
from genepipe.tagging.decoding.states import neighbours
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.templates import Conjunction, Parts, Window, seeds
from genepipe.tagging.learners._algebra import padded, product, unpadded_sum


@dataclass(eq=False)
class Design:
    token_rows: sparse.csr_array
    row_features: sparse.csr_array
    token_features: sparse.csr_array
    bounds: Indices  # each sentence's first token, then the number of tokens
    central: NDArray[np.bool_]  # the features that read one cell at offset 0
    on_moves: NDArray[np.bool_]  # those that score the move between two labels

    def __post_init__(self) -> None:
        factors = self.token_rows, self.row_features, self.token_features
        self.token_rows, self.row_features, self.token_features = map(as_csr, factors)

    @property
    def features(self) -> int:
        return int(self.row_features.shape[1])

    @property
    def scores_moves(self) -> bool:
        return bool(self.on_moves.any())

    def matrix(self) -> sparse.csr_array:
        """X itself, for learners that need it spelled out."""
        return as_csr(self.token_rows @ self.row_features + self.token_features)

    def scores(self, weights: Floats, threads: int = 1) -> Floats:
        """X · weights"""
        return _product((self.token_rows, self.row_features, self.token_features), weights, threads)

    def totals(self, per_token: Floats, threads: int = 1) -> Floats:
        """Xᵀ · per_token"""
        return _product(self._transposed, per_token, threads)

    @cached_property
    def _transposed(self) -> list[sparse.csr_array]:
        return [as_csr(factor.T) for factor in (self.row_features, self.token_rows, self.token_features)]

    def squared_totals(self) -> Floats:
        """Σ over tokens of each feature's squared value: its frequency, if it is 0 or 1."""
        uses = self.token_rows.sum(axis=0)
        squares: Floats = self.row_features.power(2).T @ uses + self.token_features.power(2).sum(axis=0)
        return squares

    def sentences(self, kept: NDArray[np.bool_]) -> Design:
        """The same features, on some of the sentences."""
        sizes = np.diff(self.bounds)
        tokens = np.flatnonzero(np.repeat(kept, sizes))
        bounds = np.concatenate([[0], np.cumsum(sizes[kept])]).astype(np.int32)
        return replace(
            self, token_rows=self.token_rows[tokens], token_features=self.token_features[tokens], bounds=bounds
        )

    def with_columns(self, extra: sparse.csr_array) -> Design:
        """`extra`, tokens × new features, goes after the design's own."""
        rows = sparse.hstack([self.row_features, sparse.csr_array((self.row_features.shape[0], extra.shape[1]))])
        masks = (np.pad(own, (0, extra.shape[1])) for own in (self.central, self.on_moves))
        return Design(self.token_rows, rows, sparse.hstack([self.token_features, extra]), self.bounds, *masks)

    def only_columns(self, kept: NDArray[np.bool_]) -> Design:
        masks = self.central[kept], self.on_moves[kept]
        return Design(*self._used(self.row_features[:, kept]), self.token_features[:, kept], self.bounds, *masks)

    def only_rows(self, row_features: sparse.csr_array) -> Design:
        """With other values in the rows, and no conjunctions."""
        nothing = sparse.csr_array(self.token_features.shape)
        return Design(*self._used(row_features), nothing, self.bounds, self.central, self.on_moves)

    def _used(self, row_features: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
        used = np.diff(row_features.indptr) > 0
        return self.token_rows[:, used], row_features[used]

    @cached_property
    def central_only(self) -> Design:
        """The other features stay, but no token has them."""
        return self.only_rows(self.row_features @ sparse.diags_array(self.central.astype(np.float32)))

    @cached_property
    def merged(self) -> tuple[Design, sparse.csr_array]:
        """A smaller design with the same optimum under an L2 penalty, and the matrix that maps its weights back.

        Most features occur once, beside others that occur only there. Equal columns get equal weights, so k of them
        act as one with √k times the value. A random projection tells which are equal.
        """
        random = np.random.default_rng(0)
        used = np.flatnonzero(self.token_rows.sum(axis=0))
        row_features = self.row_features[used]
        signatures = row_features.T @ random.random(len(used))
        signatures += self.token_features.T @ random.random(self.token_features.shape[0])
        present = np.flatnonzero(signatures)
        _, firsts, groups, sizes = np.unique(
            signatures[present], return_index=True, return_inverse=True, return_counts=True
        )
        groups_in_order = np.argsort(np.argsort(firsts))[groups]  # neighbours stay neighbours in memory
        shares = (1 / np.sqrt(sizes[groups])).astype(np.float32)
        spread = as_csr(sparse.coo_array((shares, (present, groups_in_order)), (self.features, len(sizes))))
        factors = self.token_rows[:, used], row_features @ spread, self.token_features @ spread
        return Design(*factors, self.bounds, *np.zeros((2, len(sizes)), np.bool_)), spread


class FeatureIndex(NamedTuple):
    """What each column of a design stands for."""

    keys: Keys
    templates: Indices  # the number of its template in the feature set
    scales: Floats  # the design holds the feature's value times this


def build_design(features: FeatureSet, columns: Mapping[str, Column], bounds: Indices) -> tuple[Design, FeatureIndex]:
    tokens = int(bounds[-1])
    everyone = np.arange(tokens, dtype=np.int32)
    token_rows, row_features, token_features = _Entries(), _Entries(), _Entries()
    first_rows: dict[tuple[int, tuple[int, ...]], int] = {}
    parts: dict[object, Parts] = {}
    keys: list[Keys] = []
    rows = count = 0
    for (template, scale), seed in zip(features.templates.items(), seeds(list(features.templates)), strict=True):
        if isinstance(template, Window):
            values, codes = columns[template.column]
            if (slot := (id(codes), template.offsets)) not in first_rows:
                first_rows[slot] = rows
                for offset in template.offsets:
                    seen = neighbours(codes, bounds, offset, -1)
                    token_rows.add(everyone[seen >= 0], rows + seen[seen >= 0], 1)
                rows += len(values)
            if template.reading not in parts:
                parts[template.reading] = template.parts(values)
            owners, hashes, amounts = parts[template.reading]
            own, numbers = _distinct(_hashing.combine(np.full(len(hashes), seed), hashes))
            row_features.add(first_rows[slot] + owners, count + numbers, amounts * scale)
        else:
            own, numbers = _distinct(_conjunction_keys(template, seed, columns, bounds))
            token_features.add(everyone, count + numbers, scale)
        keys.append(own)
        count += len(own)
    templates = np.repeat(np.arange(len(keys), dtype=np.int32), [len(own) for own in keys])
    central = np.array([isinstance(own, Window) and own.offsets == (0,) for own in features.templates])[templates]
    on_moves = np.array([own.on_moves for own in features.templates])[templates]
    factors = token_rows.matrix(tokens, rows), row_features.matrix(rows, count), token_features.matrix(tokens, count)
    scales = np.array(list(features.templates.values()), np.float32)[templates]
    return Design(*factors, bounds, central, on_moves), FeatureIndex(np.concatenate(keys), templates, scales)


def _conjunction_keys(template: Conjunction, seed: np.uint64, columns: Mapping[str, Column], bounds: Indices) -> Keys:
    keys = np.full(bounds[-1], seed)
    for name, offset in template.terms:
        hashes = np.append(_hashing.hash_cells(columns[name].values), np.uint64(0))
        keys = _hashing.combine(keys, hashes[neighbours(columns[name].codes, bounds, offset, -1)])
    return keys


def _distinct(keys: Keys) -> tuple[Keys, Indices]:
    """The distinct keys in order of first sight, which keeps a pass over the data near in memory."""
    distinct, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return distinct[order], np.argsort(order).astype(np.int32)[numbers]


class _Entries:
    def __init__(self) -> None:
        self._parts = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]

    def add(self, rows: NDArray[Any], columns: NDArray[Any], values: Floats | float) -> None:
        self._parts.append((rows, columns, np.broadcast_to(np.asarray(values, np.float32), rows.shape)))

    def matrix(self, height: int, width: int) -> sparse.coo_array:
        rows, columns, values = map(np.concatenate, zip(*self._parts, strict=True))
        return sparse.coo_array((values, (rows, columns)), (height, width))


def as_csr(matrix: sparse.sparray) -> sparse.csr_array:
    """CSR with the types that the kernels and scikit-learn take."""
    csr = matrix.tocsr()
    indices, starts = csr.indices.astype(np.int32, copy=False), csr.indptr.astype(np.int32, casting="unsafe")
    if csr.nnz > np.iinfo(np.int32).max:
        raise MemoryError
    return sparse.csr_array((csr.data.astype(np.float32, copy=False), indices, starts), csr.shape)


def _product(factors: Sequence[sparse.csr_array], dense: Floats, threads: int) -> Floats:
    """(outer · inner + direct) · dense"""
    (outer, inner, direct), wide = factors, padded(dense)
    by_rows = product(outer, product(inner, wide, threads), threads)
    return unpadded_sum(by_rows, product(direct, wide, threads), dense.shape[1])
