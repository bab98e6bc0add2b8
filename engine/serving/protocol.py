"""What a server and its clients agree on. docs/server.md describes it for other languages."""

from typing import Any, NamedTuple

import msgspec

from genepipe.errors import GenepipeError

VERSION = 1
MIB = 1 << 20
WORK_OPS = ("tag", "parse")
OPS = (*WORK_OPS, "health", "stats")
MAX_DOCUMENTS = 100_000

MALFORMED = "malformed"
BAD_REQUEST = "bad_request"
BAD_OPTION = "bad_option"
UNKNOWN_OP = "unknown_op"
UNKNOWN_MODEL = "unknown_model"
TOO_LARGE = "too_large"
BUSY = "busy"
STOPPING = "stopping"
WORKER_DIED = "worker_died"
DEADLINE = "deadline"
INTERNAL = "internal"
NO_ANSWER = "no_answer"  # the client's own: no server sends it
UNAUTHORIZED, FORBIDDEN = "unauthorized", "forbidden"  # over HTTP only

HTTP_STATUS = {
    **dict.fromkeys((MALFORMED, BAD_REQUEST, BAD_OPTION, UNKNOWN_MODEL), 400),
    UNAUTHORIZED: 401,
    FORBIDDEN: 403,
    UNKNOWN_OP: 404,
    TOO_LARGE: 413,
    **dict.fromkeys((WORKER_DIED, INTERNAL), 500),
    **dict.fromkeys((BUSY, STOPPING), 503),
    DEADLINE: 504,
}
# The formats that a request's `to` may name.
MEDIA_TYPES = {
    "tsv": "text/tab-separated-values",
    "jsonl": "application/jsonl",
    "pubtator": "text/plain",
    "bioc-xml": "application/xml",
    "html": "text/html",
}

Message = dict[str, Any]


class ServerError(GenepipeError):
    """A request that was refused, failed or got no answer. `code` says which."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return self.message


class Reply(NamedTuple):
    payload: bytes
    code: str = ""  # of the error, if it is one
    documents: int = 0


def success(fields: Message, documents: int = 0) -> Reply:
    return Reply(msgspec.msgpack.encode({"ok": True, **fields}), documents=documents)


def failure(code: str, message: str) -> Reply:
    return Reply(msgspec.msgpack.encode({"ok": False, "error": {"code": code, "message": message}}), code)


def too_large(limit: int) -> ServerError:
    remedy = "send fewer or shorter documents, or raise serve --max-request"
    return ServerError(TOO_LARGE, f"the request is past the limit of {limit:,} bytes; {remedy}")


class _Request(msgspec.Struct):
    op: str


def read_op(payload: bytes) -> str:
    """The op of a request, found without building its documents.

    Skipping them also proves each declared length, from which msgpack would allocate when a worker unpacks them.
    """
    try:
        msgspec.msgpack.decode(payload, type=msgspec.Raw)
        op = msgspec.msgpack.decode(payload, type=_Request).op
    except (msgspec.ValidationError, UnicodeError):
        raise ServerError(BAD_REQUEST, f'a request is a map whose "op" is a string: {", ".join(OPS)}') from None
    except (msgspec.DecodeError, RecursionError):
        raise ServerError(MALFORMED, "the last frame must be one whole msgpack map") from None
    if op not in OPS:
        raise ServerError(UNKNOWN_OP, f"no op {op[:40]!r}; there are {', '.join(OPS)}")
    return op
