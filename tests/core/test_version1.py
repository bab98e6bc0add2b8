"""Files as version 1 wrote them, from made-up sentences. They are never regenerated: every release must read them.

The model uses every kind of column, template and resource, and a reranker.
"""

import json
import lzma
import re
from pathlib import Path

import pytest

from genepipe import Document, Linker, Tagger, formats
from genepipe.core import FOUND, Layer
from genepipe.formats.jsonl import plain, record_of

FOLDER = Path(__file__).with_name("version1")
RECORD = json.loads((FOLDER / "tagged.jsonl").read_text(encoding="utf-8"))


def test_the_model_still_gives_the_same_mentions():
    found = Tagger(FOLDER / "tagger.model").tag(RECORD["text"])
    assert [(m.start, m.end) for m in found] == [(m["start"], m["end"]) for m in RECORD["mentions"]]
    assert [m.score for m in found] == pytest.approx([m["score"] for m in RECORD["mentions"]], abs=2e-4)


@pytest.mark.parametrize("name", ["tagged.conll", "tagged.msgpack", "tagged.jsonl"])
def test_the_streams_still_open(name):
    sentences = {} if name == "tagged.jsonl" else {"sentences": [[0, 39], [40, 89]]}
    assert [plain(record_of(document)) for document in formats.read(FOLDER / name)] == [RECORD | sentences]


@pytest.mark.parametrize(
    ("name", "text", "ids"),
    [
        ("genes", "Zorkin kinase-1|GRUE|dungeon protein β|frobozz receptor 2|TNF|in patients", "1 1 1 3"),
        ("genes", "Zk1|Qux-7|in rats", "2 5"),
        ("list", "Cachectin|TNF-α|interleukin-6|TNF kinase|in rats", "1 1 2"),
    ],
)
def test_the_indexes_still_link(tmp_path, name, text, ids):
    (tmp_path / "index").write_bytes(lzma.decompress((FOLDER / f"{name}.index.xz").read_bytes()))
    document = Document("", text.replace("|", ","))
    document.set_layer(FOUND, Layer([document.mention(*own.span()) for own in re.finditer(r"[^|]+(?=\|)", text)]))
    Linker(tmp_path / "index").annotate([document])
    prefix = "LAB:" if name == "list" else "NCBIGene:"
    assert [id for mention in document.mentions for id in mention.ids] == [prefix + id for id in ids.split()]
