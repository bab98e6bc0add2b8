"""A document as plain lists and maps, and back with every offset checked.

Both stream encodings store this, and each stores tokens and columns in its own way.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core.document import Candidates, Document, Layer, Mention, Parse, Section, Solution, as_spans
from genepipe.core.text import _tokens

MAX_TAGGERS = 1000
UNITS = ("sentences", "words", "tokens")
_ONE = np.float32(1).view(np.uint32)
# What `from_fields` raises on a record that this module did not write.
MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError, RecursionError)


def to_fields(document: Document, layers: Mapping[str, object] | None = None) -> dict[str, Any]:
    """`layers` takes the place of the layers' own fields."""
    fields: dict[str, Any] = {"id": document.id, "text": document.text}
    if document.sections:
        fields["sections"] = [[s.start, s.end, s.name, s.meta] for s in document.sections]
    for name, spans in (("sentences", document.sentences), ("words", document.words)):
        if spans is not None:
            fields[name] = spans.ravel().tolist()
    if document.layers:
        fields["layers"] = layers or {name: layer_fields(layer) for name, layer in document.layers.items()}
    if document.trees:
        fields["trees"] = [[parse.tree, parse.words, parse.fallback] for parse in document.trees]
    if document.meta:
        fields["meta"] = document.meta
    return fields


def mention_rows(mentions: Iterable[Mention]) -> list[list[Any]]:
    return [
        [
            m.start,
            m.end,
            m.type,
            m.score,
            m.ids,
            m.symbol,
            m.meta,
            *([details] if (details := m.link_details()) else []),
        ]
        for m in mentions
    ]


def layer_fields(layer: Layer, binary: bool = False) -> dict[str, Any]:
    """With `binary`, the candidates' arrays are little-endian bytes."""
    fields: dict[str, Any] = {"mentions": mention_rows(layer.mentions)}
    if (found := layer.candidates) is not None:
        arrays = found.spans.astype("<i4", copy=False), found.posteriors.astype("<f4", copy=False)
        offsets, posteriors = (array.tobytes() if binary else array.ravel().tolist() for array in arrays)
        fields["candidates"] = [
            offsets,
            found.types[0] if len(set(found.types)) == 1 else found.types,
            found.posteriors.shape[1],
            posteriors,
        ]
    if layer.nbest is not None:
        fields["nbest"] = [[list(solution) for solution in solutions] for solutions in layer.nbest]
    return fields


def from_fields(fields: dict[str, Any]) -> Document:
    """The caller adds the layers and the tokens, and then calls `check_units`."""
    document = Document(_typed(fields["id"], str), _typed(fields["text"], str))
    size = len(document.text)
    document.meta = _typed(fields.get("meta", {}), dict)
    document.sections = [
        Section(*checked_span(start, end, size), _typed(name, str), _typed(meta, dict))
        for start, end, name, meta in fields.get("sections", ())
    ]
    if "sentences" in fields:
        document.sentences = as_spans(fields["sentences"])
    if "words" in fields:
        document.words = as_spans(fields["words"])
    document.trees = [
        Parse(_typed(tree, str), [checked_span(start, end, size) for start, end in words], bool(fallback))
        for tree, words, fallback in fields.get("trees", ())
    ]
    return document


def layer_from(fields: dict[str, Any], text: str) -> Layer:
    size = len(text)
    layer = Layer()
    for start, end, kind, score, ids, symbol, meta, *details in fields["mentions"]:
        checked_span(start, end, size)
        confidence = None if score is None else float(score)
        names = tuple([_typed(name, str) for name in _typed(ids, list)]) if ids else ()
        if symbol is not None or meta is not None:
            _typed(symbol, str | None), _typed(meta, dict | None)
        layer.mentions.append(Mention(start, end, text[start:end], _typed(kind, str), confidence, names, symbol, meta))
        if details:
            layer.mentions[-1].take_link_details(_typed(details[0], dict))
    if "candidates" in fields:
        offsets, types, taggers, posteriors = fields["candidates"]
        spans = _array(offsets, "<i4", (-1, 2))
        types = [types] * len(spans) if isinstance(types, str) else [_typed(name, str) for name in types]
        if np.count_nonzero(spans.view(np.uint32) > size) or np.count_nonzero(spans[:, 0] > spans[:, 1]):
            raise ValueError("a candidate lies outside the text")  # unsigned, a negative offset is a huge one
        if not 0 < taggers <= MAX_TAGGERS or len(types) != len(spans):
            raise ValueError("the candidates lack their types or their posteriors")
        layer.candidates = Candidates(spans, types, _array(posteriors, "<f4", (len(types), taggers)))
        if np.count_nonzero(layer.candidates.posteriors.view(np.uint32) > _ONE):  # as are the bits of NaN, or of −p
            raise ValueError("a posterior is no probability")
    if "nbest" in fields:
        layer.nbest = [
            [
                Solution(_finite(cost), [(*checked_span(s, e, size), _typed(kind, str)) for s, e, kind in spans])
                for cost, spans in solutions
            ]
            for solutions in fields["nbest"]
        ]
    return layer


def _array(stored: bytes | list[float], dtype: str, shape: tuple[int, int]) -> NDArray[Any]:
    return (np.frombuffer(stored, dtype) if isinstance(stored, bytes) else np.array(stored, dtype)).reshape(shape)


def check_units(document: Document) -> None:
    """Sentences, words and tokens each follow one another inside the text, and the last two lie in sentences."""
    for units in (document.words, document.tokens):
        _tokens.check(len(document.text), document.sentences, units)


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
