"""`jsonl`: one JSON record for each document. The server's replies hold the same records."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, repeat
from typing import Any, TypeVar

import msgspec
import numpy as np

from genepipe.core import GIVEN, Document, Mention, Parse, Section, as_spans
from genepipe.core.batch import Batch
from genepipe.core.fields import MALFORMED, UNITS, check_units, checked_span
from genepipe.core.mentions import Concept, MentionTable
from genepipe.errors import DataError
from genepipe.formats.annotations import is_deletion, is_tagged, set_layers
from genepipe.formats.limits import MAX_LINE_CHARS, TOO_DEEP, Tally, check_nesting
from genepipe.formats.source import Source
from genepipe.formats.writer import DocumentWriter

_FIELDS = {"id", "text", "mentions", "given", "annotations", "sections", "trees", "meta", *UNITS}
_MENTION_FIELDS = {"start", "end", "text", "type", "score", "ids", "symbol", "meta"}
_KINDS: dict[type, str] = {str: "string", list: "list", dict: "map"}
_CUT = {"error": "genepipe failed here; this output is incomplete"}
_TEXT = re.compile(r'"text"\s*:\s*"((?:[^"\\]+|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])*+)')
# Legal in JSON, but they break lines or drive a terminal. Each starts with one byte, which is quick to find.
_UNSAFE = re.compile(b"\xc2[\x80-\x9f]"), re.compile(b"\xe2\x80[\xa8\xa9]")

Value = TypeVar("Value")


class _Prediction(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """The fields of `Mention`, in their order."""

    start: int
    end: int
    text: str
    type: str
    score: float
    ids: tuple[str, ...]
    symbol: str | None = None
    meta: None = None
    id_score: float | None = None
    taxon: int | None = None
    family: bool = False
    gene: str | None = None


class _Tagged(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A record as `tag` writes it. Nearly all are, and msgspec checks their kinds many times as fast."""

    id: str
    text: str
    mentions: list[_Prediction]
    sections: list[Section] = []
    sentences: list[tuple[int, int]] | None = None
    meta: dict[str, Any] = {}


_encode = msgspec.json.Encoder().encode
_decode_tagged = msgspec.json.Decoder(_Tagged).decode


def to_record(document: Document) -> dict[str, Any]:
    mentions, tagged = document.mentions, is_tagged(document)
    record: dict[str, Any] = {"id": document.id, "text": document.text, "mentions": [*map(_mention_record, mentions)]}
    if tagged and (GIVEN in document.layers or any(mention.score is None for mention in mentions)):
        record["annotations"] = [*map(_mention_record, document.given)]
    elif document.layers and not tagged:
        record["given"] = True
    if document.sections:
        record["sections"] = _sections(document)
    if document.trees:
        record["trees"] = [
            {"tree": parse.tree, "words": [*map(list, parse.words)], "fallback": parse.fallback}
            for parse in document.trees
        ]
    # Once tagged, tokens would tell the pipe's output from `tag`'s.
    for name in ("sentences",) if tagged or document.trees or document.tokens is None else UNITS:
        if (spans := getattr(document, name)) is not None:
            record[name] = spans.tolist()
    meta = document.meta
    if is_deletion(document):
        record["deleted"] = True
        meta = {key: value for key, value in meta.items() if key != "deleted"}
    if meta:
        record["meta"] = meta
    return record


def _mention_record(mention: Mention) -> dict[str, Any]:
    record = {
        "start": mention.start,
        "end": mention.end,
        "text": mention.text,
        "type": mention.type,
        "score": mention.score,
        "ids": list(mention.ids),
    }
    if mention.symbol is not None:
        record["symbol"] = mention.symbol
    record |= mention.link_details()
    if mention.meta:
        record["meta"] = mention.meta
    return record


