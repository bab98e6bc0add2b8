"""Damaged streams end in a result or an error message, never in a crash. `make bounds-check` runs this with checks."""

import copy
import json
import random

import msgpack
import numpy as np
import pytest

from genepipe import Document, GenepipeError, Parser, formats
from genepipe.core import GIVEN, Layer
from genepipe.core.batching import batches
from genepipe.formats import Source
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Tag

TEXTS = ["Tumour necrosis factor (TNF) binds p53. TNF-α is a # gene.", "", "IL-2 \\ and IL-4 [mouse]"]
NUMBERS = [0, 1, -1, 2, 7, 57, 58, 59, 10**6, 2**31 - 1, 2**31, -(2**31), 2**63 - 1]
ODD_VALUES = [*NUMBERS, None, True, 0.5, float("nan"), float("inf"), "", "x", "\0", [], [[]], {}, {"a": 1}]
ROUNDS = 150


@pytest.fixture(scope="module")
def stages():
    model = Pipeline.load("gene").linking(True).changed(Tag, nbest=2)
    return [Pipeline([component]) for component in model.components]


@pytest.fixture(scope="module")
def documents(stages):
    """With all that a stream can hold."""
    made = [Document(str(number), text) for number, text in enumerate(TEXTS)]
    made[0].layers[GIVEN] = Layer([made[0].mention(24, 27)])
    for stage in stages:
        stage.stage(made).documents()
    Parser().annotate(made)
    return made


def mutated(value, chance, binary):
    """A copy in which one randomly chosen part is lost, doubled or something else."""
    if isinstance(value, dict | list) and value and chance.random() < 0.9:
        value, key = copy.copy(value), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.12:
            del value[key]
        else:
            value[key] = mutated(value[key], chance, binary)
        return value
    if isinstance(value, bytes) and value[:1] in (b"\x81", b"\x82", b"\x83") and b"mentions" in value:
        return msgpack.packb(mutated(msgpack.unpackb(value), chance, binary))
    if isinstance(value, bytes) and value and len(value) % 4 == 0 and chance.random() < 0.8:
        numbers = np.frombuffer(value, "<i4").copy()
        numbers[chance.randrange(len(numbers))] = np.int64(chance.choice(NUMBERS)).astype(np.int32)
        return numbers[: chance.choice([None, None, -1, -2])].tobytes()
    if isinstance(value, str | list | bytes) and chance.random() < 0.5:
        return chance.choice([value[:-1], value[2:], value + value, value[::-1]])
    return chance.choice([*ODD_VALUES, *[b"", b"1234"] * binary])


def damaged_msgpack(data, chance):
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    header, batch, end = unpacker
    part = chance.choice(["documents"] * 6 + ["codes", "columns"])
    return b"".join(map(msgpack.packb, [header, batch | {part: mutated(batch[part], chance, True)}, end]))


def damaged_lines(data, chance):
    lines = data.decode().split("\n")
    records = [number for number, line in enumerate(lines) if "{" in line]
    if chance.random() < 0.6:
        lead, _, rest = lines[number := chance.choice(records)].partition("{")
        lines[number] = lead + json.dumps(mutated(json.loads("{" + rest), chance, False))
    else:
        cells = lines[number := chance.randrange(len(lines))].split("\t")
        cells[chance.choice([0, 1, 2, -1, 5]) % len(cells)] = str(chance.choice([*ODD_VALUES, "I-x", "B-", "\\e", "#"]))
        lines[number : number + 1] = chance.choice([["\t".join(cells)]] * 3 + [[], [lines[number]] * 2])
    return "\n".join(lines).encode()


def damaged_bytes(data, chance):
    place = chance.randrange(len(data))
    return data[:place] + chance.randbytes(chance.randrange(3)) + data[place + chance.randrange(3) :]


@pytest.mark.parametrize(
    ("encoding", "damage"),
    [
        ("msgpack", damaged_msgpack),
        ("msgpack", damaged_bytes),
        ("conll", damaged_lines),
        ("conll", damaged_bytes),
        ("jsonl", damaged_lines),
    ],
)
def test_every_stage_survives(stages, documents, encoding, damage):
    whole, chance, refused = formats.writer(encoding).dumps(documents), random.Random(0), 0
    for _ in range(ROUNDS):
        data = damage(whole, chance)
        for stage in stages:
            writer = formats.writer(chance.choice(["conll", "msgpack", "jsonl", "tsv", "tokens", "pubtator"]))
            try:
                for batch in batches(formats.items(Source.of(data), encoding)):
                    writer.render(stage.stage(batch))
            except GenepipeError:
                refused += 1
    assert 0 < refused < ROUNDS * len(stages)


@pytest.mark.parametrize("sentences", [[], [0, 3], [4, 13]])
@pytest.mark.parametrize("encoding", ["conll", "msgpack", "jsonl"])
def test_tokens_outside_every_sentence_are_refused_where_they_are_read(encoding, sentences):
    spans = np.int32([[0, 3], [4, 9], [10, 13]])
    document = Document("1", "TNF binds p53", sentences=np.int32(sentences).reshape(-1, 2), tokens=spans)
    with pytest.raises(GenepipeError, match="outside every sentence"):
        list(formats.reader(encoding)(Source.of(formats.writer(encoding).dumps([document]))))
