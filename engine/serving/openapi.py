"""The OpenAPI description, made from the tables and classes that the server itself uses."""

from typing import Any, Literal, NotRequired, TypedDict

import msgspec

from genepipe import __version__
from genepipe.formats.jsonl import Record
from genepipe.serving.protocol import HTTP_STATUS, MEDIA_TYPES, Message
from genepipe.serving.service import FIELDS

_JSON_TYPES = {str: "string", list: "array", bool: "boolean", float: "number", int: "integer"}


class Input(TypedDict):
    """A jsonl record. Its own sections and sentences are used, and unknown fields come back under meta."""

    text: str
    id: NotRequired[str | int]


class Result(TypedDict):
    ok: Literal[True]
    documents: list[Record]


class Health(TypedDict):
    ok: Literal[True]
    status: Literal["serving", "stopping"]
    version: str
    protocol: int
    workers: int
    models: dict[str, dict[str, Any]]
    index_checksum: str
    max_request_bytes: int


class Stats(Health):
    """Counts are since the start. The manual's page on the server lists further fields."""

    requests: int
    documents: int
    errors: dict[str, int]
    queue_depth: int
    running: int
    latency_ms: dict[str, float | None]


class Error(TypedDict):
    code: str
    message: str


class Failure(TypedDict):
    ok: Literal[False]
    error: Error


def description() -> Message:
    types = [Input, Result, Health, Stats, Failure]
    return {
        "openapi": "3.1.0",
        "info": {"title": "genepipe", "version": __version__},
        "paths": {
            "/tag": {"post": _work("tag", "Find mentions and give them ids")},
            "/parse": {"post": _work("parse", "Give each sentence a constituency tree")},
            "/health": {"get": _operation("health", "The server's state and models", _json("Health"))},
            "/stats": {"get": _operation("stats", "Counts and latencies", _json("Stats"))},
        },
        "security": [{}, {"token": []}],
        "components": {
            "schemas": msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")[1],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _work(op: str, summary: str) -> Message:
    options: Message = {
        name: {"type": [_JSON_TYPES[kind] for kind in field.kinds], "description": field.meaning}
        for name, field in FIELDS[op].items()
        if field.meaning
    }
    documents = {"type": "array", "items": _schema("Input")}
    body = {"type": "object", "required": ["documents"], "properties": {"documents": documents, **options}}
    text = {"schema": {"type": "string"}}
    replies = dict.fromkeys(MEDIA_TYPES.values() if "to" in options else (), text) | _json("Result")
    return _operation(op, summary, replies) | {
        "parameters": [
            {"name": name, "in": "query", "description": option["description"], "schema": {"type": option["type"][0]}}
            for name, option in options.items()
        ],
        "requestBody": {"required": True, "content": {"application/json": {"schema": body}, "text/plain": text}},
    }


def _operation(op: str, summary: str, content: Message) -> Message:
    responses = {"200": {"description": "Done", "content": content}}
    for status in sorted(set(HTTP_STATUS.values())):
        codes = ", ".join(code for code in HTTP_STATUS if HTTP_STATUS[code] == status)
        responses[str(status)] = {"description": f"The error's code is one of: {codes}", "content": _json("Failure")}
    return {"operationId": op, "summary": summary, "responses": responses}


def _json(name: str) -> Message:
    return {"application/json": {"schema": _schema(name)}}


def _schema(name: str) -> Message:
    return {"$ref": f"#/components/schemas/{name}"}
