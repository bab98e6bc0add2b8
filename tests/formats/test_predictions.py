"""Writers that work from a batch's arrays, against the same writers given objects."""

import random

import pytest

from genepipe import Document, Tagger, formats
from genepipe.core import Section
from genepipe.formats.sections import assemble
from genepipe.pipeline import Pipeline

WORDS = [
    *(
        "BRCA1",
        "p53",
        "TNF-α",
        "mouse Trp53",
        "BRAF V600E",
        "rs113488022",
        "aspirin",
        "breast cancer",
        "HeLa",
        "IL-2 (a",
    ),
    *("binds", "and", "in", "null", "{0}", "%s", '"', "<b>", "&", "\\", ".", ". The", "\n", "\r", "\x1b", "\x85", "😀"),
]
METAS = [{}, {"year": 2001, "mesh": ["a<b", "c"], "retracted": True}, {"dose": float("inf"), "none": None}]


def documents(seed):
    chance = random.Random(seed)

    def text():
        return " ".join(chance.choices(WORDS, k=chance.randrange(12)))

    cell = {"table": 1, "row": 2, "column": 2}
    made = [Document(text(), text(), meta=chance.choice(METAS)) for _ in range(20)]
    for number in range(20):
        parts = [("title", text(), {}), ("abstract", text(), {"label": text()}), ("table_cell", text(), cell)]
        made.append(assemble(str(number), parts, chance.choice(METAS)))
    return [*made, Document("gaps", "TNF binds p53 and BRCA1.", [Section(4, 9, "title"), Section(9, 9)])]


@pytest.fixture(scope="module", params=[{}, {"types": "all"}, {"types": "all", "link": False}])
def pipeline(request):
    return Tagger(**request.param).pipeline


@pytest.mark.parametrize("format", ["jsonl", "pubtator", "bioc-xml", "bioc-json", "html", "conll", "msgpack"])
def test_arrays_give_the_bytes_of_objects(pipeline, format):
    for seed in range(4):
        batch = pipeline.run(documents(seed))
        assert batch.predictions and len(batch.predictions.spans) > 20
        objects = list(pipeline.run(documents(seed)))
        assert formats.writer(format).dumps(batch) == formats.writer(format).dumps(objects)


@pytest.mark.parametrize("format", ["conll", "msgpack"])
def test_a_taggers_layers_give_the_bytes_of_objects(pipeline, format):
    stages = Pipeline(pipeline.components[:3])
    assert formats.writer(format).dumps(stages.stage(documents(0))) == formats.writer(format).dumps(
        list(stages.stage(documents(0)))
    )


@pytest.mark.parametrize("format", ["jsonl", "pubtator", "bioc-xml", "bioc-json", "html"])
def test_no_mention_object_is_made(format, monkeypatch):
    batch = Tagger().pipeline.run([Document("1", "TNF binds p53."), assemble("2", [("title", "BRCA1", {})], METAS[1])])
    monkeypatch.delattr("genepipe.core._spans.mentions")
    assert b"7124" in formats.writer(format).dumps(batch)
