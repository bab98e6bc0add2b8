"""Joining tables of spans, and choosing among them. A span is a row: start, end, type."""

from libc.math cimport rint
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport qsort
from libc.string cimport memchr, memset

from operator import itemgetter

import numpy as np

from genepipe.core.text.characters cimport Text, at, view

cdef object EDGES = itemgetter(0, 1)

cdef struct Ranked:
    float rank
    int32_t row

cdef struct Cursor:
    const int32_t *span
    const int32_t *end
    int32_t *row


def join(list spans, list posteriors):
    """The distinct spans in order, and the tables' posteriors side by side. Each table is in order of start."""
    cdef Py_ssize_t tables = len(spans), total = sum(map(len, spans)), count = 0, taken = 0, k, i, j, group, column = 0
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
            cursors[k] = Cursor(&own[0, 0], &own[0, 0] + 3 * own.shape[0], &rows[taken])
        taken += own.shape[0]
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
    taken = 0
    for values in posteriors:
        for i in range(values.shape[0]):
            for j in range(values.shape[1]):
                cells[rows[taken + i], column + j] = values[i, j]
        taken, column = taken + values.shape[0], column + values.shape[1]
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


cdef int by_rank(const void *one, const void *other) noexcept nogil:
    cdef const Ranked *a = <const Ranked *> one
    cdef const Ranked *b = <const Ranked *> other
    return (a.rank < b.rank) - (a.rank > b.rank) or a.row - b.row


def choose(const int32_t[:, ::1] spans, const float[:] scores, const float[:] ranks, list thresholds, Py_ssize_t size):
    """The rows whose score reaches their type's threshold, less any that overlaps a better one that stays.

    They lie within 0:size, in order of start.
    """
    cdef Py_ssize_t i, k, first = 0, count = 0, reach = 0, rows = spans.shape[0]
    cdef int32_t[::1] chosen = np.empty(rows + 1, np.int32)
    cdef uint8_t[::1] memory = np.empty(len(thresholds) * sizeof(float) + (rows + 1) * sizeof(Ranked) + size, np.uint8)
    cdef float *least = <float *> &memory[0]
    cdef Ranked *rivals = <Ranked *> (least + len(thresholds))
    cdef uint8_t *covered = <uint8_t *> (rivals + rows + 1)
    cdef const int32_t *span
    for k in range(len(thresholds)):
        least[k] = thresholds[k]
    for i in range(rows):
        chosen[count], count = i, count + (scores[i] >= least[spans[i, 2]])
    for i in range(count):
        rivals[i - first], reach = Ranked(ranks[chosen[i]], i), max(reach, spans[chosen[i], 1])
        if i + 1 < count and spans[chosen[i + 1], 0] < reach:
            continue
        if i > first:
            qsort(rivals, i + 1 - first, sizeof(Ranked), by_rank)
            memset(covered + spans[chosen[first], 0], 0, reach - spans[chosen[first], 0])
            for k in range(i + 1 - first):
                span = &spans[chosen[rivals[k].row], 0]
                if memchr(covered + span[0], 1, span[1] - span[0]):
                    chosen[rivals[k].row] = -1
                else:
                    memset(covered + span[0], 1, span[1] - span[0])
        first = i + 1
    k = 0
    for i in range(count):
        chosen[k], k = chosen[i], k + (chosen[i] >= 0)
    return chosen.base[:k]


def in_own_texts(const int32_t[:, ::1] spans, const int32_t[::1] origins, const int32_t[:, ::1] tokens):
    """Spans that count the characters of their own texts, and where each text's begin. See `CandidateTable`."""
    cdef int32_t[:, ::1] out = np.empty((spans.shape[0], 3), np.int32)
    cdef int32_t[::1] bounds = np.zeros(origins.shape[0], np.int32)
    cdef Py_ssize_t d, i = 0
    for d in range(origins.shape[0] - 1):
        while i < spans.shape[0] and spans[i, 0] < origins[d + 1]:
            out[i, 0] = spans[i, 0] - origins[d] if tokens is None else tokens[spans[i, 0], 0]
            out[i, 1] = spans[i, 1] - origins[d] if tokens is None else tokens[spans[i, 1] - 1, 1]
            out[i, 2] = spans[i, 2]
            i += 1
        bounds[d + 1] = i
    return out.base[:i], bounds.base


