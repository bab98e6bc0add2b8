"""Several whole models in one pass, such as a user's own beside the shipped one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from genepipe.core import FOUND, Mention
from genepipe.core.batch import Batch, LayerTable
from genepipe.core.mentions import MentionTable
from genepipe.entities import canonical
from genepipe.errors import UsageError
from genepipe.pipeline.components import Component, Tag
from genepipe.pipeline.model import Pipeline


@dataclass(frozen=True)
class SideBySide(Component):
    """Each model finds what it would find alone. Where mentions of one type overlap, the earlier model's stay."""

    models: Sequence[Pipeline]

    def annotate(self, batch: Batch) -> None:
        runs = [model.run([replace(own, layers={}) for own in batch.records]) for model in self.models]
        joined = [*map(_joined, zip(*(run.mentions.objects() for run in runs), strict=True))]
        runs[0].keep_sentences()
        for document, copy in zip(batch.records, runs[0].records, strict=True):
            document.sentences = copy.sentences
        batch.add_layer(FOUND, LayerTable(lambda: MentionTable.of(batch.texts, joined)))


def _joined(findings: Iterable[list[Mention]]) -> list[Mention]:
    covered: dict[str, set[int]] = defaultdict(set)
    kept = []
    for mention in (mention for own in findings for mention in own):
        taken, places = covered[_kind(mention.type)], range(mention.start, mention.end)
        if taken.isdisjoint(places):
            taken.update(places)
            kept.append(mention)
    return sorted(kept, key=lambda mention: (mention.start, -mention.end))


def _kind(name: str) -> str:
    return canonical(name) or name.lower()


def share_types(models: Sequence[Pipeline], types: str | list[str] | None) -> list[list[str] | None]:
    """For each model, those of `types` that it has."""
    if types is None:
        return [None] * len(models)
    names = [name.strip() for name in (types.split(",") if isinstance(types, str) else types)]
    known = [{"all", *map(_kind, model[Tag].taggers.types)} for model in models]
    for name in names or [""]:
        if not any(_kind(name) in own for own in known):
            raise UsageError(f"no model has the type {name!r}; choose from: {', '.join(sorted(set().union(*known)))}")
    return [[name for name in names if _kind(name) in own] for own in known]
