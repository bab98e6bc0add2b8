"""Reversible tree transforms, which turn a treebank into the derivations of a binary grammar.

    (S (NP (DT the) (JJ big) (JJ red) (NN cell)) (VP ...))
    markovize_vertically(2)  (S (NP^S (DT the) (JJ big) (JJ red) (NN cell)) ...
    binarize(1)              (S (NP^S (DT the) (@NP^S|DT (JJ big) (@NP^S|JJ (JJ red) (NN cell)))) ...
    collapse_unaries         (S (VP ...)) becomes (S+VP ...)

The marks must not occur in the treebank's own labels, so `Transform` percent-encodes them first.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from genepipe.core.trees.tree import Tree

PARENT, PARTIAL, SIBLING, CHAIN = "^", "@", "|", "+"
_MARKS = re.compile(r"[%^@|+]")
_ENCODED = re.compile("%(25|5E|40|7C|2B)")


def relabel(tree: Tree, rename: Callable[[str], str]) -> Tree:
    return tree.fold(lambda node, children: Tree(rename(node.label), children, node.word))


def markovize_vertically(tree: Tree, order: int, tag_order: int = 1) -> Tree:
    """Give each phrase the labels of its `order` − 1 nearest ancestors, and each tag those of `tag_order` − 1."""
    copy = relabel(tree, str)
    pending: list[tuple[Tree, tuple[str, ...]]] = [(copy, ())]
    while pending:
        node, ancestors = pending.pop()
        lineage = (node.label, *ancestors)[: max(order, tag_order)]
        node.label = PARENT.join(lineage[: order if node.children else tag_order])
        pending += [(child, lineage) for child in node.children]
    return copy


def without_ancestors(label: str) -> str:
    return label.partition(PARENT)[0]


def unmarkovize(tree: Tree) -> Tree:
    return relabel(tree, without_ancestors)


def binarize(tree: Tree, horizontal: int | None = None) -> Tree:
    """Split off children from the left. A partial phrase remembers the `horizontal` siblings before it, or all."""

    def split(node: Tree, children: list[Tree]) -> Tree:
        names = [without_ancestors(child.label) for child in children]
        for place in range(len(children) - 2, 0, -1):
            history = names[0 if horizontal is None else max(place - horizontal, 0) : place]
            children[place:] = [Tree(SIBLING.join([PARTIAL + node.label, *history]), children[place:])]
        return Tree(node.label, children, node.word)

    return tree.fold(split)


def unbinarize(tree: Tree) -> Tree:
    def splice(node: Tree, children: list[Tree]) -> Tree:
        if children and children[-1].label.startswith(PARTIAL):
            children[-1:] = children[-1].children
        return Tree(node.label, children, node.word)

    return tree.fold(splice)


def collapse_unaries(tree: Tree) -> Tree:
    """Make one node of a phrase whose only child is a phrase. The root and the tags stay as they are."""

    def merge(node: Tree, children: list[Tree]) -> Tree:
        if node is not tree and len(children) == 1 and children[0].children:
            return Tree(node.label + CHAIN + children[0].label, children[0].children)
        return Tree(node.label, children, node.word)

    return tree.fold(merge)


def expand_unaries(tree: Tree) -> Tree:
    def expand(node: Tree, children: list[Tree]) -> Tree:
        for label in reversed(node.label.split(CHAIN)):
            children = [Tree(label, children, node.word)]
        return children[0]

    return tree.fold(expand)


@dataclass(frozen=True)
class Transform:
    vertical: int = 3
    horizontal: int | None = 2

    def apply(self, tree: Tree) -> Tree:
        annotated = markovize_vertically(relabel(tree, _encode), self.vertical, min(self.vertical, 2))
        return collapse_unaries(binarize(annotated, self.horizontal))

    @staticmethod
    def undo(tree: Tree) -> Tree:
        return relabel(unmarkovize(unbinarize(expand_unaries(tree))), _decode)


@lru_cache(maxsize=1024)
def _encode(label: str) -> str:
    return _MARKS.sub(lambda mark: f"%{ord(mark[0]):02X}", label)


def _decode(label: str) -> str:
    return _ENCODED.sub(lambda code: chr(int(code[1], 16)), label)