def in_tokens(
    const int32_t[:, ::1] spans, const int32_t[::1] origins, const int32_t[:, ::1] tokens, const int32_t[::1] text_tokens
):
    """The inverse of `in_own_texts`. An edge becomes the first token that does not start before it."""
    cdef int32_t[:, ::1] out = np.array(spans)
    cdef Py_ssize_t d, t, i = 0
    for d in range(origins.shape[0] - 1):
        t = text_tokens[d]
        while i < spans.shape[0] and spans[i, 0] < origins[d + 1]:
            while t < text_tokens[d + 1] and tokens[t, 0] < spans[i, 0] - origins[d]:
                t += 1
            out[i, 0] = out[i, 1] = t
            while out[i, 1] < text_tokens[d + 1] and tokens[out[i, 1], 0] < spans[i, 1] - origins[d]:
                out[i, 1] += 1
            i += 1
    return out.base


def rounded(const float[:] scores, const int32_t[::1] rows, int digits):
    cdef double[::1] out = np.empty(rows.shape[0])
    cdef double scale = 10.0 ** digits
    cdef Py_ssize_t i
    for i in range(rows.shape[0]):
        out[i] = rint(scores[rows[i]] * scale) / scale
    return out.base


def of_types(const int32_t[:, ::1] spans, const int32_t[::1] bounds, list wanted):
    """The rows whose type is wanted, and where each text's begin among them."""
    cdef int32_t[::1] rows = np.empty(spans.shape[0] + 1, np.int32), kept_bounds = np.zeros(bounds.shape[0], np.int32)
    cdef Py_ssize_t d, i, count = 0
    for d in range(bounds.shape[0] - 1):
        for i in range(bounds[d], bounds[d + 1]):
            rows[count], count = i, count + (wanted[spans[i, 2]] is True)
        kept_bounds[d + 1] = count
    return rows.base[:count], kept_bounds.base


def by_kind(const int32_t[:, ::1] spans, const int32_t[::1] bounds, list kinds):
    """The rows of each kind that has any, and whether each text's rows are in order of start."""
    cdef bytearray present = bytearray(len(kinds))
    cdef Py_ssize_t d, i
    cdef bint in_order = True
    for d in range(bounds.shape[0] - 1):
        for i in range(bounds[d], bounds[d + 1]):
            present[spans[i, 2]], in_order = True, in_order and (i == bounds[d] or spans[i - 1, 0] <= spans[i, 0])
    cdef dict rows = {}
    for i in range(len(kinds)):
        if present[i] and kinds[i] not in rows:
            rows[kinds[i]] = of_types(spans.base, bounds.base, [own == kinds[i] for own in kinds])[0]
    return rows, in_order


def holding(list names, str characters):
    """The places of the names that hold any of the characters."""
    cdef uint8_t[256] by_low_byte = [0] * 256
    cdef Py_ssize_t row, i
    cdef list found = []
    cdef Text text
    for character in characters:
        by_low_byte[ord(character) & 255] = True
    for row in range(len(names)):
        text = view(names[row])
        for i in range(text.size):
            if by_low_byte[at(text, i) & 255] and names[row][i] in characters:
                found.append(row)
                break
    return found


def among(list names, frozenset few):
    """The places of the names that are among a few. Most are told apart without being hashed."""
    cdef uint8_t[256] marks = [0] * 256
    cdef Py_ssize_t row
    for name in few:
        marks[mark_of(view(name))] = True
    return [row for row in range(len(names)) if marks[mark_of(view(names[row]))] and names[row] in few]


cdef inline uint8_t mark_of(Text text) noexcept:
    return 31 * at(text, 0) + 7 * at(text, text.size - (text.size > 0)) + text.size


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
