"""`jsonl`: one JSON record for each document. The server's replies hold the same records."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import astuple

from genepipe.core import GIVEN, Document, Mention, Parse, Section
from genepipe.core.batch import Batch
from genepipe.core.document import LINK_DETAILS
from genepipe.core.fields import MALFORMED, UNITS, check_units, checked_span
from genepipe.core.mentions import NO_CONCEPT, MentionTable
from genepipe.errors import DataError
from genepipe.formats.annotations import is_deletion, is_tagged, set_layers
from genepipe.formats.limits import MAX_LINE_CHARS, TOO_DEEP, Tally, check_nesting
from genepipe.formats.source import Source
from genepipe.formats.writer import DocumentWriter

_CUT = {"error": "genepipe failed here; this output is incomplete"}
_TEXT = re.compile(r'"text"\s*:\s*"((?:[^"\\]+|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])*+)')
# Legal in JSON, but they break lines or drive a terminal. Each starts with one byte, which is quick to find.
_UNSAFE = re.compile(b"\xc2[\x80-\x9f]"), re.compile(b"\xe2\x80[\xa8\xa9]")
_Pairs = list[tuple[int, int]]
# Another program's field may have one of these names. It is then of another kind, and goes into `meta`.
_SHARED_NAMES: dict[str, Any] = {**LINK_DETAILS, **dict.fromkeys(UNITS, _Pairs), "deleted": bool, "given": bool}


class MentionRecord(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A field whose default is UNSET is always written."""

    start: int
    end: int
    text: str | UnsetType = UNSET
    type: str | UnsetType = UNSET
    score: float | UnsetType | None = UNSET
    ids: tuple[str, ...] | UnsetType = UNSET
    symbol: str | None = None
    id_score: float | None = None
    taxon: int | None = None
    family: bool = False
    gene: str | None = None
    meta: dict[str, Any] | None = None


class SectionRecord(Struct, omit_defaults=True, gc=False):
    start: int
    end: int
    name: str | UnsetType | None = UNSET
    meta: dict[str, Any] | None = None


class Record(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """Offsets count code points, and an end is exclusive."""

    id: str | int
    text: str
    mentions: list[MentionRecord] | UnsetType = UNSET
    annotations: list[MentionRecord] | UnsetType = UNSET
    given: bool = False
    sections: list[SectionRecord] = []
    trees: list[Parse] = []
    sentences: _Pairs | UnsetType = UNSET
    words: _Pairs | UnsetType = UNSET
    tokens: _Pairs | UnsetType = UNSET
    deleted: bool | UnsetType = UNSET
    meta: dict[str, Any] = {}


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Record).decode
_BEFORE_META = attrgetter(*MentionRecord.__struct_fields__[:-1])


def mention_records(mentions: list[Mention]) -> list[MentionRecord]:
    return [MentionRecord(*_BEFORE_META(mention), mention.meta or None) for mention in mentions]  # type: ignore[call-arg]


def section_records(document: Document) -> list[SectionRecord]:
    return [SectionRecord(own.start, own.end, own.name, own.meta or None) for own in document.sections]


def record_of(document: Document) -> Record:
    mentions, tagged = document.mentions, is_tagged(document)
    record = Record(document.id, document.text, mention_records(mentions), trees=document.trees, meta=document.meta)
    if tagged and (GIVEN in document.layers or any(mention.score is None for mention in mentions)):
        record.annotations = mention_records(document.given)
    record.given, record.sections = bool(document.layers) and not tagged, section_records(document)
    # Once tagged, tokens would tell the pipe's output from `tag`'s.
    for name in ("sentences",) if tagged or document.trees or document.tokens is None else UNITS:
        if (spans := getattr(document, name)) is not None:
            setattr(record, name, spans.tolist())
    if is_deletion(document):
        record.deleted, record.meta = True, {key: value for key, value in document.meta.items() if key != "deleted"}
    return record


def prediction_records(batch: Batch, table: MentionTable, sentences: Iterable[Any]) -> list[Record]:
    """What `record_of` gives, with each text's `sentences`. It takes `Batch.predictions`, and makes no `Mention`."""
    concepts = [*map(table.labels.__getitem__, table.concepts.tolist())]
    ids, symbols, *details = zip(*concepts, NO_CONCEPT, strict=True)  # one more, for there may be none
    id_scores = np.where(np.isnan(table.id_scores), np.array(None), table.id_scores).tolist()
    found = *table.spans.T[:2].tolist(), table.names, table.types(), table.scores.tolist()
    mentions = [*map(MentionRecord, *found, ids, symbols, id_scores, *details)]
    return [
        Record(own.id, own.text, mentions[a:b], sections=section_records(own), sentences=spans, meta=own.meta)
        for own, (a, b), spans in zip(batch.records, pairwise(table.bounds.tolist()), sentences, strict=True)
    ]


def plain(record: Any) -> Any:
    """As lists and maps."""
    return json.loads(encoded(record, compact=True))


def from_record(record: Any, default_id: str = "", annotations: bool = True) -> Document:
    """From a `Record`, or from a map. That needs only `text`, and fields of other programs go into `meta`."""
    try:
        return _document(record if type(record) is Record else _converted(record, default_id, annotations), annotations)
    except (msgspec.ValidationError, *MALFORMED) as error:
        raise DataError(str(error)) from None


