"""A layer as plain lists and maps, and back with every offset checked. Streams and the server's replies hold these."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, repeat
from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core.columns import numbered
from genepipe.core.document import Candidates, Document, Layer, Mention, Solution
from genepipe.core.mentions import MentionTable
from genepipe.core.text import _tokens

if TYPE_CHECKING:
    from genepipe.core.batch import LayerTable

MAX_TAGGERS = 1000
UNITS = ("sentences", "words", "tokens")
_ONE = np.float32(1).view(np.uint32)
# What is raised on a record that genepipe did not write.
MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError, RecursionError)

Fields = dict[str, Any]


def mention_rows(mentions: Iterable[Mention]) -> list[Sequence[Any]]:
    return [
        [m.start, m.end, m.type, m.score, m.ids, m.symbol, m.meta, *([more] if (more := m.link_details()) else [])]
        for m in mentions
    ]


def layer_fields(layer: Layer, binary: bool = False) -> Fields:
    """With `binary`, the candidates' arrays are little-endian bytes."""
    fields: Fields = {"mentions": mention_rows(layer.mentions)}
    if (found := layer.candidates) is not None:
        fields["candidates"] = _split(found, [0, len(found.types)], binary)[0]
    if layer.nbest is not None:
        fields["nbest"] = [[list(solution) for solution in solutions] for solutions in layer.nbest]
    return fields | {"maker": layer.maker} if layer.maker else fields


def table_fields(layer: "LayerTable", binary: bool) -> list[Fields]:
    """Each document's `layer_fields`, with no objects made if the arrays hold all."""
    table = layer.mentions
    if layer.nbest or not table.is_plain:
        return [layer_fields(own, binary) for own in layer.objects()]
    starts, ends = table.spans.T[:2].tolist()
    rows = list(zip(starts, ends, table.types(), table.scores.tolist(), repeat(()), repeat(None), repeat(None)))
    parts: dict[str, Iterable[Any]] = {"mentions": [rows[a:b] for a, b in pairwise(table.bounds.tolist())]}
    if layer.candidates is not None:
        parts["candidates"] = _split(*layer.candidates.in_characters(), binary)
    if layer.maker:
        parts["maker"] = repeat(layer.maker)
    return [dict(zip(parts, own, strict=False)) for own in zip(*parts.values(), strict=False)]


def _split(found: Candidates, bounds: list[int], binary: bool) -> list[Sequence[Any]]:
    """The candidates of several texts, as each stores its own."""
    arrays = found.spans.astype("<i4", copy=False), found.posteriors.astype("<f4", copy=False)
    offsets, posteriors = (array.tobytes() if binary else array.ravel().tolist() for array in arrays)
    taggers, unit = found.posteriors.shape[1], 4 if binary else 1
    pair, row = 2 * unit, taggers * unit
    types = [found.types[a:b] for a, b in pairwise(bounds)]
    return [
        (
            offsets[pair * a : pair * b],
            own[0] if own and own.count(own[0]) == b - a else own,
            taggers,
            posteriors[row * a : row * b],
        )
        for (a, b), own in zip(pairwise(bounds), types, strict=True)
    ]


def joined_candidates(stored: Sequence[Sequence[Any]], sizes: Sequence[int]) -> tuple[Candidates, list[int]]:
    """The inverse of `_split`, for texts of these sizes and one number of taggers. Also gives how many each has."""
    offsets, types, taggers, posteriors = zip(*stored, strict=True)
    spans, counts = _array(offsets, "<i4", 2)
    width = next((own for own, count in zip(taggers, counts, strict=True) if count), taggers[0])
    if type(width) is not int or not 0 < width <= MAX_TAGGERS:
        raise ValueError("the candidates lack their posteriors")
    table, rows = _array(posteriors, "<f4", width)
    named = [[own] * count if type(own) is str else own for own, count in zip(types, counts, strict=True)]
    names = list(chain.from_iterable(named))
    if not counts == rows == [*map(len, named)] or not set(map(type, set(names))) <= {str}:
        raise ValueError("the candidates lack their types or their posteriors")
    if ((spans[:, 0] < 0) | (spans[:, 0] > spans[:, 1]) | (spans[:, 1] > np.repeat(sizes, counts))).any():
        raise ValueError("a candidate lies outside the text")
    if (table.view(np.uint32) > _ONE).any():  # as are the bits of NaN, or of −p
        raise ValueError("a posterior is no probability")
    return Candidates(spans, names, table), counts


