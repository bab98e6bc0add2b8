"""Choosing spans that do not overlap."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr, memset

import numpy as np


def without_overlaps(const int64_t[::1] starts, const int64_t[::1] ends, const int64_t[::1] order, Py_ssize_t size):
    """Take the spans in `order`, passing over any that overlaps one already taken. All lie within 0:size."""
    result = np.zeros(starts.shape[0], np.uint8)
    cdef uint8_t[::1] taken = result, covered = np.zeros(size + 1, np.uint8)
    cdef Py_ssize_t i, span
    with nogil:
        for i in range(order.shape[0]):
            span = order[i]
            if 0 <= starts[span] < ends[span] <= size and not memchr(&covered[starts[span]], 1, ends[span] - starts[span]):
                memset(&covered[starts[span]], 1, ends[span] - starts[span])
                taken[span] = 1
    return np.flatnonzero(result)
