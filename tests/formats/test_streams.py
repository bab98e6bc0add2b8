"""The two encodings of the record are lossless, in both directions."""

import io
from dataclasses import replace

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe import formats
from genepipe.core import Candidates, Column, Document, Layer, Mention, Parse, Section, Solution, _columns, as_spans
from genepipe.core.batch import tokenize
from genepipe.core.columns import distinct, packed, sharing_codes
from genepipe.core.text.tokenizer import cut_tokens, has_tokens
from genepipe.errors import DataError
from genepipe.formats import _framing
from genepipe.formats.source import RawReader
from genepipe.formats.stream_layers import stored_layer

texts = st.text("ab1#\\eu0.-= \t\n\r\0α𝛽\xa0\x1c\u2028\ufeff", max_size=20)
scores = st.floats(0, 1, width=32)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | scores | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)
metas = st.dictionaries(texts, values, max_size=2)


@st.composite
def documents(draw):
    document = Document(draw(texts), draw(texts), meta=draw(metas))
    span = st.tuples(*[st.integers(0, len(document.text))] * 2).map(lambda pair: tuple(sorted(pair)))
    few = lambda strategy: draw(st.lists(strategy, max_size=2))  # noqa: E731
    document.sections = [Section(*pair, draw(texts), draw(metas)) for pair in few(span)]
    document.trees = [Parse(tree, few(span), draw(st.booleans())) for tree in few(texts)]
    if draw(st.booleans()):
        tokenize([document])
        document.words = draw(st.sampled_from([None, document.tokens]))
        size = len(document.tokens)
        for name in few(st.sampled_from(["pos", "word", "a b", ""])):
            cells = draw(st.lists(texts, min_size=size, max_size=size))
            document.columns = {**document.columns, name: Column.of(cells)}
    for name in few(texts):
        layer = document.layers[name] = Layer()
        for start, end in few(span):
            details = (draw(texts), draw(st.none() | scores), tuple(few(texts)), draw(st.none() | texts), draw(metas))
            layer.mentions.append(Mention(start, end, document.text[start:end], *details))
        if draw(st.booleans()):
            pairs = few(span)
            table = np.array([[draw(scores), draw(scores)] for _ in pairs], dtype=np.float32).reshape(-1, 2)
            layer.candidates = Candidates(as_spans(pairs), ["gene"] * len(pairs), table)
            layer.nbest = [[Solution(draw(scores), [(*pair, "gene") for pair in pairs])]]
    return document


def contents(document):
    tokens = None if document.tokens is None else document.tokens.tolist()
    columns = [(name, column.cells()) for name, column in document.columns.items()]
    units = [None if spans is None else spans.tolist() for spans in (document.sentences, document.words)]
    layers = [(name, stored_layer(layer)) for name, layer in document.layers.items()]
    return document.id, document.text, document.sections, document.trees, document.meta, units, layers, tokens, columns


@pytest.mark.parametrize("route", [("conll", "msgpack"), ("msgpack", "conll")])
@given(batch=st.lists(documents(), max_size=3))
def test_nothing_is_lost(through, route, batch):
    expected = [*map(contents, batch)]
    for format in route:
        batch = through(batch, format)
        assert [*map(contents, batch)] == expected


def tagged():
    document = Document("7", "Clone # 4 binds p53. MDM2 does.")
    tokenize([document])
    document.layers["found"] = Layer([document.mention(16, 19, score=0.5)])
    return document


@pytest.mark.parametrize("format", ["conll", "msgpack"])
def test_streams_may_follow_each_other_unless_one_is_cut(load, dump, format):
    whole = dump([tagged()], format)
    assert len(load(whole + whole)) == 2
    with pytest.raises(DataError, match="cut"):
        load(whole[:-6] + whole)


def test_a_newer_stream_is_refused(load):
    for content in (b"# genepipe = 2\n# end\n", msgpack.packb({"genepipe": 2})):
        with pytest.raises(DataError, match="newer"):
            load(content)


@given(data=st.data())
def test_damaged_msgpack_gives_a_data_error_or_valid_offsets(load, dump, data):
    whole = bytearray(dump([tagged()], "msgpack"))
    whole[data.draw(st.integers(0, len(whole) - 1))] = data.draw(st.integers(0, 255))
    try:
        back = load(bytes(whole), "msgpack")
    except DataError:
        return
    assert all(d.tokens is None or 0 <= d.tokens.min() <= d.tokens.max() <= len(d.text) for d in back)


def test_rows_may_come_back_from_awk_with_spaces(load, dump):
    [back] = load(dump([tagged()], "conll").replace(b"\t", b" "))
    assert contents(back) == contents(tagged())


def test_edited_labels_win_and_stop_at_sentence_ends(load, dump):
    edited = dump([tagged()], "conll").replace(b"20\tO", b"20\tB-x").replace(b"25\tO", b"25\tI-x")
    assert [(m.text, m.score) for m in load(edited)[0].mentions] == [("p53", 0.5), (".", None), ("MDM2", None)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"binds\t10", b"10", "line 7: 3 columns"),
        (b"binds\t10", b"holds\t10", "line 7: the word is 'holds'"),
        (b"B-gene", b"gene", "line 8: malformed label"),
    ],
)
def test_a_wrong_edit_is_refused_by_line(load, dump, old, new, message):
    with pytest.raises(DataError, match=message):
        load(dump([tagged()], "conll").replace(old, new))


