"""Scoring ids: of the mentions that were found, and as each document's set."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from genepipe.core import Mention
from genepipe.entities import bare_ids, canonical
from genepipe.entities.gene import GENE
from genepipe.scoring.counts import Counts, calibration_error, percent
from genepipe.scoring.mentions import Pair, key, signature


class LinkScore(NamedTuple):
    mentions: int  # found exactly, and with an id in the gold
    linked: int  # of those, given an id
    right: int  # given only ids that the gold has for the mention
    complete: int  # given all of the gold's ids, and no other
    by_document: Counts
    ece: float | None  # of `id_score`

    @property
    def accuracy(self) -> float:
        return percent(self.right, self.mentions)

    @property
    def precision(self) -> float:
        return percent(self.right, self.linked)

    def to_json(self) -> dict[str, Any]:
        counts = {"mentions": self.mentions, "linked": self.linked, "right": self.right, "complete": self.complete}
        return {
            "by_mention": {"accuracy": self.accuracy, "precision": self.precision, "ece": self.ece, **counts},
            "by_document": self.by_document.to_json(),
        }


def _own_ids(mention: Mention, type: str) -> set[str]:
    """Those of a user's own types count with the genes'."""
    return bare_ids(mention) if (canonical(mention.type) or GENE) == type else set()


def _ids(mentions: Iterable[Mention], type: str = GENE) -> set[str]:
    return {id for mention in mentions for id in _own_ids(mention, type)}


def id_counts(pair: Pair, type: str = GENE) -> Counts:
    """Of a document's set of ids."""
    gold, given = _ids(pair.gold, type), _ids(pair.predicted, type)
    return Counts(len(gold & given), len(given - gold), len(gold - given))


def id_signature(pairs: Iterable[Pair]) -> str | None:
    """None if the gold has no gene ids."""
    gold = [(pair.id, sorted(ids)) for pair in pairs if (ids := _ids(pair.gold))]
    return signature("ids", gold) if gold else None


def score_links(pairs: Sequence[Pair], type: str = GENE) -> LinkScore | None:
    """None unless both sides have ids."""
    total = Counts.total(id_counts(pair, type) for pair in pairs)
    if not total.tp + total.fp or not total.tp + total.fn:
        return None
    answers: list[tuple[set[str], set[str], float | None]] = []
    for pair in pairs:
        gold = {key(mention): ids for mention in pair.gold if (ids := _own_ids(mention, type))}
        found = {key(mention): mention for mention in pair.predicted}
        answers += [(gold[place], _own_ids(m, type), m.id_score) for place, m in found.items() if place in gold]
    linked = [(ids <= wanted, ids == wanted, score) for wanted, ids, score in answers if ids]
    right, complete = sum(own[0] for own in linked), sum(own[1] for own in linked)
    ece = calibration_error([(score, is_right) for is_right, _, score in linked])
    return LinkScore(len(answers), len(linked), right, complete, total, ece)
