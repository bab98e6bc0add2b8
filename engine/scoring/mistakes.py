"""A score's false positives and false negatives, sorted into kinds and shown in their context."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from genepipe.core import Mention
from genepipe.scoring.mentions import Overlaps, Pair, Score, Verdicts

KINDS = ("missed", "spurious", "boundary", "type")
CONTEXT_CHARS = 60


class Mistake(NamedTuple):
    kind: str
    document: str
    gold: Mention | None
    predicted: Mention | None
    context: str
    context_start: int  # its offset in the document

    def to_json(self) -> dict[str, Any]:
        sides = {
            name: m and {"start": m.start, "end": m.end, "text": m.text, "type": m.type, "score": m.score}
            for name, m in (("gold", self.gold), ("predicted", self.predicted))
        }
        return {"kind": self.kind, "id": self.document, **sides, "context": self.context}


def mistakes(score: Score) -> Iterator[Mistake]:
    """In the order of the text. Offsets count characters, unless it is a `bc2gm` score without the sentences."""
    for pair, verdicts in zip(score.pairs, score.verdicts, strict=True):
        found = list(_kinds(verdicts))
        if found and score.scheme == "bc2gm" and pair.text:
            places = [place for place, character in enumerate(pair.text) if not character.isspace()]
            found = [(kind, _spaced(one, pair, places), _spaced(other, pair, places)) for kind, one, other in found]
        yield from sorted((_in_context(pair, *entry) for entry in found), key=_position)


def _kinds(verdicts: Verdicts) -> Iterator[tuple[str, Mention | None, Mention | None]]:
    missed, wrong = Overlaps(verdicts.missed), Overlaps(verdicts.wrong)
    missed_at = {(mention.start, mention.end): mention for mention in verdicts.missed}
    explained = set()
    for predicted in verdicts.wrong:
        same_place = missed_at.get((predicted.start, predicted.end))
        gold = same_place or missed.of(predicted)
        explained.add(id(gold))
        yield "type" if same_place else "boundary" if gold else "spurious", gold, predicted
    for gold in verdicts.missed:
        if id(gold) not in explained:
            near = wrong.of(gold)
            same = near and (near.start, near.end) == (gold.start, gold.end)
            yield "type" if same else "boundary" if near else "missed", gold, near


def _spaced(mention: Mention | None, pair: Pair, places: list[int]) -> Mention | None:
    if mention is None:
        return None
    # The official scorer takes a prediction past the end of its sentence for one more false positive.
    start, last = (places[at] if at < len(places) else len(pair.text) for at in (mention.start, mention.end - 1))
    return replace(mention, start=start, end=last + 1, text=pair.text[start : last + 1])


def _in_context(pair: Pair, kind: str, gold: Mention | None, predicted: Mention | None) -> Mistake:
    sides = [mention for mention in (gold, predicted) if mention]
    first, last = min(mention.start for mention in sides), max(mention.end for mention in sides)
    start, end = max(first - CONTEXT_CHARS, 0), last + CONTEXT_CHARS
    # Whole words, where there are spaces to cut at.
    if start > 0:
        start = max(pair.text.find(" ", start, first) + 1, start)
    if end < len(pair.text) and (space := pair.text.rfind(" ", last, end)) >= 0:
        end = space
    return Mistake(kind, pair.id, gold, predicted, pair.text[start:end], start)


def _position(mistake: Mistake) -> int:
    return min(mention.start for mention in (mistake.gold, mistake.predicted) if mention)
