"""Turning an HTTP request into the protocol's."""

from collections.abc import Iterable
from typing import Any

import msgpack
import msgspec

from genepipe.serving import protocol
from genepipe.serving.protocol import Message, ServerError
from genepipe.serving.service import FIELDS

_JSON_HINT = "send JSON with Content-Type: application/json, or text that looks like it with text/plain"


def work_request(op: str, query: Iterable[tuple[str, str]], body: bytes, kind: str, charset: str | None) -> bytes:
    """The body is the protocol's map in JSON, or one document's text. The query holds options."""
    try:
        fields = _fields(body, kind, charset or "utf-8")
        for name, value in query:
            if name in fields:
                raise ServerError(protocol.BAD_REQUEST, f"{name[:40]!r} is given twice")
            fields[name] = _option(op, name, value)
        if fields.pop("op", op) != op:
            raise ServerError(protocol.BAD_REQUEST, f'the path says {op}, and "op" says otherwise')
        return bytes(msgpack.packb({"op": op, **fields}))
    except (UnicodeError, LookupError):
        raise ServerError(protocol.MALFORMED, "the body is not UTF-8; name its charset in Content-Type") from None
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
        raise ServerError(protocol.MALFORMED, f"the body must be one JSON object ({error})") from None


def _fields(body: bytes, kind: str, charset: str) -> Message:
    if kind == "application/json":
        return msgspec.json.decode(body, type=Message)
    if kind.startswith("multipart/"):
        raise ServerError(protocol.BAD_REQUEST, "send the text itself, as curl --data-binary @FILE does, not a form")
    if kind != "text/plain" and body[:100].translate(None, b" \t\r\n").startswith((b'{"', b'[{"')):
        raise ServerError(protocol.BAD_REQUEST, _JSON_HINT)
    return {"documents": [{"id": "1", "text": body.decode(charset).removeprefix("\ufeff")}]}


def _option(op: str, name: str, value: str) -> Any:
    """What does not convert stays a string, and gets the worker's message."""
    field = FIELDS[op].get(name)
    try:
        return msgspec.convert(value, field.kinds[0], strict=False) if field else value
    except msgspec.ValidationError:
        return value
