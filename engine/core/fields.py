"""A document as plain lists and maps, and back with every offset checked.

Both stream encodings store this, and each stores tokens and columns in its own way.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genepipe.core.document import Candidates, Document, Layer, Mention, Parse, Section, Solution, Spans, as_spans

MAX_TAGGERS = 1000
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


def layer_fields(layer: Layer, binary: bool = False) -> dict[str, Any]:
    """With `binary`, the candidates' arrays are little-endian bytes."""
    fields: dict[str, Any] = {
        "mentions": [[m.start, m.end, m.type, m.score, m.ids, m.symbol, m.meta] for m in layer.mentions]
    }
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
    document = Document(_typed(fields["id"], str), _typed(fields["text"], str))
    size = len(document.text)
    document.meta = _typed(fields.get("meta", {}), dict)
    document.sections = [
        Section(*checked_span(start, end, size), _typed(name, str), _typed(meta, dict))
        for start, end, name, meta in fields.get("sections", ())
    ]
    if "sentences" in fields:
        document.sentences = in_order(as_spans(fields["sentences"]), size)
    if "words" in fields:
        document.words = in_order(as_spans(fields["words"]), size)
    document.layers = {name: layer_from(layer, document.text) for name, layer in fields.get("layers", {}).items()}
    document.trees = [
        Parse(_typed(tree, str), [checked_span(start, end, size) for start, end in words], bool(fallback))
        for tree, words, fallback in fields.get("trees", ())
    ]
    return document


def layer_from(fields: dict[str, Any], text: str) -> Layer:
    size = len(text)
    layer = Layer()
    for start, end, kind, score, ids, symbol, meta in fields["mentions"]:
        checked_span(start, end, size)
        confidence = None if score is None else float(score)
        names = tuple([_typed(name, str) for name in ids]) if ids else ()
        layer.mentions.append(Mention(start, end, text[start:end], _typed(kind, str), confidence, names, symbol, meta))
    if "candidates" in fields:
        offsets, types, taggers, posteriors = fields["candidates"]
        spans = _array(offsets, "<i4", (-1, 2))
        types = [types] * len(spans) if isinstance(types, str) else [_typed(name, str) for name in types]
        if np.count_nonzero(spans.view(np.uint32) > size):  # a negative offset is a huge one
            raise ValueError("a candidate lies outside the text")
        if not 0 < taggers <= MAX_TAGGERS or len(types) != len(spans):
            raise ValueError("the candidates lack their types or their posteriors")
        layer.candidates = Candidates(spans, types, _array(posteriors, "<f4", (len(types), taggers)))
    if "nbest" in fields:
        layer.nbest = [
            [
                Solution(float(cost), [(*checked_span(s, e, size), kind) for s, e, kind in spans])
                for cost, spans in solutions
            ]
            for solutions in fields["nbest"]
        ]
    return layer


def _array(stored: bytes | list[float], dtype: str, shape: tuple[int, int]) -> NDArray[Any]:
    return (np.frombuffer(stored, dtype) if isinstance(stored, bytes) else np.array(stored, dtype)).reshape(shape)


def in_order(spans: Spans, size: int) -> Spans:
    """`spans`, once it is certain that they follow each other inside a text of `size` characters."""
    edges = spans.ravel()
    if len(edges) and (edges.item(0) < 0 or edges.item(-1) > size or np.count_nonzero(edges[1:] < edges[:-1])):
        raise ValueError("offsets overlap or lie outside the text")
    return spans


def checked_span(start: Any, end: Any, size: int) -> tuple[int, int]:
    if not (type(start) is type(end) is int and 0 <= start <= end <= size):
        raise ValueError(f"offsets {start!r}–{end!r} are not whole numbers inside the text")
    return start, end


def _typed(value: Any, expected: type) -> Any:
    if not isinstance(value, expected):
        raise TypeError(f"found {type(value).__name__} where {expected.__name__} belongs")
    return value
