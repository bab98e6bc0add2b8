"""Files as version 1 wrote them, from made-up sentences. They are never regenerated: every release must read them.

The model uses every kind of column, template and resource, and a reranker.
"""

import json
from pathlib import Path

import pytest

from genepipe import Tagger, formats
from genepipe.formats.jsonl import to_record

FOLDER = Path(__file__).with_name("version1")
RECORD = json.loads((FOLDER / "tagged.jsonl").read_text(encoding="utf-8"))


def test_the_model_still_gives_the_same_mentions():
    found = Tagger(FOLDER / "tagger.model").tag(RECORD["text"])
    assert [(m.start, m.end) for m in found] == [(m["start"], m["end"]) for m in RECORD["mentions"]]
    assert [m.score for m in found] == pytest.approx([m["score"] for m in RECORD["mentions"]], abs=2e-4)


@pytest.mark.parametrize("name", ["tagged.conll", "tagged.msgpack", "tagged.jsonl"])
def test_the_streams_still_open(name):
    sentences = {} if name == "tagged.jsonl" else {"sentences": [[0, 39], [40, 89]]}
    assert [to_record(document) for document in formats.read(FOLDER / name)] == [RECORD | sentences]
