"""Scoring gene ids: of the mentions that were found, and as each document's set of genes."""

from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

from genepipe.core import Mention
from genepipe.entities import bare_ids, canonical
from genepipe.entities.gene import GENE
from genepipe.scoring.counts import Counts, percent
from genepipe.scoring.mentions import Pair, key, signature


class LinkScore(NamedTuple):
    mentions: int  # found exactly, and with an id in the gold
    linked: int  # of those, given an id
    right: int  # given only ids that the gold has for the mention
    complete: int  # given all of the gold's ids, and no other
    by_document: Counts

    @property
    def accuracy(self) -> float:
        return percent(self.right, self.mentions)

    @property
    def precision(self) -> float:
        return percent(self.right, self.linked)

    def to_json(self) -> dict[str, Any]:
        counts = {"mentions": self.mentions, "linked": self.linked, "right": self.right, "complete": self.complete}
        return {
            "by_mention": {"accuracy": self.accuracy, "precision": self.precision, **counts},
            "by_document": self.by_document.to_json(),
        }


def _gene_ids(mention: Mention) -> set[str]:
    """The five other types get no ids, so the gold's do not count against them."""
    return bare_ids(mention) if canonical(mention.type) in (None, GENE) else set()


def _ids(mentions: Iterable[Mention]) -> set[str]:
    return set().union(*map(_gene_ids, mentions))


def id_counts(pair: Pair, known: Container[str] | None = None) -> Counts:
    """Of a document's set of genes. With `known`, gold genes that are not among these bare ids are left out."""
    gold, given = _ids(pair.gold), _ids(pair.predicted)
    wanted = {id for id in gold if known is None or id in known}
    return Counts(len(wanted & given), len(given - gold), len(wanted - given))


def id_signature(pairs: Iterable[Pair]) -> str | None:
    """None if the gold has no ids."""
    gold = [(pair.id, sorted(ids)) for pair in pairs if (ids := _ids(pair.gold))]
    return signature("ids", gold) if gold else None


def score_links(pairs: Sequence[Pair], known: Container[str] | None = None) -> LinkScore | None:
    """None unless both sides have ids."""
    total = Counts.total(id_counts(pair, known) for pair in pairs)
    if not total.tp + total.fp or not total.tp + total.fn:
        return None
    answers: list[tuple[set[str], set[str]]] = []
    for pair in pairs:
        gold, predicted = (
            {key(mention): _gene_ids(mention) for mention in side} for side in (pair.gold, pair.predicted)
        )
        places = [place for place, ids in gold.items() if any(known is None or id in known for id in ids)]
        answers += [(gold[place], predicted[place]) for place in places if place in predicted]
    linked = [(gold_ids, ids) for gold_ids, ids in answers if ids]
    right = sum(ids <= gold_ids for gold_ids, ids in linked)
    return LinkScore(len(answers), len(linked), right, sum(ids == gold_ids for gold_ids, ids in linked), total)
