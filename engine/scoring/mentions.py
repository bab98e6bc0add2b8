"""Matching predicted mentions with gold ones. Every scheme prepares its pairs and ends here."""

from __future__ import annotations

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from genepipe.core import Mention
from genepipe.scoring.counts import Counts, calibration_error

RULES_VERSION = 1  # part of every signature: raise it when the same files would get another score


def key(mention: Mention) -> tuple[int, int, str]:
    return mention.start, mention.end, mention.type


def signature(scheme: str, gold: Iterable[object], **settings: object) -> str:
    """What a score depends on, other than the system. Only scores with equal signatures can be compared."""
    digest = hashlib.sha256("\n".join(sorted(map(ascii, gold))).encode()).hexdigest()[:12]
    parts = {"scheme": scheme, "gold": digest, **settings, "rules": RULES_VERSION}
    return "|".join(f"{name}:{value}" for name, value in parts.items())


class Overlaps:
    """Finds a mention that overlaps a given one, in logarithmic time."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        ordered = sorted(mentions, key=key)
        self._starts = [mention.start for mention in ordered]
        self._furthest = list(accumulate(ordered, partial(max, key=attrgetter("end"))))

    def of(self, mention: Mention) -> Mention | None:
        before = bisect_left(self._starts, mention.end)
        return self._furthest[before - 1] if before and self._furthest[before - 1].end > mention.start else None


@dataclass(slots=True)
class Pair:
    """One document's gold and predicted mentions, at offsets of the same kind."""

    id: str
    text: str  # empty if the files do not give it
    gold: Sequence[Mention]
    predicted: Sequence[Mention]
    alternatives: Sequence[Mention] = ()  # accepted in place of a gold mention that they overlap


class Verdicts(NamedTuple):
    found: list[Mention]  # of the gold
    missed: list[Mention]
    right: list[Mention]  # of the predicted
    wrong: list[Mention]

    @property
    def counts(self) -> Counts:
        return Counts(len(self.found), len(self.wrong), len(self.missed))


def judge(pair: Pair) -> Verdicts:
    """BioCreative's rule, which without alternatives is plain exact matching."""
    predicted = set(map(key, pair.predicted))
    accepted = {*map(key, pair.gold), *map(key, pair.alternatives)}
    stand_ins = Overlaps(mention for mention in pair.alternatives if key(mention) in predicted)
    verdicts = Verdicts([], [], [], [])
    for mention in pair.gold:
        (verdicts.found if key(mention) in predicted or stand_ins.of(mention) else verdicts.missed).append(mention)
    for mention in pair.predicted:
        (verdicts.right if key(mention) in accepted else verdicts.wrong).append(mention)
    return verdicts


@dataclass(eq=False)
class Score:
    scheme: str
    pairs: list[Pair]
    types: str = "all"  # how types were chosen and renamed, as in `gene=FamilyName+Gene`
    notes: list[str] = field(default_factory=list)  # what a reader of the figure must know

    @cached_property
    def verdicts(self) -> list[Verdicts]:
        return list(map(judge, self.pairs))

    @cached_property
    def by_document(self) -> dict[str, Counts]:
        return {pair.id: verdicts.counts for pair, verdicts in zip(self.pairs, self.verdicts, strict=True)}

    @cached_property
    def total(self) -> Counts:
        return Counts.total(verdicts.counts for verdicts in self.verdicts)

    @property
    def precision(self) -> float:
        return self.total.precision

    @property
    def recall(self) -> float:
        return self.total.recall

    @property
    def f1(self) -> float:
        return self.total.f1

    @property
    def by_type(self) -> dict[str, Counts]:
        tp = Counter(mention.type for verdicts in self.verdicts for mention in verdicts.found)
        fp = Counter(mention.type for verdicts in self.verdicts for mention in verdicts.wrong)
        fn = Counter(mention.type for verdicts in self.verdicts for mention in verdicts.missed)
        return {name: Counts(tp[name], fp[name], fn[name]) for name in sorted(tp + fp + fn)}

    @property
    def has_alternatives(self) -> bool:
        return any(pair.alternatives for pair in self.pairs)

    @cached_property
    def exact(self) -> Score:
        """The same score with no alternatives accepted."""
        return replace(self, pairs=[replace(pair, alternatives=()) for pair in self.pairs])

    @property
    def ece(self) -> float | None:
        """None unless every prediction has a confidence."""
        right = [(mention.score, True) for own in self.verdicts for mention in own.right]
        return calibration_error(right + [(mention.score, False) for own in self.verdicts for mention in own.wrong])

    def has_gold_of(self, other: Score) -> bool:
        """Whether both count the same gold mentions, whatever their types are called."""
        ours, theirs = ({(p.id, m.start, m.end) for p in score.pairs for m in p.gold} for score in (self, other))
        return ours == theirs

    @property
    def signature(self) -> str:
        gold = [
            (pair.id, sorted(map(key, pair.gold)), sorted(map(key, pair.alternatives)))
            for pair in self.pairs
            if pair.gold  # a list of mentions does not name the other documents
        ]
        if self.scheme == "bc2gm":
            return signature(self.scheme, gold, alt="yes" if self.has_alternatives else "no")
        return signature(self.scheme, gold, types=self.types)
