"""What is drawn, whatever the medium."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass

from genepipe.core.trees.tree import Tree
from genepipe.scoring.parseval import count_sentence, unmatched_nodes


@dataclass(frozen=True)
class Figure:
    title: str
    tree: Tree
    gold: Tree | None = None
    marked: frozenset[int] = frozenset()  # the `id` of each node that the other tree lacks

    @classmethod
    def of(cls, number: int, tree: Tree, gold: Tree | None = None) -> Figure:
        if gold is None:
            return cls(f"Tree {number}", tree)
        matched, wrong, missed = count_sentence(tree, gold).counts
        title = f"Tree {number}: {matched} brackets matched, {missed} missed, {wrong} wrong"
        unmatched = [*unmatched_nodes(tree, gold, gold), *unmatched_nodes(gold, tree, gold)]
        return cls(title, tree, gold, frozenset(map(id, unmatched)))


def printable(text: str) -> str:
    """Control characters would command a terminal, and XML cannot hold them."""
    return "".join(c if c.isprintable() else "\ufffd" for c in text)


def columns(text: str) -> int:
    """The width of text in a fixed-width font."""
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
