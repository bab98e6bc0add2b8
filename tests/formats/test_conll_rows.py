"""The kernels of the CoNLL stream, against the plain way to write its rows."""

import pickle
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe import Document, formats
from genepipe.core import FOUND, Column, Layer
from genepipe.core.batch import tokenize
from genepipe.core.labels import iob2_labels
from genepipe.errors import DataError
from genepipe.formats import ReadOptions, Source

TEXTS = st.lists(st.sampled_from(["p53", " ", "-", "κB", ". The", "\\", "#", " 1", "😀", "x" * 70])).map("".join)
CELLS = st.sampled_from(["a", "", "a b", "\\", "\0", "é", "\t", "\u2028", "_", "\x1b"])


def escaped(cell):
    return re.sub(r"[\s\0\x1b]", lambda match: f"\\u{ord(match[0]):04x}", cell.replace("\\", "\\\\")) or "\\e"


@st.composite
def tagged(draw):
    documents = [Document(str(number), text) for number, text in enumerate(draw(st.lists(TEXTS, max_size=3)))]
    tokenize(documents)
    for document in documents:
        cells = st.lists(CELLS, min_size=len(document.tokens), max_size=len(document.tokens))
        document.columns = {name: Column.of(draw(cells)) for name in ("one", "two")}
        document.layers[FOUND] = Layer([document.mention(*span) for span in document.tokens[::3].tolist()])
    return documents


def read(data, **options):
    return formats.reader("conll")(Source.of(data, options=ReadOptions(**options)))


def cells_of(documents):
    return [{name: column.cells() for name, column in document.columns.items()} for document in documents]


@given(tagged())
def test_the_rows_are_the_plain_ones(documents):
    expected = []
    for document in documents:
        columns = [document.slices(document.tokens), *(column.cells() for column in document.columns.values())]
        labels = iob2_labels(document.tokens, document.mentions)
        rows = [
            "\t".join([escaped(word), str(start), str(end), *map(escaped, cells), label])
            for (start, end), label, word, *cells in zip(document.tokens.tolist(), labels, *columns, strict=True)
        ]
        for first, after in document.sentence_ranges(document.tokens):
            expected += [*rows[first:after], ""]
    lines = formats.writer("conll").render(documents).decode().split("\n")[:-1]
    assert [line for line in lines if not line.startswith("# ")] == expected


@given(tagged(), st.sampled_from([(b"", b""), (b"\t", b"  "), (b"\n", b"\r\n")]))
def test_the_cells_come_back_however_they_are_spaced_or_asked_for(documents, change):
    data = formats.writer("conll").dumps(documents).replace(*change)
    assert cells_of(read(data)) == cells_of(documents)  # each document before the next is read
    assert cells_of(list(read(data))) == cells_of(documents)
    assert cells_of(pickle.loads(pickle.dumps(list(read(data))))) == cells_of(documents)


def test_a_stream_saved_in_another_encoding():
    data = formats.writer("conll").dumps([Document("1", "Sjögren")]).decode().encode("cp1252")
    assert [document.text for document in read(data, encoding="cp1252")] == ["Sjögren"]


def test_what_only_pythons_json_can_spell_comes_back():
    document = Document("1", "p53", meta={"dose": float("inf"), "big": 10**30})
    document.layers[FOUND] = Layer([document.mention(0, 3)])
    (back,) = read(formats.writer("conll").dumps(list(read(formats.writer("conll").dumps([document])))))
    assert (back.meta, back.mentions) == (document.meta, document.mentions)


def test_a_layer_that_is_only_passed_on_is_not_read(monkeypatch):
    document = Document("1", "p53 binds")
    document.layers[FOUND] = Layer([document.mention(0, 3)])
    tokenize([document])
    data = formats.writer("conll").dumps([document])
    monkeypatch.delattr("genepipe.formats.conll_stream._Unread.parsed")
    assert formats.writer("conll").dumps(list(read(data))) == data


@pytest.mark.parametrize("half", [b"\\ud800", b"\\udc00"])
@pytest.mark.parametrize("number", [1, float("nan")])  # NaN takes another JSON parser
def test_half_a_surrogate_pair_is_refused_by_line(half, number):
    data = formats.writer("conll").dumps([Document("1", "p53", meta={"?": number})]).replace(b"?", half)
    with pytest.raises(DataError, match=r"line 2: .* surrogate"):
        list(read(data))
