"""The loaded models, and the answer to a request for work. The server loads them, and its workers inherit them."""

import logging
import traceback
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from genepipe import formats
from genepipe.core import MAX_DOCUMENT_CHARS, Document
from genepipe.core.batching import batches
from genepipe.core.model_file import ModelFile
from genepipe.errors import DataError, ModelError, UsageError
from genepipe.linking.linker import IndexChoice, check_usable, checksum_of, open_indexes, usable
from genepipe.parsing import Parser
from genepipe.parsing.sentence import KIND as PARSER
from genepipe.pipeline import Pipeline, Tagger
from genepipe.pipeline.components import Featurize, Tag
from genepipe.pipeline.model import KIND
from genepipe.serving import protocol, wire
from genepipe.serving.protocol import MAX_DOCUMENTS, MEDIA_TYPES, Message, Reply, ServerError

log = logging.getLogger(__name__)


class Field(NamedTuple):
    kinds: tuple[type, ...]  # a query string's value is read as the first
    meaning: str = ""  # of an option, for the OpenAPI description


_COMMON = {
    "op": Field((str,)),
    "documents": Field((list,)),
    "compact": Field((bool,)),
    "model": Field((str,), "The name of a loaded model"),
}
FIELDS = {
    "parse": _COMMON,
    "tag": {
        **_COMMON,
        "threshold": Field((float, int), "The least confidence of a mention"),
        "link": Field((bool,), "Whether mentions get ids"),
        "species": Field((str, int), "Give genes the ids of this species"),
        "id_threshold": Field((float, int), "The least id_score of an id"),
        "types": Field((str, list), "all, or some entity types; the default model gives genes alone"),
        "to": Field((str,), f"Reply in this format instead: {', '.join(MEDIA_TYPES)}"),
    },
}
_TYPE_NAMES = {str: "a string", list: "a list", bool: "true or false", float: "a number"}
_MAX_OPTION_CHARS = 1000
_KEPT_TAGGERS = 16
_TRIAL = "The p53 protein (TP53) binds MDM2 in human cells."


