import pytest

from genepipe import formats
from genepipe.errors import DataError
from genepipe.parsing import parse_tree
from genepipe.scoring.parseval import Parseval, SentenceCounts, count_sentence, pair_trees, score_parses

GOLD = parse_tree("(TOP (S (NP (NP (N a) (N b)) (, ,)) (VP (V c) (PRT (R d))) (. .)))")


def test_brackets_are_a_multiset_that_ignores_punctuation_and_the_root():
    predicted = parse_tree("(TOP (S (NP (N a) (J b)) (X (, ,)) (VP (V c) (ADVP (R d)) (. .))))")
    assert count_sentence(predicted, GOLD) == SentenceCounts(6, 4, 5, 4, 0, 4, 3)


def test_crossing_brackets_are_counted_and_a_mistagged_comma_drops_no_sentence():
    predicted = parse_tree("(TOP (S (N a) (X (Y (N b) (N ,) (V c)) (R d)) (. .)))")
    assert count_sentence(predicted, GOLD) == SentenceCounts(6, 1, 5, 3, 2, 4, 4)


def test_the_cut_off_counts_punctuation():
    assert [Parseval([count_sentence(GOLD, GOLD)]).up_to(limit).total.tp for limit in (5, 6)] == [0, 5]


@pytest.mark.parametrize(
    ("predicted", "cause"),
    [([], "predicted trees end"), ([GOLD] * 2, "gold trees end"), ([parse_tree("(TOP (N a))")], "word 2")],
)
def test_trees_that_do_not_pair_up_are_refused(predicted, cause):
    with pytest.raises(DataError, match=cause):
        list(pair_trees(predicted, [GOLD]))


def test_every_sentence_gets_the_counts_of_evalb(shared):
    files = "oracles/genia-dev.predicted.ptb", "corpora/genia/dev.ptb"
    score = score_parses(*(list(formats.read(shared / name)) for name in files))
    lines = (shared / "oracles/genia-dev.evalb.txt").read_text().splitlines()
    rows = [row for row in map(str.split, lines) if len(row) == 12 and row[0].isdigit()]
    assert score.sentences == [tuple(map(int, [row[1], *row[5:11]])) for row in rows]
    keys = "recall precision f1 exact_match average_crossing no_crossing two_or_less_crossing tagging_accuracy"
    printed = [line.split()[-1] for line in lines if " = " in line and "." in line]
    assert [f"{s.as_dict()[key]:.2f}" for s in (score, score.up_to(40)) for key in keys.split()] == printed
