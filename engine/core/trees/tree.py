"""Constituency trees. Nothing here recurses, because a binarized or right-branching tree can be very deep."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from genepipe.core.trees import _trees

ROOT = "TOP"
T = TypeVar("T")

_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
_PLAIN = {name: bracket for bracket, name in _ESCAPES.items()}
_UNSAFE = re.compile(r"[()\[\]{}\s]")
_CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]")  # half of a surrogate pair cannot be printed
_ESCAPED = re.compile("-[LR][RSC]B-")


def escape(word: str) -> str:
    """A word as one leaf: brackets by their treebank names, and `_` for a space or an empty word."""
    return word if word.isalnum() else _UNSAFE.sub(lambda match: _ESCAPES.get(match[0], "_"), word) or "_"


def unescape(leaf: str) -> str:
    return _ESCAPED.sub(lambda match: _PLAIN[match[0]], leaf) if "B-" in leaf else leaf


def one_line(brackets: str) -> str:
    """A tree that cannot drive a terminal, and where NLTK does not take a backslash to escape the bracket after it."""
    if not brackets.isprintable():
        brackets = _CONTROL.sub("_", " ".join(brackets.split()))
    return brackets.replace("\\)", "\\ )")


class Bracket(NamedTuple):
    """A phrase over the words from `start` up to `end`."""

    start: int
    end: int
    label: str


class Tree:
    """A phrase with children, or a tag with a word. Words are held as they are spelled in text."""

    __slots__ = ("children", "label", "word")

    def __init__(self, label: str, children: Sequence[Tree] = (), word: str = "") -> None:
        self.label = label
        self.children = children
        self.word = word

    def __str__(self) -> str:
        return one_line(_trees.spelled(self, escape))

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and str(self) == str(other)

    def nodes(self) -> Iterator[Tree]:
        """Parents before children, from left to right."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)

    def leaves(self) -> list[Tree]:
        return [node for node in self.nodes() if not node.children]

    def words(self) -> list[str]:
        return [leaf.word for leaf in self.leaves()]

    def fold(self, combine: Callable[[Tree, list[T]], T]) -> T:
        """Call `combine(node, results of its children)` on every node, children first and from left to right."""
        order, pending = [], [self]
        while pending:
            order.append(pending.pop())
            pending += order[-1].children
        results: list[T] = []
        for node in reversed(order):
            first = len(results) - len(node.children)
            results[first:] = [combine(node, results[first:])]
        return results[0]

    def spans(self) -> list[tuple[Tree, int, int]]:
        """Every node with its first word and the word after its last, children before parents."""
        found: list[tuple[Tree, int, int]] = []

        def place(node: Tree, starts: list[int]) -> int:
            reached = found[-1][2] if found else 0
            found.append((node, starts[0], reached) if starts else (node, reached, reached + 1))
            return found[-1][1]

        self.fold(place)
        return found

    def brackets(self) -> list[Bracket]:
        """The phrases below the root, inner ones first."""
        return [Bracket(start, end, node.label) for node, start, end in self.spans()[:-1] if node.children]

    @classmethod
    def from_brackets(cls, leaves: Sequence[Tree], brackets: Iterable[Bracket]) -> Tree:
        """The inverse of `leaves` and `brackets`. Of two brackets over the same words, the earlier is the inner."""
        return cls(ROOT, _trees.nested(cls, list(leaves), list(brackets)))