def _converted(fields: Any, default_id: str, annotations: bool) -> Record:
    if not isinstance(fields, dict) or "text" not in fields:
        raise ValueError('expected an object with a "text" field; check --from')
    own = {"id": default_id, "text": "", **_own_fields(fields, Record)}
    for key in fields.keys() & {"mentions", "annotations"}:
        if isinstance(listed := own.get(key, []) if annotations else [], list):
            own[key] = [_mention_fields(item) if isinstance(item, dict) else item for item in listed]
    return msgspec.convert(own, Record)


def _mention_fields(fields: dict[str, Any]) -> dict[str, Any]:
    own = _own_fields(fields, MentionRecord)
    if isinstance(own.get("ids"), list):
        own["ids"] = [*map(str, own["ids"])]
    return own | {"score": float(own["score"])} if "score" in own else own


def _own_fields(fields: dict[str, Any], kind: type[Struct]) -> dict[str, Any]:
    """Without nulls, and with all that `kind` has no place for in `meta`."""
    others = {key: value for key, value in fields.items() if key not in kind.__struct_fields__ or not _fits(key, value)}
    own = {key: value for key, value in fields.items() if key not in others and value is not None}
    return own | {"meta": meta | others} if isinstance(meta := own.get("meta", {}), dict) else own


def _fits(key: str, value: Any) -> bool:
    try:
        msgspec.convert(value, _SHARED_NAMES.get(key, Any))
    except msgspec.ValidationError:
        return False
    return True


def _document(record: Record, annotations: bool) -> Document:
    document, size = Document(str(record.id), record.text, trees=record.trees, meta=record.meta), len(record.text)
    document.sections = [
        Section(*checked_span(own.start, own.end, size), own.name or "", own.meta or {}) for own in record.sections
    ]
    for start, end in (word for parse in record.trees for word in parse.words):
        checked_span(start, end, size)
    for name in UNITS:
        if (spans := getattr(record, name)) is not UNSET:
            setattr(document, name, np.fromiter(chain.from_iterable(spans), np.int32).reshape(-1, 2))
    check_units(document)
    if record.deleted is not UNSET:
        document.meta["deleted"] = record.deleted
    if annotations:
        found, given = _mentions(record.mentions, record.text), _mentions(record.annotations, record.text)
        if given is None and (record.given or None in [mention.score for mention in found or ()]):
            given, found = found, None
        set_layers(document, given, found)
    check_nesting(document)
    return document


def _mentions(records: list[MentionRecord] | UnsetType, text: str) -> list[Mention] | None:
    if records is UNSET:
        return None
    mentions, size = [], len(text)
    for start, end, quote, kind, score, ids, symbol, p, taxon, family, gene, meta in map(astuple, records):
        if not 0 <= start <= end <= size:
            raise ValueError(f"offsets {start}–{end} are not inside the text")
        if quote != (own := text[start:end]) and quote is not UNSET:
            remedy = "offsets count code points, and the end is exclusive"
            raise ValueError(f"a mention quotes {quote[:60]!r}, but its offsets hold {own[:60]!r}; {remedy}")
        kind, score = "gene" if kind is UNSET else kind, None if score is UNSET else score
        mentions.append(Mention(start, end, own, kind, score, ids or (), symbol, meta or None, p, taxon, family, gene))
    return mentions


def loads(written: str) -> Any:
    """Unlike msgspec, Python's own reader takes NaN and Infinity, which `meta` may hold."""
    check_unicode(value := json.loads(written), written)
    return value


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


def check_length(source: Source, line: str, number: int | None = None) -> None:
    """A line of JSON may pass the usual limit only as far as its text explains."""
    tally = Tally(source.error)
    tally.allow(next(text_sizes(line), 0), number)
    tally.add(len(line), number)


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


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    number, line = 1, ""
    for piece in source.lines(whole=False):
        line += piece
        if len(line) > MAX_LINE_CHARS:
            check_length(source, line, number)
        if len(piece) <= MAX_LINE_CHARS or piece.endswith("\n"):
            yield number, line.rstrip("\r\n")
            number, line = number + 1, ""
    yield number, line


def _parsed(line: str) -> Any:
    """Nearly all lines fit `Record`, and msgspec reads those many times as fast."""
    try:
        return _decode(line)
    except msgspec.DecodeError:
        if (fields := loads(line.removeprefix("\ufeff"))) == _CUT:  # `cat` leaves a mark where each file began
            raise ValueError("the run that wrote this failed here; run it again") from None
        return fields


def read(source: Source) -> Iterator[Document]:
    for number, line in _lines(source):
        if not line or line.isspace():
            continue
        try:
            document = from_record(_parsed(line), source.numbered_id(number), source.options.annotations)
        except json.JSONDecodeError as error:
            cause = f"cut or malformed JSON at column {error.colno} ({error.msg})"
            raise source.error(f"{cause}; --from jsonl reads one whole record a line", number) from None
        except (DataError, ValueError, RecursionError) as error:
            raise source.error(TOO_DEEP if isinstance(error, RecursionError) else str(error), number) from None
        yield document


class Writer(DocumentWriter):
    cut_mark = json.dumps(_CUT).encode() + b"\n"

    def format(self, document: Document) -> bytes:
        return encoded(record_of(document)) + b"\n"

    def format_predictions(self, batch: Batch, table: MentionTable) -> list[bytes]:
        pairs = list(zip(*batch.tokens.sentences.T.tolist(), strict=True))
        sentences = (pairs[a:b] for a, b in pairwise(batch.tokens.document_sentences.tolist()))
        return [encoded(own, metas=metas_of(own)) + b"\n" for own in prediction_records(batch, table, sentences)]
