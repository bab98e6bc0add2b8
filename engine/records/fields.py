"""A document as plain lists and maps, and back with every offset checked.

Both stream encodings store this, and each stores tokens and columns in its own way.
"""

from typing import Any

import numpy as np

from genepipe.records.document import Candidates, Document, Layer, Mention, Parse, Section, Solution, Spans, as_spans

# What `from_fields` raises on a record that this module did not write.
MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError, RecursionError)


def to_fields(document: Document) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": document.id, "text": document.text}
    if document.sections:
        fields["sections"] = [[s.start, s.end, s.name, s.meta] for s in document.sections]
    for name, spans in (("sentences", document.sentences), ("words", document.words)):
        if spans is not None:
            fields[name] = spans.ravel().tolist()
    if document.layers:
        fields["layers"] = {name: _layer_fields(layer) for name, layer in document.layers.items()}
    if document.trees:
        fields["trees"] = [[parse.tree, parse.words, parse.fallback] for parse in document.trees]
    if document.meta:
        fields["meta"] = document.meta
    return fields


def _layer_fields(layer: Layer) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "mentions": [[m.start, m.end, m.type, m.score, m.ids, m.symbol, m.meta] for m in layer.mentions]
    }
    if (found := layer.candidates) is not None:
        posteriors = found.posteriors
        fields["candidates"] = [found.spans.ravel().tolist(), found.types, posteriors.T.tolist()]
    if layer.nbest is not None:
        fields["nbest"] = [[list(solution) for solution in solutions] for solutions in layer.nbest]
    return fields


def from_fields(fields: dict[str, Any]) -> Document:
    document = Document(_typed(fields["id"], str), _typed(fields["text"], str))
    size = len(document.text)
    document.meta = _typed(fields.get("meta", {}), dict)
    document.sections = [
        Section(*_span(start, end, size), _typed(name, str), _typed(meta, dict))
        for start, end, name, meta in fields.get("sections", ())
    ]
    if "sentences" in fields:
        document.sentences = in_order(as_spans(fields["sentences"]), size)
    if "words" in fields:
        document.words = in_order(as_spans(fields["words"]), size)
    document.layers = {name: _layer(layer, document.text) for name, layer in fields.get("layers", {}).items()}
    document.trees = [
        Parse(_typed(tree, str), [_span(start, end, size) for start, end in words], bool(fallback))
        for tree, words, fallback in fields.get("trees", ())
    ]
    return document


def _layer(fields: dict[str, Any], text: str) -> Layer:
    size = len(text)
    layer = Layer()
    for start, end, kind, score, ids, symbol, meta in fields["mentions"]:
        _span(start, end, size)
        confidence = None if score is None else float(score)
        names = tuple([_typed(name, str) for name in ids])
        layer.mentions.append(Mention(start, end, text[start:end], _typed(kind, str), confidence, names, symbol, meta))
    if "candidates" in fields:
        offsets, types, posteriors = fields["candidates"]
        if offsets and not 0 <= min(offsets) <= max(offsets) <= size:
            raise ValueError("a candidate lies outside the text")
        spans = as_spans(offsets)
        table = np.array(posteriors, dtype=np.float32, ndmin=2).T
        if not len(spans) == len(types) == len(table):
            raise ValueError("the candidates' spans, types and posteriors differ in number")
        layer.candidates = Candidates(spans, types, table)
    if "nbest" in fields:
        layer.nbest = [
            [Solution(float(cost), [(*_span(s, e, size), kind) for s, e, kind in spans]) for cost, spans in solutions]
            for solutions in fields["nbest"]
        ]
    return layer


def in_order(spans: Spans, size: int) -> Spans:
    """`spans`, once it is certain that they follow each other inside a text of `size` characters."""
    edges = spans.ravel()
    if len(edges) and (edges[0] < 0 or edges[-1] > size or (edges[1:] < edges[:-1]).any()):
        raise ValueError("offsets overlap or lie outside the text")
    return spans


def _span(start: int, end: int, size: int) -> tuple[int, int]:
    if not (type(start) is type(end) is int and 0 <= start <= end <= size):
        raise ValueError(f"offsets {start!r}–{end!r} lie outside the text")
    return start, end


def _typed(value: Any, expected: type) -> Any:
    if not isinstance(value, expected):
        raise TypeError(f"found {type(value).__name__} where {expected.__name__} belongs")
    return value
