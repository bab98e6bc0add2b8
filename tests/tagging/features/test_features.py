import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import failure, output

from genepipe.core import Document
from genepipe.core._hashing import hash_cells
from genepipe.core.key_index import KeyIndex
from genepipe.core.text.tokenizer import cut_tokens
from genepipe.errors import DataError
from genepipe.tagging.features.feature_set import FeatureSet, named_sets
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.features.templates import Window
from genepipe.tagging.features.word_attributes import WORD_ATTRIBUTES


def column(name, text, *lines, resources=()):
    return Featurizer(FeatureSet.parse(name, *lines), resources).columns(cut_tokens([Document("", text)]))[name].cells()


@pytest.mark.parametrize(
    ("name", "text", "cells"),
    [
        ("word", "NF-κB", ["NF", "-", "kappaB"]),
        ("shape", "AbcD123", ["AaaA111"]),
        ("brief", "AbcD123", ["AaA1"]),
        ("kind", "β III TNFα", ["greek", "roman", "Aa+greek"]),
        ("starred", "Abc123", ["Abc*"]),
        ("stem", "proteins", ["protein"]),
        ("suffix3", "kinase of", ["ase", "_"]),
        ("spacing", "IL-2 (x)", ["right", "both", "left", "right", "both", "left"]),
        ("spacing", "a\u200b- b", ["right", "left", "none"]),
        ("chunk", "IL-2 (x)", ["il-2", "il-2", "il-2", "(", "x", ")"]),
        ("chunk_after", "TNF-α binds. It", ["binds", "binds", "binds", ".", "_", "_"]),
        ("chunk_head", "human T-cell lines of mice", ["lines", "lines", "lines", "lines", "lines", "_", "mice"]),
        ("chunk_head", "", []),
        ("chunk_before", " ", []),
        ("joints", "IL-2 (x)", ["right", "both", "left", "none", "none", "none"]),
        (
            "brackets",
            "a (b) (c d)",
            ["outside", "outside", "alone", "outside", "outside", "inside", "inside", "outside"],
        ),
    ],
)
def test_columns(name, text, cells):
    assert column(name, text) == cells


