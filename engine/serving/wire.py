"""Documents as they travel. The Python clients send only what a model reads, and take back only what it adds."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np

from genepipe.core import FOUND, Column, Document, Parse
from genepipe.core.batch import Batch
from genepipe.core.fields import MALFORMED, UNITS, check_units
from genepipe.core.text.tokenizer import Tokens, sentence_spans
from genepipe.errors import DataError
from genepipe.formats.jsonl import from_record, prediction_records, record_of
from genepipe.formats.stream_layers import StoredLayer, layer_from, mention_rows
from genepipe.serving.protocol import Message


def to_request(document: Document, op: str, columns: Collection[str] | None = None) -> Message:
    """`columns` names the token columns that the model reads; None sends all."""
    record: Message = {"id": document.id, "text": document.text}
    if document.sections:
        record["sections"] = [{"start": section.start, "end": section.end} for section in document.sections]
    if op == "parse" and document.mentions:
        record["mentions"] = [{"start": m.start, "end": m.end, "type": m.type} for m in document.mentions]
    if document.sentences is not None or document.words is not None or document.tokens is not None:
        record["packed"] = packed = {
            name: spans.astype("<i4").tobytes() for name in UNITS if (spans := getattr(document, name)) is not None
        }
        if op == "tag":
            packed["columns"] = {
                name: column.cells() for name, column in document.columns.items() if columns is None or name in columns
            }
    return record


def from_request(record: Any, number: int, compact: bool) -> Document:
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise DataError('expected a map whose "text" is a string')
    if len(record) == 2 and isinstance(record.get("id"), str):  # most are, and this is five times as fast
        return Document(record["id"], record["text"])
    packed = record.pop("packed", None) if compact else None
    document = from_record(record, str(number))
    if packed is not None:
        try:
            _unpack(document, packed)
        except MALFORMED as error:
            raise DataError(f'"packed" is damaged ({error})') from None
    return document


def _unpack(document: Document, packed: Message) -> None:
    for name in UNITS:
        if name in packed:
            setattr(document, name, np.frombuffer(packed[name], "<i4").reshape(-1, 2))
    check_units(document)
    for name, cells in packed.get("columns", {}).items():
        if document.tokens is None or len(cells) != len(document.tokens) or not set(map(type, cells)) <= {str}:
            raise ValueError("a column needs a string for each token")
        document.columns = {**document.columns, name: Column.of(cells)}


def to_results(documents: Sequence[Document], op: str, compact: bool) -> list[Any]:
    if not compact:
        if table := (batch := Batch.of(documents)).predictions:
            return prediction_records(batch, table, _packed_sentences(batch.tokens))
        return [*map(record_of, documents)]
    if op == "parse":
        return [[(parse.tree, parse.words, parse.fallback) for parse in document.trees] for document in documents]
    return [mention_rows(own) for own in Batch.of(documents).mentions.objects()]


def _packed_sentences(tokens: Tokens) -> list[msgspec.Raw]:
    """Each text's pairs of offsets in msgpack. Objects for them would take a third of the time for a reply."""
    pairs = np.zeros(len(tokens.sentences), [("list", "u1"), ("edges", [("code", "u1"), ("offset", ">u4")], 2)])
    pairs["list"], pairs["edges"]["code"], pairs["edges"]["offset"] = 0x92, 0xCE, tokens.sentences
    packed, size, bounds = pairs.tobytes(), pairs.itemsize, pairwise(tokens.document_sentences.tolist())
    return [msgspec.Raw(b"\xdd" + (b - a).to_bytes(4) + packed[a * size : b * size]) for a, b in bounds]


def add_result(document: Document, op: str, rows: list[Any]) -> None:
    if op == "parse":
        document.trees = [Parse(tree, [*map(tuple, words)], fallback) for tree, words, fallback in rows]
        return
    document.sentences = sentence_spans(document)
    document.set_layer(FOUND, layer_from(msgspec.convert({"mentions": rows}, StoredLayer), document.text))
