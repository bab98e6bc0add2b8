"""Designs with more features, or with fewer."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from genepipe.tagging.learners.design import Design, as_csr


def with_columns(design: Design, extra: sparse.csr_array) -> Design:
    """`extra`, tokens × new features, goes after the design's own."""
    rows = design.row_features
    wider = sparse.csr_array((rows.data, rows.indices, rows.indptr), (rows.shape[0], rows.shape[1] + extra.shape[1]))
    masks = (None if own is None else np.pad(own, (0, extra.shape[1])) for own in (design.central, design.on_moves))
    return Design(
        design.token_rows, as_csr(wider), as_csr(sparse.hstack([design.token_features, extra])), design.bounds, *masks
    )


def only_columns(design: Design, kept: NDArray[np.bool_]) -> Design:
    row_features = design.row_features[:, kept]
    used = np.diff(row_features.indptr) > 0
    factors = design.token_rows[:, used], row_features[used], design.token_features[:, kept]
    masks = (None if own is None else own[kept] for own in (design.central, design.on_moves))
    return Design(as_csr(factors[0]), as_csr(factors[1]), as_csr(factors[2]), design.bounds, *masks)
