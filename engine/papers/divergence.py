"""Chang et al.'s divergence analysis: what a union adds to each of its members, and which members are worth having."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from genepipe.core import Mention
from genepipe.errors import DataError
from genepipe.scoring import Counts
from genepipe.scoring.mentions import Score, judge, key


class Increment(NamedTuple):
    """What the union with `added` changes in the results of `base`."""

    base: str
    added: str
    tp: int
    fp: int
    gain: float  # in F

    @property
    def divergence(self) -> int:
        return self.tp - self.fp


class Unions:
    """The counts of any union of the systems, which were scored against the same gold."""

    def __init__(self, scores: Mapping[str, Score]) -> None:
        self.names = list(scores)
        first = scores[self.names[0]]
        for name, score in scores.items():
            if not score.has_gold_of(first):
                raise DataError(f"{name} and {self.names[0]} are scored on different gold; give --gold and --type")
        self._pairs = {pair.id: pair for score in scores.values() for pair in score.pairs}
        self._predicted = {name: {pair.id: pair.predicted for pair in score.pairs} for name, score in scores.items()}
        self._known: dict[frozenset[str], Counts] = {}

    def counts(self, names: Iterable[str]) -> Counts:
        members = frozenset(names)
        if members not in self._known:
            pairs = (replace(pair, predicted=self._united(members, name)) for name, pair in self._pairs.items())
            self._known[members] = Counts.total(judge(pair).counts for pair in pairs)
        return self._known[members]

    def _united(self, members: Iterable[str], document: str) -> list[Mention]:
        return list({key(m): m for name in members for m in self._predicted[name].get(document, ())}.values())

    def increment(self, base: Sequence[str], added: str) -> Increment:
        before, after = self.counts(base), self.counts([*base, added])
        return Increment("|".join(base), added, after.tp - before.tp, after.fp - before.fp, after.f1 - before.f1)

    def increments(self) -> list[Increment]:
        return [self.increment([base], added) for base, added in permutations(self.names, 2)]

    def smallest_ensemble(self, tolerance: float) -> list[str]:
        """The fewest systems whose union comes within `tolerance` of the best F that the search meets.

        From each system in turn, the search keeps adding the one with the largest ΔTP − ΔFP.
        """
        met = []
        for first in self.names:
            met.append([first])
            while rest := [name for name in self.names if name not in met[-1]]:
                met.append([*met[-1], max(rest, key=lambda name: self.increment(met[-1], name).divergence)])
        best = max(self.counts(members).f1 for members in met)
        good = [members for members in met if self.counts(members).f1 >= best - tolerance]
        return min(good, key=lambda members: (len(members), -self.counts(members).f1))