class Service:
    """`models` maps the names that requests use to shipped models or paths. The first of each kind is the default."""

    def __init__(self, models: Mapping[str, str], index: IndexChoice = None) -> None:
        self._indexes = open_indexes(index)
        self._taggers: dict[str, Pipeline] = {}
        self._parsers: dict[str, Parser] = {}
        self._tagger = lru_cache(_KEPT_TAGGERS)(self._configured)
        self.models = {name: self._load(name, model) for name, model in models.items()}
        check_usable(self._indexes, [name for about in self.models.values() for name in about.get("types", ())])
        self.index_checksum = checksum_of(self._indexes)
        for name, about in self.models.items():
            # Finishes the lazy set-up once for all workers. A model that needs input columns refuses plain text.
            with suppress(DataError):
                self._engine({"op": about["op"], "model": name, "types": "all"}).annotate([Document("trial", _TRIAL)])

    def _load(self, name: str, model: str) -> Message:
        if (file := ModelFile.open(model)).kind == PARSER:
            self._parsers[name] = parser = Parser(model)
            return {"op": "parse", "checksum": parser.checksum}
        self._taggers[name] = tagger = Pipeline.restore(file) if file.kind == KIND else Pipeline.load(model)
        return {
            "op": "tag",
            "checksum": tagger.checksum,
            "columns": list(tagger[Featurize].featurizer.input_columns),
            "types": tagger[Tag].taggers.types,
        }

    def answer(self, payload: bytes) -> Reply:
        try:
            return self._answer(_unpack(payload))
        except ServerError as error:
            return protocol.failure(error.code, error.message)
        except (UsageError, ModelError) as error:
            return protocol.failure(protocol.BAD_OPTION, str(error))
        except DataError as error:
            return protocol.failure(protocol.BAD_REQUEST, str(error))
        except Exception as error:
            # An exception's message may quote the user's text, and its place does not.
            frames = traceback.extract_tb(error.__traceback__)
            place = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
            log.error("a request raised %s at %s", type(error).__name__, place)
            return protocol.failure(protocol.INTERNAL, f"the server failed with {type(error).__name__}; see its log")

    def _answer(self, request: Message) -> Reply:
        op, compact = request["op"], bool(request.get("compact"))
        engine, format = self._engine(request), request.get("to")
        if format is not None and format not in MEDIA_TYPES:
            raise UsageError(f'"to" can be {", ".join(MEDIA_TYPES)}, and not {format[:40]!r}')
        documents = [_document(record, number, compact) for number, record in enumerate(request["documents"], 1)]
        if isinstance(engine, Parser):
            engine.annotate(documents)
            parts: Iterable[Sequence[Document]] = [documents]
        else:
            parts = map(engine.pipeline.run, batches(documents))
        if format:
            writer = formats.writer(format)
            output = b"".join([writer.header(), *map(writer.render, parts), writer.footer()])
            return protocol.success({"format": format, "output": output}, len(documents))
        records = [record for part in parts for record in wire.to_results(part, op, compact)]
        try:
            return protocol.success({"documents": records}, len(records))
        except (ValueError, RecursionError):
            raise DataError("a document's fields are nested too deeply to be sent back") from None

    def _engine(self, request: Message) -> Tagger | Parser:
        op = request["op"]
        names = list(self._taggers if op == "tag" else self._parsers)
        name = next(iter(names), None) if request.get("model") is None else request["model"]
        if name not in names:
            wanted = f"no model {name!r} to {op} with" if name is not None else f"no model to {op} with"
            remedy = f"it has {', '.join(names)}" if names else "load one with serve --model"
            raise ServerError(protocol.UNKNOWN_MODEL, f"the server has {wanted}; {remedy}")
        if op == "parse":
            return self._parsers[name]
        if isinstance(types := request.get("types"), list):
            types = ",".join(map(str, types))[:_MAX_OPTION_CHARS]
        return self._tagger(name, types, *map(request.get, ("threshold", "link", "species", "id_threshold")))

    def _configured(
        self, name: str, types: str | None, threshold: Any, link: Any, species: Any, id_threshold: Any
    ) -> Tagger:
        model = self._taggers[name].showing(types)
        return Tagger(model, threshold, link, species, usable(self._indexes, model.shown_types), None, id_threshold)


def _unpack(payload: bytes) -> Message:
    try:
        request: Message = msgpack.unpackb(payload)
    except (ValueError, OverflowError):
        raise ServerError(protocol.MALFORMED, "a string is not UTF-8, or a map's key is not a string") from None
    fields = FIELDS[request["op"]]
    for name, value in request.items():
        if name not in fields:
            raise DataError(f"no field {name[:40]!r} in a request to {request['op']}; there are {', '.join(fields)}")
        if value is not None and type(value) not in fields[name].kinds:
            raise DataError(f'"{name}" must be {_TYPE_NAMES[fields[name].kinds[0]]}')
        if isinstance(value, str) and len(value) > _MAX_OPTION_CHARS:
            raise DataError(f'"{name}" is past the limit of {_MAX_OPTION_CHARS:,} characters')
    if request.get("documents") is None:
        raise DataError('the field "documents" is missing')
    if len(request["documents"]) > MAX_DOCUMENTS:
        raise ServerError(protocol.TOO_LARGE, f"a request may hold {MAX_DOCUMENTS:,} documents; send several")
    return request


def _document(record: Any, number: int, compact: bool) -> Document:
    try:
        return wire.from_request(record, number, compact)
    except DataError as error:
        text = record.get("text") if isinstance(record, dict) else None
        too_large = isinstance(text, str) and len(text) > MAX_DOCUMENT_CHARS
        code = protocol.TOO_LARGE if too_large else protocol.BAD_REQUEST
        raise ServerError(code, f"item {number} of the documents: {error}") from None