def prediction_records(batch: Batch, table: MentionTable) -> list[Any]:
    """What `to_record` gives, for msgspec to encode. It takes `Batch.predictions`, and makes no `Mention`."""
    starts, ends = table.spans.T[:2].tolist()
    ids, symbols, *details = map(table.cells, Concept._fields)
    id_scores = np.where(np.isnan(table.id_scores), np.array(None), table.id_scores).tolist()
    fields = (
        starts,
        ends,
        table.names,
        table.types(),
        table.scores.tolist(),
        ids,
        symbols,
        repeat(None),
        id_scores,
        *details,
    )
    mentions, sentences = [*map(_Prediction, *fields)], batch.tokens.sentences.tolist()
    edges = pairwise(table.bounds.tolist()), pairwise(batch.tokens.document_sentences.tolist())
    return [
        _Tagged(own.id, own.text, mentions[a:b], own.sections and _sections(own), sentences[s:t], own.meta)
        for own, (a, b), (s, t) in zip(batch.records, *edges, strict=True)
    ]


def _sections(document: Document) -> list[Any]:
    return [*map(section_record, document.sections)]


def section_record(section: Section) -> dict[str, Any]:
    record = {"start": section.start, "end": section.end, "name": section.name}
    return {**record, "meta": section.meta} if section.meta else record


def from_record(record: Any, default_id: str = "", annotations: bool = True) -> Document:
    """The inverse of `to_record`. Only `text` is required, and fields of other programs go into `meta`."""
    try:
        return _document(record, default_id, annotations)
    except KeyError as error:
        raise DataError(f"the field {error} is missing") from None
    except MALFORMED as error:
        raise DataError(str(error)) from None


def _document(record: Any, default_id: str, annotations: bool) -> Document:
    if not isinstance(record, dict) or "text" not in record:
        raise ValueError('expected an object with a "text" field; check --from')
    name = str(record["id"]) if type(record.get("id")) is int else _field(record, "id", str, default_id)
    document = Document(name, _field(record, "text", str, ""), meta=_meta(record, _FIELDS))
    size = len(document.text)
    document.sections = [
        Section(
            *checked_span(item["start"], item["end"], size),
            _field(item, "name", str, ""),
            _field(item, "meta", dict, {}),
        )
        for item in _objects(record, "sections")
    ]
    document.trees = [
        Parse(
            _field(item, "tree", str, ""),
            [checked_span(start, end, size) for start, end in item["words"]],
            bool(item.get("fallback")),
        )
        for item in _objects(record, "trees")
    ]
    for key in UNITS:
        items = record.get(key)
        if isinstance(items, list) and all(
            isinstance(item, list) and [*map(type, item)] == [int, int] for item in items
        ):
            setattr(document, key, as_spans(items))
        elif key in record:  # another program's field of the same name
            document.meta[key] = items
    check_units(document)
    if annotations:
        _add_layers(document, record)
    check_nesting(document)
    return document


def _tagged(line: str) -> Document | None:
    """None if anything is unusual or wrong, which is then for `from_record` to read or to report."""
    with suppress(msgspec.MsgspecError, DataError, *MALFORMED):
        record = _decode_tagged(line)
        text, size = record.text, len(record.text)
        sentences = None if record.sentences is None else as_spans(record.sentences)
        document = Document(record.id, text, record.sections, sentences, meta=record.meta)
        for section in document.sections:
            checked_span(section.start, section.end, size)
        check_units(document)
        check_nesting(document)
        if all([0 <= m.start <= m.end <= size and text[m.start : m.end] == m.text for m in record.mentions]):  # noqa: C419
            set_layers(document, None, [Mention(*fields) for fields in map(msgspec.structs.astuple, record.mentions)])
            return document
    return None


def _add_layers(document: Document, record: dict[str, Any]) -> None:
    mentions, given = (
        [_mention(document, item) for item in _objects(record, key)] if key in record else None
        for key in ("mentions", "annotations")
    )
    if given is None and (record.get("given") is True or any(mention.score is None for mention in mentions or ())):
        given, mentions = mentions, None
    set_layers(document, given, mentions)


def _mention(document: Document, item: dict[str, Any]) -> Mention:
    mention = document.mention(
        *checked_span(item["start"], item["end"], len(document.text)), _field(item, "type", str, "gene")
    )
    if _field(item, "text", str, mention.text) != mention.text:
        raise ValueError(
            f"a mention quotes {item['text'][:60]!r}, but its offsets hold {mention.text[:60]!r}; "
            "offsets count code points, and the end is exclusive"
        )
    if (score := item.get("score")) is not None:
        mention.score = float(score)
    mention.ids = tuple(map(str, _field(item, "ids", list, [])))
    mention.symbol = None if item.get("symbol") is None else _field(item, "symbol", str, "")
    mention.take_link_details(item := dict(item))
    mention.meta = _meta(item, _MENTION_FIELDS) or None
    return mention


