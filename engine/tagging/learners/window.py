"""A window network's hidden units for some sentences of a design, and the gradient back through them."""

import numpy as np
from scipy import sparse

from genepipe.core import Floats, Indices
from genepipe.nn.layers import Weights
from genepipe.tagging.decoding.network import OFFSETS
from genepipe.tagging.learners._algebra import multiply_transposed, product
from genepipe.tagging.learners.design import Design

_REACH = max(OFFSETS)
_FREQUENT = 8  # a value with more tokens in one step keeps all its features, since each of them would lose the same


class Hidden:
    """`sums` are the units before the rectifier. `drop` is a long run of factors for the features, some of them 0."""

    def __init__(self, design: Design, sentences: Indices, weights: Weights, drop: Floats | None = None) -> None:
        sizes = design.bounds[sentences + 1] - design.bounds[sentences]
        self.bounds = np.concatenate([[0], sizes.cumsum()], dtype=np.int32, casting="unsafe")
        self.tokens = np.repeat(design.bounds[sentences] - self.bounds[:-1], sizes) + np.arange(self.bounds[-1])
        self._weights, (rows, by_row) = weights, _compact(design.token_rows[self.tokens])
        features = design.row_features[rows]
        if drop is not None:
            rare = np.repeat(np.bincount(by_row.indices, minlength=len(rows)) <= _FREQUENT, np.diff(features.indptr))
            features.data *= np.where(rare, np.resize(drop[: features.nnz], features.nnz), 1)
        # Each token's own features are taken as one more row.
        if design.token_features.nnz:
            features = sparse.vstack([features, design.token_features[self.tokens]], format="csr")
            by_row = sparse.hstack([by_row, sparse.eye_array(len(self.tokens), dtype=np.float32)], format="csr")
        is_central = np.zeros(features.shape[0], np.bool_)
        filled = np.diff(features.indptr) > 0
        is_central[filled] = design.central[features.indices[features.indptr[:-1][filled]]]
        self.features, self._features = _compact(features)
        self._central, self._direct = _kept(by_row, is_central), _kept(by_row, ~is_central & filled)
        values = product(features, weights["table"])
        self._places = np.arange(len(self.tokens)) + np.repeat(np.arange(len(sizes)) * _REACH, sizes)
        self._windows, window = self._around(product(self._central, values)), weights["window"]
        self.sums: Floats = self._windows @ window.reshape(-1, window.shape[2]) + weights["offsets"]
        if self._direct.nnz:
            self.sums += product(self._direct, values)

    def _around(self, rows: Floats) -> Floats:
        """Each token's window of rows. The sentences are laid out with gaps of zeros, so that it is a plain stretch."""
        laid_out = np.zeros((self._places[-1] + 1 + 2 * _REACH, rows.shape[1]), np.float32)
        laid_out[self._places + _REACH] = rows
        shape = (len(laid_out) - 2 * _REACH, len(OFFSETS) * rows.shape[1])
        return np.lib.stride_tricks.as_strided(laid_out, shape, laid_out.strides)[self._places]

    def gradients(self, slope: Floats) -> Weights:
        """The table's is for the rows `features`."""
        window = self._weights["window"]
        mirrored = window[::-1].transpose(0, 2, 1).reshape(-1, slope.shape[1])
        values = multiply_transposed(self._central, self._around(slope) @ mirrored)
        if self._direct.nnz:
            values += multiply_transposed(self._direct, slope)
        table = multiply_transposed(self._features, values)
        return {"table": table, "window": (self._windows.T @ slope).reshape(window.shape), "offsets": slope.sum(axis=0)}


def _compact(matrix: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    """The columns that are in use, and the matrix of those alone."""
    used = np.zeros(matrix.shape[1], np.bool_)
    used[matrix.indices] = True
    columns, places = used.nonzero()[0], np.empty(matrix.shape[1], np.int32)
    places[columns] = np.arange(len(columns))
    shape = matrix.shape[0], len(columns)
    return columns, sparse.csr_array((matrix.data, places[matrix.indices], matrix.indptr), shape)


def _kept(matrix: sparse.csr_array, columns: np.ndarray) -> sparse.csr_array:
    kept = matrix.copy()
    kept.data *= columns[matrix.indices]
    kept.eliminate_zeros()
    return kept
