"""`lookup`: a name's candidates, and why each matched."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from genepipe.core import Document
from genepipe.core.batch import Batch
from genepipe.core.mentions import MentionTable
from genepipe.entities import VARIANT, linked_type
from genepipe.entities.hgvs import normal_form
from genepipe.entities.organisms import species_of
from genepipe.linking._lookup import Kind, Way, candidates
from genepipe.linking.linker import Linker
from genepipe.linking.literature import Match
from genepipe.linking.networks import MEANING
from genepipe.linking.resolver import Resolver

Row = tuple[str, ...]
COLUMNS: Row = ("name", "type", "id", "symbol", "taxon", "score", "why")
_KINDS = {
    Kind.SYMBOL: "its symbol",
    Kind.SYNONYM: "a synonym",
    Kind.FULL_NAME: "its full name",
    Kind.OTHER_NAME: "another of its names",
    Kind.RARE_WORD: "a rare word of its names",
    Kind.ANNOTATED: "annotators' use",
    Kind.MODEL_LABELLED: "model-labelled use",
    Kind.DEFINED: "defined so in the literature",
    Kind.CONFIRMED: "used beside its other names",
}
_WAYS = {
    Way.REWORDED: "reworded",
    Way.UNWRAPPED: "without a word such as gene",
    Way.UNPREFIXED: "without a prefix",
    Way.ABBREVIATED: "abbreviated",
    Way.SINGULAR: "in the singular",
    Way.NUMBERED: "as a family's first member",
    Way.RUN_ON: "without its first letter",
    Way.IN_PART: "in part",
    Way.INITIALS: "by its initials",
}
_PARTLY = set(list(Way)[Way.NUMBERED : -1])


def explain(linker: Linker, name: str, type_names: Iterable[str]) -> list[Row]:
    """The score is the probability of the meaning, for a mention of that type with no text around it."""
    rows = [row for kind in type_names for resolver in linker.resolvers(kind) for row in _rows(resolver, name)]
    if VARIANT in map(linked_type, type_names) and (form := normal_form(name)):
        names = filter(None, (form.name, form.as_dna))
        rows += [((name, VARIANT, "", own, "", "", "its HGVS form"), True) for own in names]
    wholly = {row[1] for row, is_whole in rows if is_whole}
    return [row for row, _ in rows if row[1] in wholly or not wholly]


def _rows(resolver: Resolver, name: str) -> Iterator[tuple[Row, bool]]:
    """Each with whether the whole name matched."""
    index, document, trace = resolver.index, Document("", name), list[Any]()
    table = MentionTable.of([name], [[document.mention(0, len(name), index.type)]])
    resolver.parts(Batch([document]), table, np.zeros(1, np.int32), trace)
    for part, reading in enumerate(resolver.read(name)):
        choices = (
            zip(labels, scores, strict=True)
            for stage, place, labels, _, scores in trace
            if (stage, place) == (MEANING, part)
        )
        scores = dict(next(choices, ()))
        for match in sorted((Match(*own) for own in candidates(reading)), key=lambda own: -scores.get(own.group, 0)):
            members = [*map(index.concept, index.members(match.group))]
            if resolver.species:
                members = [own for own in members if own.taxon is None or species_of(own.taxon) in resolver.species]
            else:  # the group's head, and the orthologues that have this very symbol
                members = [own for place, own in enumerate(members) if not place or match.official >> place & 1]
            why = ", ".join(text for kind, text in _KINDS.items() if match.kinds >> kind & 1)
            ways = [way for way in _WAYS if match.ways >> way & 1 and not match.ways & 1]
            why += "".join(f"; {_WAYS[way]}" for way in ways)
            is_whole = _PARTLY.isdisjoint(ways) and not match.kinds >> Kind.RARE_WORD & 1
            for own in members:
                score = f"{scores.get(match.group, 0):.3f}"
                yield (name, index.type, own.ids[0], own.symbol or "", str(own.taxon or ""), score, why), is_whole
