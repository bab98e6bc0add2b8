"""The scheme `parseval`, in the shape of the other scores, so that intervals and the monitor apply to it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from genepipe.core import Document
from genepipe.scoring.counts import Counts
from genepipe.scoring.mentions import signature
from genepipe.scoring.pairing import chosen


@dataclass(frozen=True)
class TreeScore:
    scheme: ClassVar[str] = "parseval"

    by_document: dict[str, Counts]  # by the sentence's number
    measures: dict[str, Any]
    signature: str
    notes: list[str] = field(default_factory=list)

    @property
    def total(self) -> Counts:
        return Counts.total(self.by_document.values())


def score_treebank(
    predicted: Sequence[Document], gold: Sequence[Document], ids: Collection[str] | None, max_length: int | None
) -> TreeScore:
    from genepipe.scoring.parseval import SHORT, score_parses

    if ids is not None:
        wanted = chosen(ids, [document.id for document in gold])
        predicted, gold = ([document for document in side if document.id in wanted] for side in (predicted, gold))
    score = score_parses(predicted, gold, max_length)
    short = score.up_to(SHORT).as_dict() if max_length is None else None
    trees = [parse.tree for document in gold for parse in document.trees]
    signed = signature(TreeScore.scheme, enumerate(trees), length=max_length or "all")
    return TreeScore(score.by_sentence, {**score.as_dict(), "short": short}, signed)
