"""`jsonl`: one JSON record for each document. The server's replies hold the same records."""

import json
from collections.abc import Sequence
from typing import Any

from genepipe.formats.writer import BaseWriter
from genepipe.records import GIVEN, Document, Mention


def to_record(document: Document) -> dict[str, Any]:
    record = {"id": document.id, "text": document.text, "mentions": [_mention_record(m) for m in document.mentions]}
    if document.given and list(document.layers)[-1] != GIVEN:
        record["annotations"] = [_mention_record(mention) for mention in document.given]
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
    return record


class Writer(BaseWriter):
    def render(self, documents: Sequence[Document]) -> bytes:
        return "".join(json.dumps(to_record(document), ensure_ascii=False) + "\n" for document in documents).encode()
