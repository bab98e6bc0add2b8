from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core.trees.treebank import is_fallback
from genepipe.parsing import Parser, parse_tree
from genepipe.parsing.pcfg._cky import IMPOSSIBLE
from genepipe.parsing.pcfg.grammar import UNITS_PER_NAT, as_costs
from genepipe.parsing.pcfg.training import estimate_grammar
from genepipe.parsing.sentence import Sentence
from genepipe.parsing.training import train_parser
from genepipe.parsing.transforms import Transform


def every_derivation(grammar, sentence):
    """A function from a symbol and a span to all its derivations, as {brackets: cost}."""
    tags = as_costs([grammar.emissions.likelihoods(word) for word in sentence.words]).tolist()
    binary, unary = grammar.binary.tolist(), grammar.unary.tolist()

    @cache
    def derive(symbol, start, end):
        name = grammar.symbols[symbol]
        if symbol <= grammar.root and any(start < a < end < b or a < start < b < end for a, b in sentence.chunks):
            return {}
        if symbol < grammar.tags:
            possible = end == start + 1 and tags[start][symbol] < IMPOSSIBLE
            return {f"({name} {sentence.words[start]})": tags[start][symbol]} if possible else {}
        found = {}
        for _, child, cost in (rule for rule in unary if rule[0] == symbol):
            found |= {f"({name} {tree})": cost + below for tree, below in derive(child, start, end).items()}
        for _, left, right, cost in (rule for rule in binary if rule[0] == symbol):
            for cut in range(start + 1, end):
                for first, one in derive(left, start, cut).items():
                    found |= {f"({name} {first} {b})": cost + one + two for b, two in derive(right, cut, end).items()}
        return found

    return derive


AMBIGUOUS = [
    parse_tree(text)
    for text in (
        "(TOP (A (A (X x) (Y y)) (B (A (Y x))) (X y) (B (X x) (A (X y)))))",
        "(TOP (B (B (Y y) (A (X x))) (A (A (Y x)) (A (A (X x)) (B (Y y))))))",
        "(TOP (A (X x) (B (X y))) (B (Y y)) (A y))",
        "(TOP (Y x))",
    )
]


@given(
    st.lists(st.sampled_from(["x", "y", "new"]), min_size=1, max_size=5),
    st.integers(1, 3),
    st.integers(0, 2),
    st.data(),
)
def test_cky_finds_the_best_of_all_derivations(words, vertical, horizontal, data):
    grammar, size = estimate_grammar(AMBIGUOUS, Transform(vertical, horizontal)), len(words)
    chunk = sorted(data.draw(st.lists(st.integers(0, size), min_size=2, max_size=2, unique=True)))
    sentence = Sentence(words, [tuple(chunk)] * data.draw(st.booleans()))
    chart, derive = grammar.chart(sentence), every_derivation(grammar, sentence)
    for symbol in set(range(len(grammar.symbols))) - {grammar.root}:
        for start, end in combinations(range(size + 1), 2):
            assert chart.cost(symbol, start, end) == min(derive(symbol, start, end).values(), default=IMPOSSIBLE)
    whole = derive(grammar.root, 0, size)
    assert is_fallback(grammar.parse([sentence])[0]) == (not whole)
    if whole:
        assert whole[str(grammar.derivation(chart, words, grammar.root, 0, size))] == min(whole.values())


def test_the_rules_of_each_symbol_sum_to_one(trees):
    grammar = estimate_grammar(trees, Transform())
    rules = np.vstack([grammar.binary[:, [0, -1]], grammar.unary[:, [0, -1]]])
    assert np.bincount(rules[:, 0], np.exp(-rules[:, 1] / UNITS_PER_NAT))[grammar.tags :] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("word", "tag"), [("motivates", "VBZ"), ("molecular", "JJ"), ("IL-17", "NN"), ("Binds", "VBZ")]
)
def test_an_unknown_word_is_tagged_by_its_spelling(trees, word, tag):
    grammar = estimate_grammar(trees, Transform(vertical=1))
    assert grammar.symbols[grammar.emissions.likelihoods(word).argmax()] == tag


def test_without_a_parse_the_partial_parses_are_joined_and_flagged(trees):
    (tree,) = estimate_grammar(trees[:1], Transform()).parse(
        [Sentence(["activates", "T", "cells", "activates", "T", "cells"])]
    )
    phrase = "(VP (VBZ activates) (NP (NN T) (NNS cells)))"
    assert str(tree) == f"(TOP (X-FALLBACK {phrase} {phrase}))"


def test_any_labels_survive_training_and_the_model_file(tmp_path):
    tree = parse_tree("(TOP (名+詞 (A^B 猫) (@ x) (X (X y)) (TOP|S (% z))))")
    train_parser(tmp_path / "m", [tree], Transform(vertical=1))
    assert Parser(tmp_path / "m").parse_words([tree.words()]) == [tree]
