"""`msgpack`: a header, batches of documents with their columns as packed arrays, and an end marker."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw
from msgspec.msgpack import Decoder, Encoder, decode

from genepipe.core import Document, _columns
from genepipe.core.columns import Block, StoredColumn, Values, packed
from genepipe.core.fields import MALFORMED
from genepipe.core.memory import keep_freed_memory
from genepipe.errors import DataError
from genepipe.formats import _framing
from genepipe.formats.source import Source
from genepipe.formats.stream_record import Received, Record, runs
from genepipe.formats.writer import Send, StreamWriter

VERSION = 1
_MAX_BATCH_BYTES = 2**31 - 1
_READ_BYTES = 1 << 20
_NIL, _EMPTY = Raw(b"\xc0"), Raw(b"\x90")
_STRINGS = {
    **dict.fromkeys(range(0xA0, 0xC0), 1),
    0xD9: 2,
    0xDA: 3,
    0xDB: 5,
}  # by its first byte, the size of its header


class _Record(Record, omit_defaults=True, gc=False):
    sentences: Raw = None  # type: ignore[assignment]
    layers: dict[str, bytes] = {}  # noqa: RUF012


class _Message(msgspec.Struct, omit_defaults=True):
    """The header, a batch or the end."""

    genepipe: Any = None
    documents: list[_Record] | None = None
    codes: Raw = _EMPTY
    columns: Raw = _EMPTY
    end: bool = False


_decode = Decoder(_Message).decode
_decode_codes = Decoder(list[memoryview] | None).decode
_decode_columns = Decoder(list[tuple[str, Raw, int]] | None).decode
_ENCODER = Encoder(enc_hook=lambda value: value.item())  # numpy's numbers


class _UnreadBlock(Block):
    """Its values are decoded and checked only if somebody reads them."""

    def __init__(self, place: str, message: _Message, bounds: list[int]) -> None:
        self.place, self.message = place, message
        self.codes: list[memoryview] = _decode_codes(message.codes) or []
        self.listed: list[tuple[str, Raw, int]] = _decode_columns(message.columns) or []
        super().__init__(dict.fromkeys(name for name, _, _ in self.listed), bounds)
        if any(len(own) != 4 * bounds[-1] for own in self.codes):
            raise ValueError("a column does not fit the tokens")

    @cached_property
    def stored(self) -> Mapping[str, StoredColumn]:  # type: ignore[override]
        try:
            return dict(self._checked())
        except MALFORMED as error:
            raise DataError(f"{self.place}: the msgpack stream is damaged ({error})") from None

    def _checked(self) -> Iterator[tuple[str, StoredColumn]]:
        arrays = [np.frombuffer(own, "<i4").copy() for own in self.codes]  # the copy is aligned
        needed = [int(codes.view(np.uint32).max()) + 1 if len(codes) else 0 for codes in arrays]
        for name, raw, which in self.listed:
            values = _read_values(memoryview(raw))
            count = _columns.count_cells(values) if isinstance(values, bytes) else len(values)
            if count < needed[which] or which < 0:
                raise ValueError(f"column {name} lacks values")
            yield name, (values, arrays[which])


def _read_values(written: memoryview) -> Values:
    """A string stays in UTF-8, once it has proved to be that."""
    if written[0] not in _STRINGS:
        return decode(written, type=list[str])
    if not (values := bytes(written[_STRINGS[written[0]] :])).isascii():
        values.decode()
    return values


def _written_values(values: Values) -> Raw | list[str]:
    return Raw(b"\xdb" + len(values).to_bytes(4) + values) if isinstance(values, bytes) else values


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


def read(source: Source) -> Iterator[Received]:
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
            batches = _batches(source.name, message) if inside and not message.end else []
        except MALFORMED as error:
            raise source.error(f"the msgpack stream is damaged near byte {consumed} ({error})") from None
        inside, consumed = not message.end, consumed + len(data)
        del message
        while batches:  # nothing here may keep one alive
            yield batches.pop()
    if inside:
        raise source.error(f"the stream is cut after record {number}; an earlier stage or a copy failed")


def _check_header(source: Source, data: memoryview) -> None:
    try:
        version = decode(data)["genepipe"]
    except MALFORMED:
        raise source.error("not a genepipe msgpack stream; check --from") from None
    if version != VERSION:
        raise source.error(f"stream format {version} is newer than this genepipe reads; upgrade genepipe")


def _batches(source_name: str, message: _Message) -> list[Received]:
    if message.documents is None:
        raise ValueError("a batch has no documents")
    for record in message.documents:
        if record.sentences == _NIL:
            record.sentences = None  # type: ignore[assignment]
    places = [f"{source_name}, document {record.id}" for record in message.documents]
    batch = Received([*message.documents], places, partial(_UnreadBlock, source_name, message), binary=True)
    batch.check()
    return [batch] if places else []


class Writer(StreamWriter):
    def __init__(self) -> None:
        self._buffer = bytearray()  # fresh memory for each batch would cost more than filling it

    def header(self) -> bytes:
        return _ENCODER.encode(_Message(VERSION))

    def write(self, documents: Sequence[Document], send: Send) -> None:
        for records, block in runs(documents, lambda layer, _: type(layer) is bytes, binary=True):
            try:
                _ENCODER.encode_into({"documents": [*map(_packed, records)]}, self._buffer)
            except MALFORMED as error:
                cause = f"the meta of document {records[0].id} or one after it does not fit msgpack ({error})"
                raise DataError(f"{cause}; use --to conll") from None
            self._buffer[0] += 2  # the map's size: the columns follow, without being copied here first
            codes, columns = _packed_columns(block)
            for piece in (self._buffer, b"\xa5codes", codes, b"\xa7columns", columns):
                send(piece)

    def footer(self) -> bytes:
        return _ENCODER.encode(_Message(end=True))


def _packed(record: Record) -> Any:
    for name, layer in record.layers.items():
        if type(layer) is not bytes:
            record.layers[name] = _ENCODER.encode(layer)
    return record


def _packed_columns(block: Block) -> tuple[bytes | memoryview, bytes | memoryview]:
    """A batch's `codes` and `columns`."""
    if type(block) is _UnreadBlock:
        return memoryview(block.message.codes), memoryview(block.message.columns)
    arrays = {id(codes): np.ascontiguousarray(codes, "<i4").data for _, codes in block.stored.values()}
    columns = block.stored.items()
    listed = [(name, _written_values(packed(own)), [*arrays].index(id(codes))) for name, (own, codes) in columns]
    return _ENCODER.encode([*arrays.values()]), _ENCODER.encode(listed)