@given(st.lists(st.text("aB1-é😀x2", min_size=1, max_size=8), max_size=4))
def test_the_spelling_kernels_against_regular_expressions(words):
    shapes = [re.sub("[0-9]", "1", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", word))) for word in words]
    assert [*WORD_ATTRIBUTES["shape"](words)] == shapes
    assert [*WORD_ATTRIBUTES["brief"](words)] == [re.sub(r"([Aa1])\1+", r"\1", shape) for shape in shapes]
    assert [*WORD_ATTRIBUTES["starred"](words)] == [re.sub("[0-9]+", "*", word) for word in words]
    assert [*WORD_ATTRIBUTES["core"](words)] == [[*re.findall("[a-z]{2,}", word.lower()), "_"][0] for word in words]
    assert [*WORD_ATTRIBUTES["padded"](words)] == [f"^{word.lower()}$" for word in words]
    assert [*WORD_ATTRIBUTES["suffix2"](words)] == [word[-2:] if len(word) > 1 else "_" for word in words]


NAMES = st.lists(st.sampled_from(["ab", "cd", "ef"]), min_size=1, max_size=3).map(" ".join)


@given(st.lists(NAMES, min_size=1, max_size=5), st.lists(NAMES, max_size=6))
def test_lexicon_matches_against_a_plain_search(names, phrases):
    words, expected = " ".join(phrases).split(), ""
    while len(expected) < len(words):
        at = len(expected)
        size = max((n for n in (1, 2, 3) if at + n <= len(words) and " ".join(words[at : at + n]) in names), default=0)
        expected += ["_", "S", "BE", "BIE"][size]
    cells = column("lexicon", " ".join(words), resources=[Lexicon.build({"own": names})])
    assert "".join(cell[0] for cell in cells) == expected


def test_the_users_own_columns():
    assert column("enzyme", "kinase cell", "column enzyme = ase$") == ["1", "_"]
    assert column("number", "p53 cell", r"column number = (\d+)") == ["53", "_"]


def test_the_lexicon_takes_the_longest_match_whatever_its_punctuation():
    lexicon = Lexicon.build({"short": ["IL2", "TNF-alpha"], "long": ["IL-2 receptor"]})
    cells = column("lexicon", "IL-2 receptor; il 2 or TNFα. Receptor", resources=[lexicon])
    assert [cell.split("|")[-1] for cell in cells] == [
        *("B=long", "I=long", "I=long", "E=long", "_"),
        *("B~short", "E~short", "_", "S=short", "_", "_"),
    ]


@given(st.lists(st.text(max_size=8), max_size=5))
def test_ngrams_are_the_cells_substrings(cells):
    owners, hashes, _ = Window("word", (0,), "ngrams", (2, 3)).parts(cells)
    grams = [
        (n, cell[i : i + k]) for n, cell in enumerate(cells) for i in range(8) for k in (2, 3) if i + k <= len(cell)
    ]
    assert owners.tolist() == [owner for owner, _ in grams]
    assert hashes.tolist() == hash_cells([gram for _, gram in grams]).tolist()


@pytest.mark.parametrize("bits", [64, 34], ids=["spread", "all in one bucket"])
@pytest.mark.parametrize("count", [0, 1, 9, 3000])
def test_the_key_index_finds_its_keys_and_no_others(count, bits):
    keys = np.unique(np.random.default_rng(count).integers(0, 2**bits, 2 * count + 2, dtype=np.uint64))
    index = KeyIndex.build(keys[1::2][:count].copy())
    assert index.find(keys[1::2][:count].copy()).tolist() == list(range(count))
    assert set(index.find(keys[::2].copy()).tolist()) == {-1}


def test_the_template_language():
    features = FeatureSet.parse(
        "shape[-1..0] * 0.5  # a comment", "word[-1..0]/kind[0..1]", "bag(lower[1..3])", "ngrams(word, 3..4)", "stem"
    )
    assert {str(template): scale for template, scale in features.templates.items()} == {
        "shape[-1]": 0.5,
        "shape[0]": 0.5,
        "word[-1]/kind[0]": 1,
        "word[0]/kind[1]": 1,
        "bag(lower[1..3])": 1,
        "ngrams(word[0], 3..4)": 1,
        "stem[0]": 1,
    }
    assert "shape" not in FeatureSet.parse("include plain", "drop shape").columns


@pytest.mark.parametrize("name", named_sets())
def test_a_named_set_survives_being_stored(name):
    features = FeatureSet.load(name)
    assert FeatureSet.restore(features.settings()).templates == features.templates


@pytest.mark.parametrize("line", ["word[2..-2]", "word[", "column x = (", "include nothing", "include own", "word[99]"])
def test_a_bad_feature_file_names_its_line(tmp_path, line):
    (tmp_path / "own").write_text(f"word\n{line}\n")
    with pytest.raises(DataError, match="line 2"):
        FeatureSet.load(tmp_path / "own")


def test_featurize_writes_columns_that_crfpp_can_read(tmp_path):
    (tmp_path / "names.txt").write_text("\ufeffzork 1\r\n", encoding="utf-8")
    (tmp_path / "own").write_text("lexicon mine = names.txt\nshape[-1..1]\neach(lexicon)\n")
    stream = output("featurize", "--features", tmp_path / "own", "--from", "text", stdin="Zork-1 is\u00a0# \\ here")
    rows = [line.split() for line in stream.decode().splitlines() if line and not line.startswith("# ")]
    assert {len(row) for row in rows} == {5}
    assert rows[0][3:] == ["Aaaa", "B|B~4-6|B~mine"]


def test_a_mistyped_column_is_named(tmp_path):
    (tmp_path / "own").write_text("shpae\n")
    assert "shpae" in failure("featurize", "--features", tmp_path / "own", "--from", "text", stdin="p53")
