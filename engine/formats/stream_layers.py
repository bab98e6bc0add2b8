"""A layer as streams and the server's compact replies hold it, and back with every offset checked."""

import math
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from genepipe.core import Candidates, Column, Floats, Indices, Layer, Mention, Solution
from genepipe.core.batch import LayerTable
from genepipe.core.candidates import CandidateTable
from genepipe.core.columns import numbered
from genepipe.core.fields import MALFORMED, checked_span
from genepipe.core.mentions import MentionTable
from genepipe.errors import DataError
from genepipe.formats import _framing
from genepipe.formats.limits import check_nesting

MAX_TAGGERS = 1000
_ONE = np.float32(1).view(np.uint32)

# Offsets, types, the number of taggers, and posteriors. Bytes are little-endian.
StoredCandidates = tuple[bytes | list[int], str | list[str], int, bytes | list[float]]


class Row(NamedTuple):
    """A mention, as it is read. It is written as a plain tuple, which leaves out `details` if there are none."""

    start: int
    end: int
    type: str
    score: float | None
    ids: tuple[str, ...] | None
    symbol: str | None
    meta: dict[str, Any] | None
    details: dict[str, Any] | None = None


class StoredLayer(msgspec.Struct, omit_defaults=True, gc=False):
    mentions: list[Row]
    candidates: StoredCandidates | None = None
    nbest: list[list[tuple[float, list[tuple[int, int, str]]]]] | None = None
    maker: str = ""


class _PackedLayer(StoredLayer, gc=False):
    """Its candidates' types stay packed."""

    candidates: tuple[bytes | list[int], msgspec.Raw, int, bytes | list[float]] | None = None  # type: ignore[assignment]


class _Glimpse(_PackedLayer, gc=False):
    """So do its mentions."""

    mentions: msgspec.Raw  # type: ignore[assignment]


_decode, _glimpse = (msgspec.msgpack.Decoder(kind).decode for kind in (_PackedLayer, _Glimpse))


def mention_rows(mentions: Iterable[Mention]) -> list[Any]:
    return [
        (m.start, m.end, m.type, m.score, m.ids, m.symbol, m.meta, *([more] if (more := m.link_details()) else []))
        for m in mentions
    ]


def stored_layer(layer: Layer, binary: bool = False) -> StoredLayer:
    found = layer.candidates
    candidates = found and _split(found, [0, len(found.types)], binary)[0]
    return StoredLayer(mention_rows(layer.mentions), candidates, layer.nbest, layer.maker)  # type: ignore[arg-type]


def stored_layers(layer: LayerTable, binary: bool) -> list[StoredLayer]:
    """Each document's `stored_layer`, with no objects made if the arrays hold all."""
    table = layer.mentions
    if layer.nbest or not table.is_plain:
        return [stored_layer(own, binary) for own in layer.objects()]
    starts, ends = table.spans.T[:2].tolist()
    rows: Any = list(zip(starts, ends, table.types(), table.scores.tolist(), repeat(()), repeat(None), repeat(None)))
    mentions = [rows[a:b] for a, b in pairwise(table.bounds.tolist())]
    candidates = repeat(None) if layer.candidates is None else _split(*layer.candidates.in_characters(), binary)
    return [*map(StoredLayer, mentions, candidates, repeat(None), repeat(layer.maker))]


def _split(found: Candidates, bounds: list[int], binary: bool) -> list[StoredCandidates]:
    """The candidates of several texts, as each stores its own."""
    arrays = found.spans.astype("<i4", copy=False), found.posteriors.astype("<f4", copy=False)
    offsets, posteriors = (array.tobytes() if binary else array.ravel().tolist() for array in arrays)
    taggers, unit = found.posteriors.shape[1], 4 if binary else 1
    pair, row = 2 * unit, taggers * unit
    return [
        (
            offsets[pair * a : pair * b],
            own[0] if (own := found.types[a:b]) and own[0] == own[-1] and own.count(own[0]) == b - a else own,
            taggers,
            posteriors[row * a : row * b],
        )
        for a, b in pairwise(bounds)
    ]


def _joined(stored: Sequence[StoredCandidates], sizes: Sequence[int]) -> tuple[Indices, Column, Floats, list[int]]:
    """The inverse of `_split`, for texts of these sizes: spans, types, posteriors, and how many each text has."""
    offsets, types, taggers, posteriors = zip(*stored, strict=True)
    spans, counts = _array(offsets, "<i4", 2)
    width, *others = {own for own, count in zip(taggers, counts, strict=True) if count} or taggers[:1]
    if others:
        raise DataError("the documents were tagged by different models; merge each model's output by itself")
    if not 0 < width <= MAX_TAGGERS:
        raise ValueError("the candidates lack their posteriors")
    table, rows = _array(posteriors, "<f4", width)
    if counts != rows:
        raise ValueError("the candidates lack their posteriors")
    _check_spans(spans, sizes, counts)
    if (table.view(np.uint32) > _ONE).any():  # as are the bits of NaN, or of −p
        raise ValueError("a posterior is no probability")
    return spans, Column(*_framing.strings(packed_together(types), counts)), table, counts


def packed_together(values: Iterable[Any]) -> bytes:
    """In msgpack, which those that came in it still are."""
    return b"".join([own if type(own) is msgspec.Raw else msgspec.msgpack.encode(own) for own in values])