def _array(parts: Sequence[Any], dtype: str, width: int) -> tuple[NDArray[Any], list[int]]:
    """Each part is bytes or a list of numbers. Also gives the rows of each."""
    parts = [own if type(own) is bytes else np.array(_typed(own, list), dtype).tobytes() for own in parts]
    counts, rests = np.divmod([*map(len, parts)], 4 * width)
    if rests.any():
        raise ValueError("the candidates lack their offsets or their posteriors")
    return np.frombuffer(b"".join(parts), dtype).reshape(-1, width), counts.tolist()


def plain_table(texts: list[str], layers: Sequence[Fields]) -> MentionTable | None:
    """The inverse of `table_fields` for sound layers of bare predictions. Any others are for `layer_from`."""
    rows = list(chain.from_iterable(own["mentions"] for own in layers))
    if not rows or {*map(len, rows)} != {7} or {*map(len, layers)} != {1}:
        return None
    starts, ends, types, scores, ids, symbols, metas = zip(*rows, strict=True)
    kinds = [{*map(type, own)} for own in (starts + ends, types, scores, symbols + metas)]
    if (
        kinds != [{int}, {str}, {float}, {NoneType}]
        or any(ids)
        or not all(map(range(2**31).__contains__, starts + ends))
    ):
        return None
    counts, (names, codes) = [len(own["mentions"]) for own in layers], numbered(list(types))
    spans = np.array([starts, ends, codes], np.int32).T.copy()
    if (spans[:, 0] > spans[:, 1]).any() or (spans[:, 1] > np.repeat([*map(len, texts)], counts)).any():
        return None
    return MentionTable(texts, np.cumsum([0, *counts], dtype=np.int32), spans, names, np.array(scores))


def layer_from(fields: Fields, text: str) -> Layer:
    size = len(text)
    layer = Layer(maker=_typed(fields.get("maker", ""), str))
    for start, end, kind, score, ids, symbol, meta, *details in fields["mentions"]:
        checked_span(start, end, size)
        confidence = None if score is None else float(score)
        names = tuple([_typed(name, str) for name in _typed(ids, list | tuple)]) if ids else ()
        if symbol is not None or meta is not None:
            _typed(symbol, str | None), _typed(meta, dict | None)
        layer.mentions.append(Mention(start, end, text[start:end], _typed(kind, str), confidence, names, symbol, meta))
        if details:
            layer.mentions[-1].take_link_details(_typed(details[0], dict))
    if "candidates" in fields:
        layer.candidates = joined_candidates([fields["candidates"]], [size])[0]
    if "nbest" in fields:
        layer.nbest = [
            [
                Solution(_finite(cost), [(*checked_span(s, e, size), _typed(kind, str)) for s, e, kind in spans])
                for cost, spans in solutions
            ]
            for solutions in fields["nbest"]
        ]
    return layer


def check_units(document: Document) -> None:
    """Sentences, words and tokens each follow one another inside the text, and the last two lie in sentences."""
    _tokens.check(len(document.text), document.sentences, document.tokens)
    if document.words is not None:
        _tokens.check(len(document.text), document.sentences, document.words)


def _finite(number: Any) -> float:
    if not math.isfinite(number):
        raise ValueError(f"found {number} where a number belongs")
    return float(number)


def checked_span(start: Any, end: Any, size: int) -> tuple[int, int]:
    if not (type(start) is type(end) is int and 0 <= start <= end <= size):
        raise ValueError(f"offsets {start!r}–{end!r} are not whole numbers inside the text")
    return start, end


def _typed(value: Any, expected: Any) -> Any:
    if not isinstance(value, expected):
        raise TypeError(f"found {type(value).__name__} where {getattr(expected, '__name__', expected)} belongs")
    return value