@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers(-(2**63), 2**63)
        | st.floats()
        | st.text()
        | st.binary()
        | st.sampled_from([0, 1, 2, 4, 8, 16, 17, 300, 70_000]).flatmap(
            lambda size: st.sampled_from(
                [msgpack.ExtType(1, b"a" * size), "a" * size, b"a" * size, [0] * size, dict.fromkeys(range(size))]
            )
        ),
        lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
        max_leaves=5,
    ),
    st.booleans(),
    st.integers(0),
)
def test_the_end_of_a_value_is_found_however_it_arrives(value, single, cut):
    data = msgpack.packb(value, use_single_float=single and "e+" not in repr(value))
    at, due = _framing.skip(memoryview(data)[: cut % len(data)], 0, 1)
    assert due or at > cut % len(data)
    assert _framing.skip(memoryview(data + b"\0"), at, due) == (len(data), 0)


@pytest.mark.parametrize("format", ["conll", "msgpack"])
@pytest.mark.parametrize("change", [{}, {"score": None}, {"ids": ("a",)}, {"meta": {}}, {"taxon": 1}, {"end": 99}])
def test_a_streams_mentions_are_the_same_as_arrays(dump, format, change):
    document = tagged()
    document.mentions.append(replace(document.mention(21, 25, "other", 0.25), **change))
    [batch] = formats.items(formats.Source.of(dump([tagged(), document], format)), format)
    if "end" in change:
        with pytest.raises(DataError, match="layer found is damaged"):
            batch.mentions.objects()
    else:
        assert batch.mentions.is_plain == (not change)
        assert batch.mentions.objects() == [tagged().mentions, document.mentions]


WORDS = ["a", "b", "p53", "é", "α", "𝛽", "abcdefgh", "abcdefghi", "abcdefghijklmnop", "abcdefghijklmnoq", "a" * 17, "."]


@pytest.mark.parametrize("format", ["conll", "msgpack"])
@given(st.lists(st.lists(st.sampled_from([*WORDS, ". The"])).map(" ".join), min_size=1, max_size=4))
def test_a_streams_tokens_are_those_of_its_documents(dump, format, texts):
    tokenize(made := [Document("1", text) for text in texts])
    [batch] = formats.items(formats.Source.of(dump(made, format)), format)
    for name, expected in vars(cut_tokens(made, has_tokens)).items():
        assert name == "word_types" or np.array_equal(getattr(batch.tokens, name), expected), name
    assert batch.is_intact


@given(st.lists(st.lists(st.sampled_from([*WORDS, ""]), min_size=3, max_size=3), min_size=1))
def test_packed_columns_turn_into_rows_and_back(rows):
    columns = [packed(list(column)) for column in zip(*rows, strict=True)]
    spelled = _columns.rows_of(columns, len(rows))
    series, starts = _columns.end_to_end(["\t".join([*row, ""]).encode() for row in rows])
    assert spelled[0] == series and np.array_equal(spelled[1], starts)
    assert _columns.columns_of(*spelled, 3, ord("\t")) == columns
    codes = np.arange(len(rows), dtype=np.int32)
    assert distinct((columns[0], codes)).values == [*dict.fromkeys(row[0] for row in rows)]


@given(st.lists(st.lists(st.integers(0, 2**31 - 1) | st.integers(0, 300), max_size=20)))
def test_packed_numbers_are_read_as_msgpack_reads_them(lists):
    items, lengths = _framing.integers(b"".join(map(msgpack.packb, lists)), len(lists))
    assert (items.tolist(), lengths) == ([item for own in lists for item in own], [*map(len, lists)])


@pytest.mark.parametrize("value", [[-1], [-200], [2**31], [2**63], [0.5], ["a"], [[]], "a", {}])
def test_other_packed_values_are_no_offsets(value):
    with pytest.raises(ValueError, match=r"wrong kind|negative or too large"):
        _framing.integers(msgpack.packb(value), 1)


@given(st.lists(st.lists(st.sampled_from([*WORDS, "", "b" * 40, "c" * 300]), max_size=20)))
def test_packed_strings_are_numbered_as_a_list_is(lists):
    values = [own[0] if len(set(own)) == 1 else own for own in lists]
    names, codes = _framing.strings(b"".join(map(msgpack.packb, values)), [*map(len, lists)])
    expected = Column.of(item for own in lists for item in own)
    assert (names, codes.tolist()) == (expected.values, expected.codes.tolist())


@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=3, max_size=3), min_size=1))
def test_columns_that_share_their_codes_keep_their_cells(rows):
    cells = dict(zip("abc", map(list, zip(*rows, strict=True)), strict=True))
    shared = sharing_codes({name: Column.of(own) for name, own in cells.items()})
    assert {name: column.cells() for name, column in shared.items()} == cells
    assert shared["a"].codes is shared["c"].codes


def test_a_filter_passes_on_what_it_holds_while_its_input_is_idle(dump):
    first, second = dump([tagged(), tagged()], "conll").rsplit(b"# columns", 1)
    arrivals, passed = [second, b"# columns", first], []

    def fill(buffer):
        if len(arrivals) == 2:
            passed.extend(source.release())
        data = arrivals.pop() if arrivals else b""
        buffer[: len(data)] = data
        return len(data)

    source = formats.Source("pipe", io.BufferedReader(RawReader(fill)))
    rest = list(formats.items(source, "conll"))
    assert [[*map(contents, batch)] for batch in passed] == [[contents(tagged())]]
    assert [[*map(contents, batch)] for batch in rest] == [[contents(tagged())]]
