"""`msgpack`: a header, batches of documents with their columns as packed arrays, and an end marker."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw
from msgspec.msgpack import Decoder, Encoder, decode

from genepipe.core import Document, columns
from genepipe.core.columns import Block, StoredColumn, Values
from genepipe.core.fields import MALFORMED, Fields, check_units, layer_fields
from genepipe.core.memory import keep_freed_memory
from genepipe.core.packed_layers import PackedLayers
from genepipe.errors import DataError
from genepipe.formats import _framing
from genepipe.formats.source import Source
from genepipe.formats.stream_record import Record, checked_layer, from_record, runs, to_record
from genepipe.formats.writer import Send, StreamWriter

VERSION = 1
_MAX_BATCH_BYTES = 2**31 - 1
_READ_BYTES = 1 << 20


class _Record(Record, omit_defaults=True, gc=False):
    layers: dict[str, bytes] = {}  # noqa: RUF012
    tokens: memoryview | None = None


class _Message(msgspec.Struct, omit_defaults=True):
    """The header, a batch or the end."""

    genepipe: Any = None
    documents: list[_Record] | None = None
    codes: list[memoryview] | None = None
    columns: list[tuple[str, Raw, int]] | None = None
    end: bool = False


_decode = Decoder(_Message).decode
_ENCODER = Encoder(enc_hook=lambda value: value.item())  # numpy's numbers


class _UnreadBlock(Block):
    """Its values are decoded and checked only if somebody reads them."""

    def __init__(self, place: str, message: _Message, bounds: list[int]) -> None:
        self.place, self.codes, self.listed = place, message.codes or [], message.columns or []
        super().__init__(dict.fromkeys(name for name, _, _ in self.listed), bounds, {})
        if any(len(own) != 4 * bounds[-1] for own in self.codes):
            raise ValueError("a column does not fit the tokens")

    @property
    def stored(self) -> Mapping[str, StoredColumn]:
        try:
            self._stored = self._stored or dict(self._checked())
        except MALFORMED as error:
            raise DataError(f"{self.place}: the msgpack stream is damaged ({error})") from None
        return self._stored

    def _checked(self) -> Iterator[tuple[str, StoredColumn]]:
        arrays = [np.frombuffer(packed, "<i4").copy() for packed in self.codes]  # the copy is aligned
        needed = [int(codes.view(np.uint32).max()) + 1 if len(codes) else 0 for codes in arrays]
        for name, packed, which in self.listed:
            values: Values = decode(packed, type=Values)
            count = values.count(columns.SEPARATOR) + 1 if isinstance(values, str) else len(values)
            if count < needed[which] or which < 0:
                raise ValueError(f"column {name} lacks values")
            yield name, (values, arrays[which])


def _values(source: Source) -> Iterator[memoryview | None]:
    """Each whole value in bytes of its own, which what is decoded may go on using. None stands for one that is cut."""
    data, size, at, due = np.empty(0, np.uint8).data, 0, 0, 1
    while True:
        at, due = _framing.skip(data[:size], at, due)
        if not due and at <= size:
            yield data[:at].toreadonly()
            data, size, last, at, due = data[at:], size - at, at, 0, 1
            room = last + last // 4 + _READ_BYTES  # the next is likely to be much the same
        elif size == len(data):
            room = 2 * size + _READ_BYTES
        elif size > _MAX_BATCH_BYTES or not (count := source.stream.readinto1(data[size:])):
            yield from [None] * bool(size)
            return
        else:
            size, room = size + count, 0
        if room - _READ_BYTES // 2 > len(data):
            held, data = data[:size], np.empty(room, np.uint8).data
            data[:size] = held


def read(source: Source) -> Iterator[Document]:
    keep_freed_memory()
    inside, number, consumed = False, 0, 0
    for data in _values(source):
        if data is None:
            inside = True
            break
        if not inside:  # streams may follow each other, as `cat` leaves them
            _check_header(source, data)
        try:
            message, number = _decode(data), number + 1
            if inside and message.genepipe is not None:
                raise source.error(f"record {number}: a stream starts before the last one ended, which was cut")
            documents = _documents(source.name, message) if inside and not message.end else []
        except MALFORMED as error:
            raise source.error(f"the msgpack stream is damaged near byte {consumed} ({error})") from None
        inside, consumed = not message.end, consumed + len(data)
        yield from documents
    if inside:
        raise source.error(f"the stream is cut after record {number}; an earlier stage or a copy failed")


def _check_header(source: Source, data: memoryview) -> None:
    try:
        version = decode(data)["genepipe"]
    except MALFORMED:
        raise source.error("not a genepipe msgpack stream; check --from") from None
    if version != VERSION:
        raise source.error(f"stream format {version} is newer than this genepipe reads; upgrade genepipe")


def _parse_layer(packed: bytes) -> Fields:
    if not _framing.is_whole(packed):  # a list is allocated from the length that it declares
        raise ValueError("it is cut")
    return checked_layer(decode(packed))


def _documents(source_name: str, message: _Message) -> list[Document]:
    if message.documents is None:
        raise ValueError("a batch has no documents")
    sizes = [len(record.tokens or b"") for record in message.documents]
    if any(size % 8 for size in sizes):
        raise ValueError("a token has no end")
    bounds = [0, *accumulate(size // 8 for size in sizes)]
    tokens = np.frombuffer(b"".join([record.tokens or b"" for record in message.documents]), "<i4").reshape(-1, 2)
    block = _UnreadBlock(source_name, message, bounds)
    documents = [*map(from_record, message.documents)]
    for number, (document, record) in enumerate(zip(documents, message.documents, strict=True)):
        if record.tokens is not None:
            document.tokens = tokens[bounds[number] : bounds[number + 1]]
        check_units(document)
        if record.layers:
            place = f"{source_name}, document {record.id}"
            document.layers = PackedLayers(record.layers, _parse_layer, record.text, place)
        if block.names:
            if record.tokens is None:
                raise ValueError("a document has columns, but no tokens")
            document.columns = columns.DocumentColumns(block, number)
    return documents


class Writer(StreamWriter):
    def __init__(self) -> None:
        self._buffer = bytearray()  # fresh memory for each batch would cost more than filling it

    def header(self) -> bytes:
        return _ENCODER.encode(_Message(VERSION))

    def write(self, documents: Sequence[Document], send: Send) -> None:
        for run, block, layers in runs(documents, binary=True):
            try:
                _ENCODER.encode_into(_Message(None, [*map(_record, run, layers)], *_columns(block)), self._buffer)
            except MALFORMED as error:
                cause = f"the meta of document {run[0].id} or one after it does not fit msgpack ({error})"
                raise DataError(f"{cause}; use --to conll") from None
            send(self._buffer)

    def footer(self) -> bytes:
        return _ENCODER.encode(_Message(end=True))


def _record(document: Document, layers: dict[str, Any]) -> _Record:
    for name, own in layers.items():
        if type(own) is not bytes:
            layers[name] = _ENCODER.encode(own if type(own) is dict else layer_fields(document.layers[name], True))
    tokens = None if document.tokens is None else document.tokens.astype("<i4", copy=False).tobytes()
    return to_record(_Record, document, layers, tokens)


def _columns(block: Block) -> tuple[list[Any], list[Any]]:
    if type(block) is _UnreadBlock:
        return block.codes, block.listed
    arrays = {id(codes): codes for _, codes in block.stored.values()}
    listed = [(name, columns.packed(own), list(arrays).index(id(codes))) for name, (own, codes) in block.stored.items()]
    return [codes.astype("<i4", copy=False).tobytes() for codes in arrays.values()], listed