def _array(parts: Sequence[Any], dtype: str, width: int) -> tuple[NDArray[Any], list[int]]:
    """Each part is bytes or a list of numbers. Also gives the rows of each."""
    parts = [own if type(own) is bytes else np.array(own, dtype).tobytes() for own in parts]
    counts, rests = np.divmod([*map(len, parts)], 4 * width)
    if rests.any():
        raise ValueError("the candidates lack their offsets or their posteriors")
    return np.frombuffer(b"".join(parts), dtype).reshape(-1, width), counts.tolist()


def _check_spans(spans: Indices, sizes: Sequence[int], counts: Sequence[int]) -> None:
    if ((spans[:, 0] < 0) | (spans[:, 0] > spans[:, 1]) | (spans[:, 1] > np.repeat(sizes, counts))).any():
        raise ValueError("a span lies outside the text")


def candidate_table(texts: list[str], layers: Sequence[Any]) -> CandidateTable:
    """One layer for each text, in any form. A layer with no candidates offers its mentions."""
    sizes = [*map(len, texts)]
    stored = [parsed(own, mentions=False).candidates or _offered(parsed(own).mentions) for own in layers]
    spans, types, posteriors, counts = _joined(stored, sizes)
    origins = np.cumsum([0, *(size + 1 for size in sizes)], dtype=np.int32)
    shifts = np.repeat(origins[:-1], counts)
    rows = np.column_stack([spans[:, 0] + shifts, spans[:, 1] + shifts, types.codes])
    order = np.argsort(rows[:, 0], kind="stable")
    table = CandidateTable(texts, origins, None, rows.take(order, 0), types.values, posteriors.take(order, 0))
    return CandidateTable.join([table])


def _offered(rows: list[Row]) -> StoredCandidates:
    scores = [1.0 if row[3] is None else min(max(row[3], 0), 1) for row in rows]
    return [edge for row in rows for edge in row[:2]], [row[2] for row in rows], 1, scores


def plain_table(texts: list[str], layers: Sequence[StoredLayer]) -> MentionTable | None:
    """The inverse of `stored_layers` for bare predictions. Any others are for `layer_from`."""
    rows = [row for own in layers for row in own.mentions]
    if not rows or any(own.candidates or own.nbest is not None or own.maker for own in layers):
        return None
    if not all(row[3] is not None and row[4:] in (((), None, None), ((), None, None, None)) for row in rows):
        return None
    starts, ends, types, scores, *_ = zip(*rows, strict=False)
    counts, (names, codes) = [len(own.mentions) for own in layers], numbered(list(types))
    spans = np.array([starts, ends, codes], np.int64).T.clip(-1, 2**31 - 1).astype(np.int32, order="C")
    _check_spans(spans, [*map(len, texts)], counts)
    return MentionTable(texts, np.cumsum([0, *counts], dtype=np.int32), spans, names, np.array(scores))


def layer_from(stored: StoredLayer, text: str) -> Layer:
    size, layer = len(text), Layer(maker=stored.maker)
    for start, end, kind, score, ids, symbol, meta, *details in stored.mentions:
        checked_span(start, end, size)
        layer.mentions.append(Mention(start, end, text[start:end], kind, score, ids or (), symbol, meta))
        if any(details):
            layer.mentions[-1].take_link_details(dict(*details))
    if metas := [mention.meta for mention in layer.mentions if mention.meta]:
        check_nesting(metas)
    if stored.candidates:
        spans, types, posteriors, _ = _joined([stored.candidates], [size])
        layer.candidates = Candidates(spans, types.cells(), posteriors)
    if stored.nbest is not None:
        layer.nbest = [[_solution(*own, size) for own in solutions] for solutions in stored.nbest]
    return layer


def _solution(cost: float, spans: list[tuple[int, int, str]], size: int) -> Solution:
    if not math.isfinite(cost):
        raise ValueError(f"found {cost} where a number belongs")
    return Solution(cost, [(*checked_span(start, end, size), kind) for start, end, kind in spans])


def parsed(layer: Any, mentions: bool = True) -> StoredLayer:
    """Of an object, of msgpack's bytes, or of CoNLL's unread layer. Its offsets are not checked yet."""
    if type(layer) is Layer:
        return stored_layer(layer, binary=True)
    if type(layer) is not bytes:
        return layer if isinstance(layer, StoredLayer) else cast(StoredLayer, layer.parsed())
    if not _framing.is_whole(layer):  # a list is allocated from the length that it declares
        raise ValueError("it is cut")
    return _decode(layer) if mentions else _glimpse(layer)


class PackedLayers(MutableMapping[str, Layer]):
    """A document's layers as they came in a stream. A stage pays nothing for those that it only passes on."""

    __slots__ = ("_place", "_text", "stored")

    def __init__(self, stored: dict[str, Any], text: str, place: str) -> None:
        self.stored, self._text, self._place = stored, text, place

    def __getitem__(self, name: str) -> Layer:
        layer = self.stored[name]
        if not isinstance(layer, Layer):
            try:
                layer = self.stored[name] = layer_from(parsed(layer), self._text)
            except MALFORMED as error:
                raise DataError(f"{self._place}: the layer {name} is damaged ({error})") from None
        return layer

    def __setitem__(self, name: str, layer: Layer) -> None:
        self.stored[name] = layer

    def __delitem__(self, name: str) -> None:
        del self.stored[name]

    def __contains__(self, name: object) -> bool:
        return name in self.stored

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)


def as_stored(layers: Mapping[str, Layer]) -> Mapping[str, Any]:
    """Each layer as it came, if nobody has read it."""
    return layers.stored if type(layers) is PackedLayers else layers
