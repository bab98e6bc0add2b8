"""Parsing with the help of a tagger: its mentions as chunks of words, and the collapsing of each into one word."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from genepipe.core import Mention
from genepipe.core.trees.tree import Tree
from genepipe.parsing.sentence import Sentence

Span = tuple[int, int]


def align(sentences: Sequence[Sequence[Span]], mentions: Iterable[Mention]) -> list[list[Span]]:
    """For each sentence, the ranges of two or more words that mentions touch.

    `NF-kappa B` in `NF-kappa B-dependent` takes both words, and mentions that share a word are one chunk. A
    mention that runs on into another sentence is cut there.
    """
    chunks: list[list[Span]] = [[] for _ in sentences]
    for mention in sorted(mentions, key=lambda mention: mention.start):
        number = bisect_right(sentences, mention.start, key=lambda words: words[-1][1])
        if number == len(sentences):
            break
        words, own = sentences[number], chunks[number]
        first = bisect_right(words, mention.start, key=lambda word: word[1])
        after = bisect_left(words, mention.end, key=lambda word: word[0])
        if own and first < own[-1][1]:
            own[-1] = (own[-1][0], max(after, own[-1][1]))
        elif after - first > 1:
            own.append((first, after))
    return chunks


def parse_collapsed(sentences: Sequence[Sentence], parse: Callable[[list[Sentence]], list[Tree]]) -> list[Tree]:
    """Let each chunk's last word, its usual head, stand for it. The others come back as that word's siblings."""
    insides = [Sentence(words[start:end]) for words, chunks in sentences for start, end in chunks]
    tagged = iter(parse(insides))  # for the tags of the hidden words
    kept = []
    for words, chunks in sentences:
        shown = [True] * len(words)
        for start, end in chunks:
            shown[start : end - 1] = [False] * (end - start - 1)
        kept.append(shown)
    short = [
        Sentence([w for w, seen in zip(s.words, k, strict=True) if seen]) for s, k in zip(sentences, kept, strict=True)
    ]
    trees = parse(short)
    for tree, sentence, shown in zip(trees, sentences, kept, strict=True):
        leaves, places = tree.leaves(), list(accumulate(shown))
        hidden = {id(leaves[places[end - 1] - 1]): next(tagged).leaves()[:-1] for _, end in sentence.chunks}
        for node in [node for node in tree.nodes() if node.children]:
            node.children = [part for child in node.children for part in (*hidden.get(id(child), ()), child)]
    return trees