def _meta(record: dict[str, Any], known: set[str]) -> dict[str, Any]:
    return {**_field(record, "meta", dict, {}), **{key: value for key, value in record.items() if key not in known}}


def _field(record: dict[str, Any], key: str, kind: type[Value], default: Value) -> Value:
    value = record.get(key)
    if value is None:
        return default
    if not isinstance(value, kind):
        raise TypeError(f'"{key}" must be a {_KINDS[kind]}')
    return value


def _objects(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items: list[Any] = _field(record, key, list, [])
    if not all(isinstance(item, dict) for item in items):
        raise TypeError(f'"{key}" must be a list of objects')
    return items


def check_unicode(value: Any, written: str) -> None:
    """JSON can spell half a surrogate pair, which is no character and could not be written out again."""
    if "\\ud" in written or "\\uD" in written:
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise ValueError("a \\u escape is half of a surrogate pair; was a string cut?") from None


def text_sizes(written: str) -> Iterator[int]:
    """The length of each "text" in JSON that may be unfinished."""
    return (len(json.loads(f'"{text[1]}"', strict=False)) for text in _TEXT.finditer(written))


def encoded(value: Any, compact: bool = False, metas: Any = ...) -> bytes:
    """`metas` are the parts of `value` that may hold NaN or Infinity, which only Python's own JSON can spell."""
    try:
        data = _encode(value)
        if metas and b"null" in (data if metas is ... else _encode(metas)):
            raise ValueError
        data = data if compact else msgspec.json.format(data, indent=0)
    except (TypeError, ValueError, OverflowError):  # also for a float of numpy's
        data = json.dumps(
            value, ensure_ascii=False, separators=(",", ":") if compact else None, default=_plain
        ).encode()
    for unsafe in () if data.isascii() else _UNSAFE:
        data = unsafe.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), data)
    return data


def metas_of(record: Any) -> Any:
    return (record.meta or record.sections) and (record.meta, record.sections)


def _plain(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        return msgspec.to_builtins(value, enc_hook=_plain)
    return json.loads(bytes(value)) if isinstance(value, msgspec.Raw) else float.__float__(value)


def dumps(value: Any) -> str:
    return encoded(value).decode()


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """A line may pass the usual limit only as far as its text explains."""
    number, line = 1, ""
    for piece in source.lines(whole=False):
        line += piece
        if len(line) > MAX_LINE_CHARS:
            tally = Tally(source.error)
            tally.allow(next(text_sizes(line), 0), number)
            tally.add(len(line), number)
        if len(piece) <= MAX_LINE_CHARS or piece.endswith("\n"):
            yield number, line.rstrip("\r\n")
            number, line = number + 1, ""
    yield number, line


def read(source: Source) -> Iterator[Document]:
    for number, line in _lines(source):
        if not line or line.isspace():
            continue
        if source.options.annotations and (document := _tagged(line)):
            yield document
            continue
        try:
            record = json.loads(line.removeprefix("\ufeff"))  # `cat` leaves one where each file began
            check_unicode(record, line)
            if record == _CUT:
                raise ValueError("the run that wrote this failed here; run it again")
            document = from_record(record, source.numbered_id(number), source.options.annotations)
        except json.JSONDecodeError as error:
            cause = f"cut or malformed JSON at column {error.colno} ({error.msg})"
            raise source.error(f"{cause}; --from jsonl reads one whole record a line", number) from None
        except (DataError, ValueError, RecursionError) as error:
            raise source.error(TOO_DEEP if isinstance(error, RecursionError) else str(error), number) from None
        yield document


class Writer(DocumentWriter):
    cut_mark = json.dumps(_CUT).encode() + b"\n"

    def format(self, document: Document) -> bytes:
        return encoded(to_record(document)) + b"\n"

    def format_predictions(self, batch: Batch, table: MentionTable) -> list[bytes]:
        records = prediction_records(batch, table)
        return [encoded(own, metas=metas_of(own)) + b"\n" for own in records]
