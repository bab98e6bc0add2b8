"""Labelled bracket scores, counted as EVALB counts them under COLLINS.prm."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, zip_longest
from typing import Any, ClassVar, NamedTuple

from genepipe.core import Document
from genepipe.core.trees.spelling import plain
from genepipe.core.trees.tree import Bracket, Tree
from genepipe.core.trees.treebank import FALLBACK, trees_of
from genepipe.errors import DataError
from genepipe.scoring.counts import Counts, percent
from genepipe.scoring.mentions import signature
from genepipe.scoring.pairing import chosen

PUNCTUATION = frozenset({",", ":", ".", "``", "''"})
SHORT = 40  # EVALB's second table
_SAME = {"PRT": "ADVP", FALLBACK: "X"}


class SentenceCounts(NamedTuple):
    """A row of EVALB's table. `length` counts punctuation, and `words` does not."""

    length: int
    matched: int
    gold: int
    predicted: int
    crossing: int
    words: int
    right_tags: int

    @property
    def counts(self) -> Counts:
        return Counts(self.matched, self.predicted - self.matched, self.gold - self.matched)


def scored_brackets(tree: Tree, gold: Tree) -> list[Bracket]:
    """The tree's brackets in the order of `Tree.brackets`, over the words that are not punctuation in `gold`.

    A bracket that is not scored has no width. Going by the gold tags alone keeps the sentences that EVALB drops
    because a parser took a word for punctuation.
    """
    places = [0, *accumulate(leaf.label not in PUNCTUATION for leaf in gold.leaves())]
    return [
        Bracket(places[start], places[start if label in PUNCTUATION else end], _SAME.get(label, label))
        for start, end, label in tree.brackets()
    ]


def count_sentence(predicted: Tree, gold: Tree) -> SentenceCounts:
    """For two simplified trees over the same words."""
    found, wanted = (Counter(b for b in scored_brackets(tree, gold) if b.start < b.end) for tree in (predicted, gold))
    leaves = list(zip(predicted.leaves(), gold.leaves(), strict=True))
    tags = [ours.label == theirs.label for ours, theirs in leaves if theirs.label not in PUNCTUATION]
    # A bracket crosses if the narrowest gold bracket around one of its edges stops short of the other edge.
    starts, ends = [0] * (len(tags) + 1), [len(tags)] * (len(tags) + 1)
    for start, end, _ in sorted(wanted, key=lambda bracket: bracket.start - bracket.end):
        starts[start + 1 : end] = [start] * (end - start - 1)
        ends[start + 1 : end] = [end] * (end - start - 1)
    crossing = sum(n for (start, end, _), n in found.items() if ends[start] < end or starts[end] > start)
    matched = (found & wanted).total()
    return SentenceCounts(len(leaves), matched, wanted.total(), found.total(), crossing, len(tags), sum(tags))


def unmatched_nodes(tree: Tree, other: Tree, gold: Tree) -> list[Tree]:
    """The scored phrases and the tags of `tree` that `other` lacks. One of the two is `gold`."""
    spare = Counter(scored_brackets(other, gold))
    phrases = [node for node, _, _ in tree.spans()[:-1] if node.children]
    unmatched = [ours for ours, theirs in zip(tree.leaves(), other.leaves(), strict=True) if ours.label != theirs.label]
    for node, bracket in zip(phrases, scored_brackets(tree, gold), strict=True):
        spare[bracket] -= 1
        if spare[bracket] < 0 and bracket.start < bracket.end:
            unmatched.append(node)
    return unmatched


@dataclass(frozen=True)
class Parseval:
    """In the shape of the other scores, so that intervals and the monitor apply to it. Each sentence is a document."""

    scheme: ClassVar[str] = "parseval"

    sentences: Sequence[SentenceCounts]
    max_length: int | None = None
    signature: str = ""
    notes: list[str] = field(default_factory=list)

    def up_to(self, length: int) -> Parseval:
        """The sentences of at most `length` words, punctuation included."""
        return Parseval([row for row in self.sentences if row.length <= length], length, self.signature)

    @property
    def by_document(self) -> dict[str, Counts]:
        return {str(n): row.counts for n, row in enumerate(self.sentences, 1)}

    @property
    def total(self) -> Counts:
        return Counts.total(row.counts for row in self.sentences)

    def as_dict(self) -> dict[str, Any]:
        """Rates are in percent."""
        rows = self.sentences
        total = SentenceCounts(*(sum(row[column] for row in rows) for column in range(len(SentenceCounts._fields))))
        return {
            **total.counts.to_json(),
            "sentences": len(rows),
            "max_length": self.max_length,
            "exact_match": percent(sum(row.matched == row.gold == row.predicted for row in rows), len(rows)),
            "crossing": total.crossing,
            "average_crossing": total.crossing / max(len(rows), 1),
            "no_crossing": percent(sum(row.crossing == 0 for row in rows), len(rows)),
            "two_or_less_crossing": percent(sum(row.crossing <= 2 for row in rows), len(rows)),
            "words": total.words,
            "right_tags": total.right_tags,
            "tagging_accuracy": percent(total.right_tags, total.words),
        }


def pair_trees(predicted: Iterable[Tree], gold: Iterable[Tree]) -> Iterator[tuple[Tree, Tree]]:
    """The trees of the two sides in order, which must be as many and have the same words."""
    for number, (ours, theirs) in enumerate(zip_longest(predicted, gold), 1):
        if ours is None or theirs is None:
            short = "predicted" if ours is None else "gold"
            raise DataError(f"the {short} trees end after {number - 1:,}, and the others go on; give a tree for each")
        for place, (found, wanted) in enumerate(zip_longest(ours.words(), theirs.words(), fillvalue=""), 1):
            if found != wanted and plain(found) != plain(wanted):
                raise DataError(
                    f"tree {number}, word {place}: {found[:40]!r} is {wanted[:40]!r} in the gold tree; "
                    "parse the gold words, as parse-cky --from ptb does"
                )
        yield ours, theirs


def score_parses(
    predicted: Sequence[Document],
    gold: Sequence[Document],
    ids: Collection[str] | None = None,
    longest: int | None = None,
) -> Parseval:
    """Score the trees of documents. They are paired in order, however they are grouped into documents."""
    if ids is not None:
        wanted = chosen(ids, [document.id for document in gold])
        predicted, gold = ([document for document in side if document.id in wanted] for side in (predicted, gold))
    trees = enumerate(parse.tree for document in gold for parse in document.trees)
    rows = [count_sentence(*pair) for pair in pair_trees(trees_of(predicted), trees_of(gold))]
    score = Parseval(rows, signature=signature(Parseval.scheme, trees, length=longest or "all"))
    return score.up_to(longest) if longest else score
