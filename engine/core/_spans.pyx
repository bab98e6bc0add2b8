"""Joining tables of spans, and choosing among them. A span is a row: start, end, type."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memchr, memset

from operator import itemgetter

import numpy as np

cdef object EDGES = itemgetter(0, 1)

cdef struct Cursor:
    const int32_t *span
    const int32_t *end
    int32_t *row


def join(list spans, list posteriors):
    """The distinct spans in order, and the tables' posteriors side by side. Each table is in order of start."""
    cdef Py_ssize_t tables = len(spans), total = sum(map(len, spans)), count = 0, at = 0, k, i, j, group, column = 0
    cdef const int32_t[:, ::1] own
    cdef const float[:, :] values
    joined = np.empty((total + 1, 3), np.int32)
    cdef int32_t[:, ::1] out = joined
    cdef int32_t[::1] rows = np.empty(total + 1, np.int32)
    cdef uint8_t[::1] memory = np.zeros(tables * sizeof(Cursor) + 1, np.uint8)
    cdef Cursor *cursors = <Cursor *> &memory[0]
    cdef const int32_t *span
    cdef int64_t start
    for k in range(tables):
        own = spans[k]
        if own.shape[1] != 3 or own.shape[0] != len(posteriors[k]):
            raise ValueError("the spans do not fit their posteriors")
        if own.shape[0]:
            cursors[k] = Cursor(&own[0, 0], &own[0, 0] + 3 * own.shape[0], &rows[at])
        at += own.shape[0]
    with nogil:
        while True:
            start = -1
            for k in range(tables):
                if cursors[k].span < cursors[k].end and (start < 0 or cursors[k].span[0] < start):
                    start = cursors[k].span[0]
            if start < 0:
                break
            # The few spans with this start are sorted by insertion, and then each is told its row.
            group = count
            for k in range(tables):
                span = cursors[k].span
                while span < cursors[k].end and span[0] == start:
                    i = place(out, group, count, span)
                    if i == count or out[i, 1] != span[1] or out[i, 2] != span[2]:
                        for j in range(count, i, -1):
                            out[j, 1], out[j, 2] = out[j - 1, 1], out[j - 1, 2]
                        out[count, 0], out[i, 1], out[i, 2] = start, span[1], span[2]
                        count += 1
                    span += 3
            for k in range(tables):
                while cursors[k].span < cursors[k].end and cursors[k].span[0] == start:
                    cursors[k].row[0] = place(out, group, count, cursors[k].span)
                    cursors[k].span += 3
                    cursors[k].row += 1
    for k in range(tables):
        if cursors[k].span < cursors[k].end:
            raise ValueError("a span starts before 0")
    table = np.zeros((count, sum([part.shape[1] for part in posteriors])), np.float32)
    cdef float[:, ::1] cells = table
    at = 0
    for values in posteriors:
        for i in range(values.shape[0]):
            for j in range(values.shape[1]):
                cells[rows[at + i], column + j] = values[i, j]
        at, column = at + values.shape[0], column + values.shape[1]
    return joined[:count], table


cdef inline Py_ssize_t place(int32_t[:, ::1] out, Py_ssize_t i, Py_ssize_t count, const int32_t *span) noexcept nogil:
    while i < count and (out[i, 1] < span[1] or out[i, 1] == span[1] and out[i, 2] < span[2]):
        i += 1
    return i


def average(const float[:, :] posteriors):
    result = np.zeros(posteriors.shape[0], np.float32)
    cdef float[::1] means = result
    cdef Py_ssize_t i, j
    for i in range(posteriors.shape[0]):
        for j in range(posteriors.shape[1]):
            means[i] += posteriors[i, j]
        means[i] /= max(posteriors.shape[1], 1)
    return result


def without_overlaps(const int32_t[:, ::1] spans, const int64_t[::1] order, Py_ssize_t size):
    """Take the spans in `order`, passing over any that overlaps one already taken. All lie within 0:size."""
    result = np.zeros(spans.shape[0], np.bool_)
    cdef uint8_t[::1] taken = result.view(np.uint8), covered = np.zeros(size + 1, np.uint8)
    cdef Py_ssize_t i, start, end
    with nogil:
        for i in range(order.shape[0]):
            start, end = spans[order[i], 0], spans[order[i], 1]
            if 0 <= start < end <= size and not memchr(&covered[start], 1, end - start):
                memset(&covered[start], 1, end - start)
                taken[order[i]] = 1
    return result.nonzero()[0]


def slices(list texts, const int32_t[::1] bounds, const int32_t[:, ::1] spans):
    """The text of each row. Rows bounds[d]:bounds[d + 1] lie in texts[d]."""
    cdef Py_ssize_t d, i
    return [(<str> texts[d])[spans[i, 0]:spans[i, 1]] for d in range(len(texts)) for i in range(bounds[d], bounds[d + 1])]


def mentions(make, table):
    """A Mention for each row of a MentionTable. `make` is the class; its slow __init__ is done here."""
    cdef const int32_t[:, ::1] spans = table.spans
    cdef const int32_t[::1] concepts = table.concepts
    cdef const double[::1] scores = table.scores, id_scores = table.id_scores
    cdef list results = [], texts = table.names, types = table.type_names, labels = table.labels
    cdef Py_ssize_t i
    new = object.__new__
    for i in range(spans.shape[0]):
        mention = new(make)
        mention.start, mention.end, mention.text = spans[i, 0], spans[i, 1], texts[i]
        mention.type, mention.score, mention.meta = types[spans[i, 2]], scores[i], None
        mention.ids, mention.symbol, mention.taxon, mention.family, mention.gene = labels[concepts[i]]
        mention.id_score = id_scores[i] if id_scores[i] == id_scores[i] else None
        results.append(mention)
    return results


def on_tokens(const int32_t[:, ::1] tokens, list spans):
    """`token_spans`, for triples of start, minus end, and type."""
    cdef Py_ssize_t start, end, first = 0, after = 0
    cdef list kept = []
    spans.sort(key=EDGES)
    for start, end, kind in spans:
        while first < tokens.shape[0] and tokens[first, 1] <= start:
            first += 1
        if after <= first < tokens.shape[0] and tokens[first, 0] < -end:
            after = first
            while after < tokens.shape[0] and tokens[after, 0] < -end:
                after += 1
            kept.append((first, after, kind))
    return kept
