"""Union, intersection and voting over the mentions of several layers. Overlapping mentions are all kept."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from genepipe.core import Document, Layer, Mention
from genepipe.core.batch import Batch, LayerTable
from genepipe.core.candidates import SCORE_DIGITS
from genepipe.core.mentions import MentionTable
from genepipe.tagging.merging.sources import Sources

AVERAGE = "average"  # the one rule that works on candidates
Key = tuple[int, int, str]
Rule = Callable[[Document, Sequence[Layer]], list[Mention]]


def by_span(layers: Sequence[Layer]) -> dict[Key, list[Mention]]:
    """Each distinct mention, in text order, as each layer that has it gives it."""
    votes: dict[Key, list[Mention]] = {}
    for layer in layers:
        for key, mention in {(m.start, m.end, m.type): m for m in layer.mentions}.items():
            votes.setdefault(key, []).append(mention)
    return dict(sorted(votes.items()))


def agreed(mentions: Sequence[Mention]) -> Mention:
    """One mention for several layers' copies, with the mean of their confidences."""
    scores = [mention.score for mention in mentions if mention.score is not None]
    return replace(mentions[0], score=round(sum(scores) / len(scores), SCORE_DIGITS) if scores else None)


def vote(layers: Sequence[Layer], needed: int | None = None) -> list[Mention]:
    """The mentions that `needed` layers have, or else more than half of them."""
    least = needed or len(layers) // 2 + 1
    return [agreed(mentions) for mentions in by_span(layers).values() if len(mentions) >= least]


def union(layers: Sequence[Layer]) -> list[Mention]:
    return vote(layers, 1)


def intersection(layers: Sequence[Layer]) -> list[Mention]:
    return vote(layers, len(layers))


def of_layers(function: Callable[[Sequence[Layer]], list[Mention]]) -> Rule:
    return lambda _, layers: function(layers)


SET_RULES = {"union": of_layers(union), "intersection": of_layers(intersection), "vote": of_layers(vote)}


def combine(rule: Rule, batch: Batch, sources: Sources, threshold: float) -> MentionTable:
    """Apply a rule to every document."""
    first, *others = sources.values()
    if isinstance(first, LayerTable) and not others and not threshold and rule in SET_RULES.values():
        return first.mentions  # one tagger agrees with itself
    merged = map(rule, batch.records, zip(*(source.objects() for source in sources.values()), strict=True))
    return MentionTable.of(batch.texts, [[m for m in own if m.score is None or m.score >= threshold] for own in merged])
