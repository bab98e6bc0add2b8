"""`msgpack`: a header, batches of documents with their columns as packed arrays, and an end marker."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import msgpack
import numpy as np

from genepipe.core import Document, Layer, columns
from genepipe.core.batching import runs_of_columns
from genepipe.core.columns import StoredColumn
from genepipe.core.fields import MALFORMED, check_units, from_fields, layer_fields, layer_from, to_fields
from genepipe.core.packed_layers import PackedLayers, still_packed
from genepipe.errors import DataError
from genepipe.formats.jsonl import check_nesting
from genepipe.formats.source import Source
from genepipe.formats.writer import BaseWriter

VERSION = 1
_END = {"end": True}
_MAX_BATCH_BYTES = 2**31 - 1
_MAX_ITEMS = 2**26  # msgpack allocates an array from its declared length


def read(source: Source) -> Iterator[Document]:
    inside, consumed = False, 0
    unpacker = msgpack.Unpacker(max_buffer_size=_MAX_BATCH_BYTES, max_array_len=_MAX_ITEMS, max_map_len=_MAX_ITEMS)
    fed = number = 0
    while chunk := source.stream.read1(1 << 20):
        fed += len(chunk)
        try:
            unpacker.feed(chunk)
            for message in unpacker:
                number, consumed = number + 1, unpacker.tell()
                if not inside:  # streams may follow each other, as `cat` leaves them
                    _check_header(source, message)
                    inside = True
                elif message == _END:
                    inside = False
                elif "genepipe" in message:
                    raise source.error(f"record {number}: a stream starts before the last one ended, which was cut")
                else:
                    yield from _documents(source.name, message)
        except (*MALFORMED, msgpack.UnpackException) as error:
            raise source.error(f"the msgpack stream is damaged near byte {consumed} ({error})") from None
    if inside or consumed != fed:
        raise source.error(f"the stream is cut after record {number}; an earlier stage or a copy failed")


def _check_header(source: Source, message: Any) -> None:
    if not isinstance(message, dict) or "genepipe" not in message:
        raise source.error("not a genepipe msgpack stream; check --from")
    if message["genepipe"] != VERSION:
        raise source.error(f"stream format {message['genepipe']} is newer than this genepipe reads; upgrade genepipe")


def _unpack_layer(place: str, text: str, packed: bytes) -> Layer:
    try:
        layer = layer_from(msgpack.unpackb(packed), text)
        check_nesting([mention.meta for mention in layer.mentions if mention.meta])
        return layer
    except (*MALFORMED, msgpack.UnpackException) as error:
        raise DataError(f"{place}: the msgpack stream is damaged in a layer ({error})") from None


def _document(source_name: str, fields: dict[str, Any]) -> Document:
    layers = fields.pop("layers", None)
    document = from_fields(fields)
    check_nesting(document)
    if layers:
        if not all(type(name) is str and type(packed) is bytes for name, packed in layers.items()):
            raise ValueError("a layer is not packed")
        unpack = partial(_unpack_layer, f"{source_name}, document {document.id}", document.text)
        document.layers = PackedLayers(layers, unpack)
    return document


def _documents(source_name: str, message: dict[str, Any]) -> list[Document]:
    documents = [_document(source_name, fields) for fields in message["documents"]]
    bounds = [0]
    for document, fields in zip(documents, message["documents"], strict=True):
        if "tokens" in fields:
            document.tokens = np.frombuffer(fields["tokens"], "<i4").reshape(-1, 2)
        check_units(document)
        bounds.append(bounds[-1] + (0 if document.tokens is None else len(document.tokens)))
    arrays = [np.frombuffer(packed, "<i4") for packed in message["codes"]]
    if any(len(codes) != bounds[-1] or codes.min(initial=0) < 0 for codes in arrays):
        raise ValueError("a column does not fit the tokens")
    needed = [int(codes.max(initial=-1)) + 1 for codes in arrays]
    table = {}
    for name, values, which in message["columns"]:
        if isinstance(values, str):
            count = values.count(columns.SEPARATOR) + 1
        else:
            count = len(values) if isinstance(values, list) and set(map(type, values)) <= {str} else -1
        if count < needed[which] or which < 0:
            raise ValueError(f"column {name} lacks values")
        table[str(name)] = values, arrays[which]
    if table:
        if any(document.tokens is None for document in documents):
            raise ValueError("a document has columns, but no tokens")
        for document, own in zip(documents, columns.by_document(table, bounds), strict=True):
            document.columns = own
    return documents


class Writer(BaseWriter):
    def header(self) -> bytes:
        return bytes(msgpack.packb({"genepipe": VERSION}))

    def render(self, documents: Sequence[Document]) -> bytes:
        try:
            return b"".join(msgpack.packb(_batch(run, table)) for run, table in runs_of_columns(documents))
        except (OverflowError, ValueError) as error:
            cause = f"the meta of document {documents[0].id} or one after it does not fit msgpack ({error})"
            raise DataError(f"{cause}; use --to conll") from None

    def footer(self) -> bytes:
        return bytes(msgpack.packb(_END))


def _packed_layers(document: Document, packer: msgpack.Packer) -> dict[str, bytes]:
    packed = {name: still_packed(document.layers, name) for name in document.layers}
    return {
        name: own if type(own) is bytes else packer.pack(layer_fields(document.layers[name], binary=True))
        for name, own in packed.items()
    }


def _batch(documents: list[Document], table: dict[str, StoredColumn]) -> dict[str, Any]:
    packer = msgpack.Packer()
    records = [to_fields(document, _packed_layers(document, packer)) for document in documents]
    for document, fields in zip(documents, records, strict=True):
        if document.tokens is not None:
            fields["tokens"] = document.tokens.astype("<i4", copy=False).tobytes()
    arrays = {id(codes): codes for _, codes in table.values()}
    return {
        "documents": records,
        "codes": [codes.astype("<i4", copy=False).tobytes() for codes in arrays.values()],
        "columns": [
            [name, columns.packed(values), list(arrays).index(id(codes))] for name, (values, codes) in table.items()
        ],
    }
