import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import genepipe
from genepipe import formats
from genepipe.core import FOUND, Document, Layer
from genepipe.core.model_file import ModelFile, write_model
from genepipe.core.trees.treebank import trees_of
from genepipe.errors import DataError, ModelError
from genepipe.parsing import Parser, parse_tree
from genepipe.parsing.fallback import cut_pieces
from genepipe.parsing.parser import MENTION_MODES
from genepipe.parsing.sentence import Sentence
from genepipe.scoring.parseval import Parseval, count_sentence

UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f]")


@pytest.fixture(scope="module", params=["neural", "pcfg"])
def model(request, grammar_file):
    return "genia" if request.param == "neural" else grammar_file


@pytest.fixture(scope="module")
def parsers(model):
    return {mode: Parser(model, mentions=mode) for mode in MENTION_MODES}


@pytest.fixture(scope="module")
def genia():
    return genepipe.Parser()


def assert_sound(document):
    for parse in document.trees:
        tree = parse_tree(parse.tree)
        assert tree.label == "TOP"
        assert tree.words() == [UNPRINTABLE.sub("_", document.text[start:end]) for start, end in parse.words]


def test_the_default_model_parses_text(genia):
    assert list(map(str, genia.parse("IL-2 activates NF-κB in T cells. It binds DNA."))) == [
        "(TOP (S (NP (NN IL-2)) (VP (VBZ activates) (NP (NN NF-κB)) (PP (IN in) (NP (NN T) (NNS cells)))) (. .)))",
        "(TOP (S (NP (PRP It)) (VP (VBZ binds) (NP (NN DNA))) (. .)))",
    ]


def test_half_a_surrogate_pair_gives_a_tree_that_can_be_written(parsers):
    (tree,) = parsers["ignore"].parse("a \ud800")
    assert (tree.words(), str(tree).isascii()) == (["a", "_"], True)


@settings(max_examples=25)
@given(st.text("ab B1()[].,;\n\u200bκ猫\x07", max_size=60), st.sampled_from(MENTION_MODES), st.data())
def test_any_text_and_mentions_give_sound_trees_over_all_words(parsers, text, mode, data):
    document = Document("1", text)
    edges = data.draw(st.lists(st.tuples(*[st.integers(0, len(text))] * 2), max_size=3))
    document.set_layer(FOUND, Layer([document.mention(*sorted(pair)) for pair in edges]))
    parsers[mode].annotate([document])
    assert_sound(document)
    found = "".join(text[start:end] for parse in document.trees for start, end in parse.words)
    assert found == "".join(text.replace("\u200b", "").split())


@pytest.mark.parametrize("mode", MENTION_MODES)
def test_no_bracket_crosses_a_mention_unless_they_are_ignored(parsers, mode):
    document = Document("1", "The kinase binds the promoter of p53 .")
    document.set_layer(FOUND, Layer([document.mention(4, 16)]))  # kinase binds
    parsers[mode].annotate([document])
    assert_sound(document)
    brackets = parse_tree(document.trees[0].tree).brackets()
    assert any(start < 1 < end < 3 or 1 < start < 3 < end for start, end, _ in brackets) == (mode == "ignore")


def test_past_the_limit_a_sentence_is_parsed_in_pieces_and_flagged(parsers):
    parser, clause = parsers["ignore"], ["IL-2", "activates", "T", "cells", "."]
    documents = [Document.from_words("1", [clause * 200]), Document.from_words("2", [clause, ["x" * 100_000]])]
    parser.annotate(documents)
    for document in documents:
        assert_sound(document)
    assert parser.max_words < len(documents[0].trees[0].words) == 1000
    assert [document.trees[0].fallback for document in documents] == [True, False]
    assert documents[0].trees[0].tree.startswith("(TOP (X-FALLBACK (")
    assert "(VP " in documents[0].trees[0].tree


def test_pieces_end_at_pauses_and_outside_chunks():
    pieces = cut_pieces(Sentence(list("abc,de;fghijklmn"), [(5, 8), (12, 14)]), 8)
    assert [("".join(words), chunks) for words, chunks in pieces] == [
        ("abc,", []),
        ("de;fghij", [(1, 4)]),
        ("klmn", [(0, 2)]),
    ]


def test_odd_words_cannot_corrupt_a_tree(parsers):
    (tree,) = parsers["ignore"].parse_words([["", "a b", ")(", "-LRB-", "\u200b"]])
    assert parse_tree(str(tree)).words() == ["_", "a_b", ")(", "(", "\u200b"]
    with pytest.raises(DataError, match="sentence 1"):
        parsers["ignore"].parse_words(["not a list"])


def test_a_tree_does_not_depend_on_its_batch_or_thread(genia, trees):
    sentences = [words for tree in trees for words in (tree.words(), tree.words()[::-1])]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda words: genia.parse_words([words])[0], sentences))
    assert genia.parse_words(sentences) == alone


def test_a_model_with_a_wrong_array_is_refused(model, tmp_path):
    file = ModelFile.open(model)
    for name in {"binary", "unary", "entries", "priors", "edges", "tags.bias"} & file.arrays.keys():
        array = file.arrays[name]
        wrong = np.full_like(array, 2**30) if array.dtype == np.int32 else array[:-1]
        write_model(tmp_path / "bad", "parser", file.settings, {}, {**file.arrays, name: wrong})
        with pytest.raises(ModelError, match="damaged"):
            Parser(tmp_path / "bad")


def test_the_default_model_keeps_its_accuracy(genia, shared):
    gold = list(trees_of(list(formats.read(shared / "corpora/genia/dev.ptb"))[::3]))
    assert Parseval([*map(count_sentence, genia.parse_words([tree.words() for tree in gold]), gold)]).total.f1 > 88.5
