"""Sentences that are too long to parse whole: pieces that end at likely pauses, joined under one flagged node."""

from collections.abc import Iterable

from genepipe.core.trees.tree import ROOT, Tree
from genepipe.core.trees.treebank import FALLBACK, is_fallback
from genepipe.parsing.sentence import Sentence

PIECE_WORDS = 50
_PAUSES = {".": 3, "?": 3, "!": 3, ";": 2, ":": 2, ",": 1}


def cut_pieces(sentence: Sentence, limit: int) -> list[Sentence]:
    """Pieces of at most `limit` words. A chunk is cut only if there is no other place."""
    words = sentence.words
    chunk_around = {place: chunk for chunk in sentence.chunks for place in range(chunk[0] + 1, chunk[1])}

    def merit(place: int) -> tuple[bool, int, int]:
        return place not in chunk_around, _PAUSES.get(words[place - 1], 0), place

    pieces, start = [], 0
    while start < len(words):
        last = start + limit
        end = len(words) if last >= len(words) else max(range(start + limit // 4 + 1, last + 1), key=merit)
        inside = sorted({chunk_around[place] for place in range(start + 1, end) if place in chunk_around})
        pieces.append(Sentence(words[start:end], [(max(a, start) - start, min(b, end) - start) for a, b in inside]))
        start = end
    return pieces


def fallback_tree(parts: Iterable[Tree]) -> Tree:
    return Tree(ROOT, [Tree(FALLBACK, list(parts))])


def join_pieces(trees: Iterable[Tree]) -> Tree:
    return fallback_tree(part for tree in trees for part in (tree.children[0] if is_fallback(tree) else tree).children)
