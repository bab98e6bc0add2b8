"""A document as both of genepipe's own streams store it. Each has its own way for tokens, columns and layers."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec
import numpy as np

from genepipe.core import Document, Parse, Section
from genepipe.core.batch import Batch
from genepipe.core.batching import runs_of_columns
from genepipe.core.columns import Block
from genepipe.core.fields import Fields, checked_span, table_fields
from genepipe.core.packed_layers import as_stored
from genepipe.formats.limits import check_nesting


class Record(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    text: str
    sections: list[tuple[int, int, str, dict[str, Any]]] = []
    sentences: list[int] | None = None
    words: list[int] | None = None
    layers: Any = {}
    trees: list[tuple[str, list[tuple[int, int]], bool]] = []
    meta: dict[str, Any] = {}


Kind = TypeVar("Kind", bound=Record)


def to_record(kind: Callable[..., Kind], document: Document, layers: dict[str, Any], last: Any) -> Kind:
    sentences, words = document.sentences, document.words
    return kind(
        document.id,
        document.text,
        document.sections and [(s.start, s.end, s.name, s.meta) for s in document.sections],
        None if sentences is None else sentences.ravel().tolist(),
        None if words is None else words.ravel().tolist(),
        layers,
        document.trees and [(parse.tree, parse.words, parse.fallback) for parse in document.trees],
        document.meta,
        last,
    )


def from_record(record: Record) -> Document:
    """The caller adds the layers and the tokens, and then calls `check_units`."""
    document = Document(record.id, record.text, meta=record.meta)
    if record.sentences is not None:
        document.sentences = np.array(record.sentences, np.int32).reshape(-1, 2)
    if record.words is not None:
        document.words = np.array(record.words, np.int32).reshape(-1, 2)
    if record.sections or record.trees or record.meta:
        size = len(record.text)
        document.sections = [Section(*checked_span(*own[:2], size), *own[2:]) for own in record.sections]
        document.trees = [
            Parse(tree, [checked_span(*w, size) for w in words], flag) for tree, words, flag in record.trees
        ]
        check_nesting(document)
    return document


def checked_layer(fields: Fields) -> Fields:
    if metas := [row[6] for row in fields["mentions"] if row[6]]:
        check_nesting(metas)
    return fields


def runs(
    documents: Sequence[Document], binary: bool
) -> Iterator[tuple[Sequence[Document], Block, list[dict[str, Any]]]]:
    """`runs_of_columns`, with each document's layers. A layer is an object, its fields, or as it came."""
    batch = Batch.of(documents)
    new = {name: table_fields(table, binary) for name, table in batch.new_layers().items()}
    layers = [{**as_stored(document.layers)} for document in batch.records]
    for name, fields in new.items():
        for own, added in zip(layers, fields, strict=True):
            own.pop(name, None)
            own[name] = added
    for run, block in runs_of_columns(batch.records):
        yield run, block, layers[: len(run)]
        del layers[: len(run)]
