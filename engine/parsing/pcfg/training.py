"""Reading a grammar off a treebank: each rule's probability is its share of its parent's occurrences."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from genepipe.core.trees.spelling import plain
from genepipe.core.trees.tree import ROOT, Tree
from genepipe.parsing.pcfg.emissions import Emissions
from genepipe.parsing.pcfg.grammar import Grammar, Ints, as_costs
from genepipe.parsing.transforms import PARTIAL, Transform

# The kinds of symbol, in the order of their numbers. A treebank may use one label for a tag and for a phrase.
_TAG, _PHRASE, _ROOT, _PARTIAL = range(4)
Symbol = tuple[int, str]


def _symbol(node: Tree) -> Symbol:
    return _TAG if not node.children else _PARTIAL if node.label.startswith(PARTIAL) else _PHRASE, node.label


def estimate_grammar(trees: Iterable[Tree], transform: Transform) -> Grammar:
    """From one or more simplified trees."""
    rules: Counter[tuple[Symbol, ...]] = Counter()
    tagged: Counter[tuple[str, Symbol]] = Counter()
    totals: Counter[Symbol] = Counter()
    for tree in map(transform.apply, trees):
        for node in tree.nodes():
            symbol = (_ROOT, ROOT) if node is tree else _symbol(node)
            totals[symbol] += 1
            if node.children:
                rules[symbol, *map(_symbol, node.children)] += 1
            else:
                tagged[plain(node.word), symbol] += 1
    symbols = {symbol: number for number, symbol in enumerate(sorted(totals))}
    words = {word: number for number, word in enumerate(sorted({word for word, _ in tagged}))}

    def table(size: int, *sort_columns: int) -> Ints:
        own = [rule for rule in rules if len(rule) == size]
        numbers = np.array([[symbols[symbol] for symbol in rule] for rule in own], np.int32).reshape(-1, size)
        rows = np.column_stack([numbers, as_costs([rules[rule] / totals[rule[0]] for rule in own])])
        return rows[np.lexsort([rows[:, column] for column in reversed(sort_columns)])]

    labels = [label for _, label in symbols]
    tags = sum(kind == _TAG for kind, _ in symbols)
    priors = as_costs(np.array([totals[symbol] for symbol in symbols if symbol[0] < _ROOT]) / totals.total())
    entries = np.array(sorted((words[word], symbols[tag], count) for (word, tag), count in tagged.items()), np.int32)
    emissions = Emissions(labels[:tags], list(words), entries)
    return Grammar(labels, tags, priors, table(3, 1, 2, 0), table(2, 0, 1), emissions)
