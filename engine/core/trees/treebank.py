"""Reading Penn Treebank brackets, and reducing a treebank's trees to what a parser predicts."""

import re
from collections.abc import Callable, Iterable, Iterator

from genepipe.core import Document
from genepipe.core.trees.tree import ROOT, Tree, unescape
from genepipe.core.trees.words import sentence_words
from genepipe.errors import DataError

MAX_DEPTH = 2_000
ROOT_LABELS = frozenset({"", ROOT, "ROOT", "S1"})
EMPTY = "-NONE-"
FALLBACK = "X-FALLBACK"  # the treebank's label for what cannot be bracketed, with a function tag that says why

_TOKEN = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|[()]|[^\s()]+")
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].*")

Complaint = Callable[[str, int], DataError]


def read_trees(lines: Iterable[tuple[int, str]], error: Complaint) -> Iterator[tuple[int, Tree]]:
    """Each tree exactly as it is written, with the number of its first line."""
    path: list[tuple[Tree, list[Tree]]] = []  # the open brackets, each with its children so far
    first = 0
    for number, line in lines:
        for match in _TOKEN.finditer(line):
            token, finished = match[0], None
            if not path:
                first = number
            elif token[0] == "(" and path[-1][0].word:
                raise error(f"a bracket follows the word {path[-1][0].word[:40]!r}; write it as -LRB-", number)
            if match[1]:
                finished = Tree(match[1], word=unescape(match[2]))
            elif token == "(":
                if len(path) >= MAX_DEPTH:
                    raise error(f"the tree is nested past the limit of {MAX_DEPTH:,}; check its brackets", first)
                children: list[Tree] = []
                path.append((Tree("", children), children))
            elif not path:
                cause = "a ')' closes nothing" if token == ")" else f"{token[:40]!r} is outside any tree"
                raise error(f"{cause}; check the brackets, or see --from", number)
            elif token == ")":
                finished = path.pop()[0]
                if not finished.children and not finished.word:
                    raise error(f"({finished.label[:40]}) is empty; a word is written (TAG word)", number)
            else:
                node = path[-1][0]
                if node.children or node.word:
                    raise error(f"the word {token[:40]!r} has no tag of its own; write (TAG word)", number)
                if node.label:
                    node.word = unescape(token)
                else:
                    node.label = token
            if finished is None:
                continue
            if not path:
                yield first, finished
                continue
            if finished.label in ROOT_LABELS and _starts_a_tree(finished, path):
                raise error(f"the tree lacks a ')', or a phrase that ends on line {number} lacks a label", first)
            path[-1][1].append(finished)
    if path:
        raise error(f"the tree that starts here lacks {len(path)} ')' at the end of the input", first)


def _starts_a_tree(node: Tree, path: list[tuple[Tree, list[Tree]]]) -> bool:
    """Whether a root-like node inside a tree is really the next tree, and not a second wrapper around this one."""
    wrapped = all(above.label in ROOT_LABELS and not children for above, children in path)
    return not node.label or (node.label == path[0][0].label and not wrapped)


def parse_tree(text: str) -> Tree:
    """The one tree in a string, exactly as it is written."""
    trees = list(read_trees([(1, text)], lambda message, _: DataError(f"malformed tree: {message}")))
    if len(trees) != 1:
        raise DataError(f"malformed tree: expected one tree, found {len(trees)}")
    return trees[0][1]


def category(label: str) -> str:
    """A phrase label without function tags and indices: `NP-SBJ-1` is `NP`."""
    return label if label.startswith("-") or label == FALLBACK else _FUNCTION_TAGS.sub("", label)


def simplify(tree: Tree) -> Tree | None:
    """A tree under one `TOP`, without function tags or empty elements. None if it has no words."""

    def keep(node: Tree, results: list[Tree | None]) -> Tree | None:
        if not node.children:
            return None if node.label == EMPTY else node
        children = [child for child in results if child is not None]
        return Tree(category(node.label), children) if children else None

    kept = tree.fold(keep)
    if kept is None:
        return None
    tops = [kept]
    while len(tops) == 1 and tops[0].children and tops[0].label in ROOT_LABELS:
        tops = list(tops[0].children)
    return Tree(ROOT, tops)


def is_fallback(tree: Tree) -> bool:
    return any(child.label == FALLBACK for child in tree.children)


def trees_of(documents: Iterable[Document]) -> Iterator[Tree]:
    """The simplified trees of documents that have been parsed, or read from a treebank."""
    for document in documents:
        if not document.trees and sentence_words(document):
            raise DataError(f"document {document.id} has no trees; pass it through parse-cky first, or see --from")
        for parse in document.trees:
            try:
                tree = simplify(parse_tree(parse.tree))
            except DataError as error:
                raise DataError(f"document {document.id}: {error}") from None
            if tree:
                yield tree
