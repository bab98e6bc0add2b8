"""Learning an index's names in use, popularity and networks from annotated abstracts."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from genepipe.core import Document, Floats, Mention
from genepipe.core.mentions import MentionTable
from genepipe.core.text.abbreviations import Abbreviations
from genepipe.entities.gene import ID_PREFIX, Sense, bare_ids, counts_as_gene, sense_of
from genepipe.entities.gene.composites import split_composite
from genepipe.linking._linking import Class, Kind, Stage, Trait, Workspace
from genepipe.linking.building import GeneCatalog, scaled_counts
from genepipe.linking.entries import MOST_DETAIL, Entries, entries_for, run_starts, sorted_by
from genepipe.linking.index import WEIGHTS_SHAPE, Index, Rules
from genepipe.linking.linker import Linker
from genepipe.linking.networks import Example, fit_network

FOLDS = 5
BLANK_WEIGHT = 0.15
SPECIES_WEIGHT = "species_weight"  # in a document's meta: how much it teaches about species, if not 1
# On the linear weights, and on the hidden units'.
PENALTIES = {Stage.SPECIES_STAGE: (2.0, 16.0), Stage.GROUP_STAGE: (2.0, 12.0), Stage.MEMBER_STAGE: (3.0, 24.0)}
_ACCEPT_ALL = Rules(least_certainty=0.0, least_for_family=0.0, least_lead=1.0)


class Answer(NamedTuple):
    """What the annotators said of a mention."""

    genes: set[int]  # places in the index
    foreign: bool  # it has an id that the index lacks
    family: bool  # it is a family with no single id


class Trainer:
    """`listed` holds entries from other lists of names. Unlabelled text gives `in_text`, how often each group is named,
    and `defined`, the (short form, group, place) of abbreviations whose long form is a gene's name.
    """

    def __init__(
        self, catalog: GeneCatalog, listed: Entries, in_text: Sequence[float], defined: Iterable[tuple[str, int, str]]
    ) -> None:
        self._catalog, self._listed = catalog, listed
        self._places = {gene.id.removeprefix(ID_PREFIX): place for place, gene in enumerate(catalog.genes)}
        self._group_of = [number for number, group in enumerate(catalog.groups) for _ in group]
        self._defined = {(name, int(Kind.SEEN), group, place) for name, group, place in defined}
        self._traits = catalog.traits.copy()
        self._traits[:, Trait.IN_TEXT] = scaled_counts(in_text)

    def train(self, documents: Sequence[Document]) -> Index:
        """Each document's features come from an index that has not seen it, as they will for a user's."""
        weights = np.zeros(WEIGHTS_SHAPE, np.float32)  # shared by the folds' linkers, and filled stage by stage
        folds = []
        for fold in range(FOLDS):
            others = [document for document in documents if fold_of(document) != fold]
            linker = Linker(self._index(others, weights, _ACCEPT_ALL))
            folds.append((linker, [document for document in documents if fold_of(document) == fold]))
        copies = Counter(document.id for document in documents)
        for stage in Stage:
            examples = [
                example._replace(weight=example.weight * share / copies[document.id])
                for linker, held_out in folds
                for document in held_out
                for version, share in _versions(document, stage)
                for example in self._examples(stage, linker, version)
            ]
            weights[stage] = fit_network(examples, *PENALTIES[stage])
        return self._index(documents, weights, Rules())

    def _answer(self, mention: Mention) -> Answer:
        ids = bare_ids(mention)
        genes = {self._places[id] for id in ids if id in self._places}
        several = len({self._group_of[gene] for gene in genes}) > 1 or len(ids) > max(len(genes), 1)
        return Answer(genes, len(ids) > len(genes), sense_of(mention.type) is Sense.FAMILY and (several or not ids))

    def _index(self, documents: Iterable[Document], weights: Floats, rules: Rules) -> Index:
        uses: set[tuple[str, int, int, str]] = set()  # name, kind, group, document
        members: dict[tuple[str, int], set[str]] = {}  # the documents in which a family stood for one gene
        for document in documents:
            for mention in gene_mentions(document):
                answer = self._answer(mention)
                groups = {self._group_of[gene] for gene in answer.genes}
                if answer.family:
                    uses.add((mention.text, Kind.SEEN_FAMILY, 0, document.id))
                elif len(groups) == 1 and sense_of(mention.type) is Sense.FAMILY:
                    members.setdefault((mention.text, groups.pop()), set()).add(document.id)
                elif len(groups) == 1 and len(split_composite(mention.text)) == 1:
                    uses.add((mention.text, Kind.SEEN, groups.pop(), document.id))
        for (name, group), ids in members.items():  # once is the document's own context; twice is a convention
            uses |= {(name, Kind.SEEN, group, id) if len(ids) > 1 else (name, Kind.SEEN_FAMILY, 0, id) for id in ids}
        names, kinds, groups_used, _ = zip(*sorted(uses | self._defined), strict=True)
        rows = sorted_by(entries_for(names, kinds, groups_used), "key", "kind", "group")
        starts = run_starts(rows, "key", "kind", "group")
        rows = rows[starts]
        rows["detail"] = np.minimum(np.bincount(np.cumsum(starts) - 1), MOST_DETAIL)
        traits = self._traits.copy()
        annotated = [group for group, _ in {(group, id) for _, kind, group, id in uses if kind == Kind.SEEN}]
        traits[:, Trait.ANNOTATED] = scaled_counts(np.bincount(annotated, minlength=len(traits)))
        return self._catalog.index(np.concatenate([self._listed, rows]), traits, weights, rules)

    def _examples(self, stage: Stage, linker: Linker, document: Document) -> Iterator[Example]:
        gold = gene_mentions(document)
        trace: list[Any] = []
        table = MentionTable.of([document.text], [gold])
        Workspace(linker.resolver, trace).link(
            table, np.arange(len(gold), dtype=np.int32), Abbreviations.of(table.texts)
        )
        places: list[tuple[int, int]] = next((places for step, places in trace if step is None), [])
        answers, name_numbers = [self._answer(gold[mention]) for mention, _ in places], [name for _, name in places]
        repeats = Counter(name_numbers)
        for subject, labels, features, _ in (choice for step, choice in trace if step == stage):
            if stage == Stage.SPECIES_STAGE:
                rights = [self._right_species(linker, labels, answer) for answer in answers]
                weight = 2 / len(rights)
            elif stage == Stage.GROUP_STAGE:
                named = (answer for answer, number in zip(answers, name_numbers, strict=True) if number == subject)
                rights = [self._right_groups(labels, answer) for answer in named]
                weight = len(rights) ** -0.7
            else:
                rights = [self._right_members(labels, answers[subject])]
                weight = repeats[name_numbers[subject]] ** -0.7
            for right, count in Counter(rights).items():
                if any(right):
                    yield Example(features, np.array(right), weight * count)

    def _right_species(self, linker: Linker, slots: list[int], answer: Answer) -> tuple[bool, ...]:
        right = {linker.slots.of_species[linker.index.arrays["species"][gene]] for gene in answer.genes}
        return tuple(
            slot in right or (answer.foreign and linker.slots.classes[slot] >= Class.NEAR_FOREIGN) for slot in slots
        )

    def _right_groups(self, labels: list[int], answer: Answer) -> tuple[bool, ...]:
        """The first option is no gene. Of a foreign gene, the right group is not known."""
        right = set() if answer.family else {self._group_of[gene] for gene in answer.genes} & set(labels)
        return (not right and (answer.family or bool(answer.genes)), *(group in right for group in labels[1:]))

    def _right_members(self, labels: list[int], answer: Answer) -> tuple[bool, ...]:
        return tuple(answer.foreign if gene < 0 else gene in answer.genes for gene in labels)


def _versions(document: Document, stage: Stage) -> list[tuple[Document, float]]:
    """With their weights. Species are also learned from a blank copy, since an article's paragraphs seldom name one."""
    if stage == Stage.GROUP_STAGE:
        return [(document, 1.0)]
    weight = document.meta.get(SPECIES_WEIGHT, 1.0)
    blank = Document(document.id, " " * len(document.text), layers=document.layers)
    return [(document, weight), (blank, weight * BLANK_WEIGHT)]


def gene_mentions(document: Document) -> list[Mention]:
    return sorted((m for m in document.given if counts_as_gene(m.type)), key=lambda mention: mention.start)


def fold_of(document: Document) -> int:
    return zlib.crc32(document.id.encode()) % FOLDS
