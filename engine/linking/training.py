"""Learning an index's names in use, and its networks, from annotated documents."""

from __future__ import annotations

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Document, Floats, Mention
from genepipe.core.batch import Batch
from genepipe.core.mentions import MentionTable
from genepipe.core.model_file import Arrays
from genepipe.entities import bare_id, bare_ids, canonical
from genepipe.entities.composites import MAY_BE_LIST
from genepipe.entities.gene import GENE, Sense, sense_of
from genepipe.entities.organisms import HUMAN, MOUSE, RAT, is_vertebrate, species_of
from genepipe.entities.spelling import Spelling
from genepipe.errors import DataError
from genepipe.linking._keys import Speller
from genepipe.linking._lookup import WORD_SALT, Kind, Note, Trait
from genepipe.linking.catalog import Catalog, scaled_counts
from genepipe.linking.entries import Entries, counted, entries_of, summed
from genepipe.linking.index import Index
from genepipe.linking.literature import Counts, letters, matches_of
from genepipe.linking.networks import MEANING, MEMBER, ORGANISM, STAGES, Example, fit_network, linear
from genepipe.linking.resolver import Resolver
from genepipe.vocabulary.terms import Term

FOLDS = 5
_WHOLLY_INDEXED = (HUMAN, MOUSE, RAT)
_OVERRULING, _TWO_DOCUMENTS = 20, 9  # a number of documents, and the detail of an entry
WEIGHT, SPECIES_WEIGHT = "weight", "species_weight"  # in a document's meta
STRANGER_WEIGHT = 0.15  # of a name of another type, which a tagger may take for this one
# On the linear weights, and on the hidden units'.
PENALTIES = {ORGANISM: (2.0, 16.0), MEANING: (2.0, 12.0), MEMBER: (3.0, 24.0)}


class Answer(NamedTuple):
    """What the annotators said of a mention."""

    concepts: frozenset[int]
    groups: frozenset[int]
    taxa: frozenset[int]
    is_foreign: bool = False  # a gene that the index lacks
    is_none: bool = False  # it should get no id
    weight: float = 1.0


@dataclass
class Trainer:
    """`known` holds the entries, and `traits` the traits, that owe nothing to the annotated documents."""

    catalog: Catalog
    groups: list[list[Term]]
    known: Entries
    traits: NDArray[np.uint8]
    organisms: Arrays
    threshold: float
    meanings: Mapping[str, str] = field(default_factory=dict)  # ids that outweigh the annotators'

    def __post_init__(self) -> None:
        self.type, self.spelling = self.catalog.settings["type"], Spelling(**self.catalog.settings["spelling"])
        self._terms = [term for group in self.groups for term in group]
        self._places = {bare_id(term.id): place for place, term in enumerate(self._terms)}
        self._group_of = [number for number, group in enumerate(self.groups) for _ in group]
        self._firsts = np.cumsum([0, *map(len, self.groups)]).tolist()
        self._speller = Speller(self.spelling)
        self._listed = set(self.catalog.entries["key"].tolist() if self.type != GENE else ())
        if unknown := [id for id in self.meanings.values() if bare_id(id) not in self._places]:
            raise DataError(f"no vocabulary has the id {unknown[0]}; mend it in the recipe's meanings")
        self._stems = cache(self._own_stems)
        self._stages = STAGES if self.type == GENE else (MEANING,)

    def blank_index(self, documents: Iterable[Document] = ()) -> Index:
        return self._index(documents, {stage: linear(stage, {}) for stage in self._stages})

    def train(self, documents: Sequence[Document], hinted: Sequence[Document] = ()) -> Index:
        """Each document's features come from an index that has not seen it, as they will for a user's.

        `hinted` documents teach the networks, but no names. A mention of theirs may have only its taxon.
        """
        indexes = [self.blank_index(own for own in documents if fold_of(own) != fold) for fold in range(FOLDS)]
        copies = Counter(document.id for document in documents if self._own(document))
        weights = {}
        for stage in self._stages:
            examples = [
                example._replace(weight=example.weight / max(copies[document.id], 1))
                for fold, resolver in enumerate(map(Resolver, indexes))
                for document in (*documents, *hinted)
                if fold_of(document) == fold
                for example in self._examples(stage, resolver, document)
            ]
            weights[stage] = fit_network(stage, examples, *PENALTIES[stage])
            for index in indexes:
                index.weights[stage] = weights[stage]
        return self._index(documents, weights)

    def _is_own(self, mention: Mention) -> bool:
        return bool((canonical(mention.type) or mention.type) == self.type)

    def _own(self, document: Document) -> list[Mention]:
        return [*filter(self._is_own, document.given)]

    def _answer(self, mention: Mention) -> Answer:
        ids, nothing = bare_ids(mention), frozenset[int]()
        if not self._is_own(mention):
            return Answer(nothing, nothing, nothing, is_none=True, weight=STRANGER_WEIGHT)
        if mention.taxon:
            return Answer(nothing, nothing, frozenset([mention.taxon]))
        concepts = frozenset(self._places[id] for id in ids if id in self._places)
        groups, taxa = (frozenset(map(own, concepts)) for own in (self._group_of.__getitem__, self._taxon))
        if self.type != GENE:
            return Answer(concepts, groups, taxa, is_none=not concepts and not self._is_outdated(mention.text, ids))
        is_family = sense_of(mention.type) is Sense.FAMILY and (
            len(groups) > 1 or not ids or len(ids) > max(len(concepts), 1)
        )
        return Answer(concepts, groups, taxa, len(ids) > len(concepts), is_family or not ids)

    def _is_outdated(self, name: str, ids: set[str]) -> bool:
        """MeSH gives a new descriptor a new id, and some corpora use OMIM's. Neither means that there is none."""
        if not ids or self.catalog.settings["prefix"] != "MESH:":
            return False
        return any(id.startswith("OMIM") for id in ids) or self._speller.keys([name]).item(0) in self._listed

    def _taxon(self, concept: int) -> int:
        return species_of(self._terms[concept].taxon)

    def names_in_use(self, documents: Iterable[Document]) -> tuple[Counts, Counts]:
        """Documents for each name and concept, and for each name and `Note`."""
        linked: dict[tuple[str, int], dict[str, float]] = defaultdict(dict)
        notes: dict[tuple[str, int], dict[str, float]] = defaultdict(dict)
        for document in documents:
            for mention in self._own(document):
                answer, use = self._answer(mention), {document.id: document.meta.get(WEIGHT, 1.0)}
                if sense_of(mention.type) is Sense.FAMILY:
                    notes[mention.text, Note.ANNOTATED_FAMILY] |= use
                if answer.is_none:
                    notes[mention.text, Note.UNLINKED] |= use
                elif len(answer.groups) == 1 and not (self.type == GENE and MAY_BE_LIST.search(mention.text)):
                    linked[mention.text, self._firsts[min(answer.groups)]] |= use
        first, second = (Counter({key: sum(uses.values()) for key, uses in own.items()}) for own in (linked, notes))
        return first, second

    def _index(self, documents: Iterable[Document], weights: Mapping[str, Floats]) -> Index:
        linked, notes = self.names_in_use(documents)
        overruled = set(map(letters, self.meanings))
        linked = Counter({key: count for key, count in linked.items() if letters(key[0]) not in overruled})
        for name, id in self.meanings.items():
            linked[name, self._firsts[self._group_of[self._places[bare_id(id)]]]] = _OVERRULING
        traits = self.traits.copy()
        groups = [self._group_of[concept] for _, concept in linked]
        traits[:, Trait.IN_CORPORA] = scaled_counts(np.bincount(groups, [*linked.values()], len(traits)))
        learned = [counted(self.spelling, linked, Kind.ANNOTATED), counted(self.spelling, notes, Kind.NOTE)]
        entries = np.concatenate([self.known, *learned, self._word_notes(linked)])
        entries = entries if self.type == GENE else self._without_slips(entries)
        return self.catalog.index(entries, traits, weights, self.threshold, self.organisms)

    def _without_slips(self, entries: Entries) -> Entries:
        """One or two documents do not outweigh a vocabulary that lists the name for another concept alone."""
        listed = self.catalog.entries
        is_use = np.isin(entries["kind"], (Kind.ANNOTATED, Kind.MODEL_LABELLED)) & (entries["detail"] <= _TWO_DOCUMENTS)
        agrees = np.isin(entries["key"] + entries["concept"], listed["key"] + listed["concept"])
        return np.extract(~is_use | agrees | ~np.isin(entries["key"], listed["key"]), entries)

    def _word_notes(self, linked: Counts) -> Entries:
        """Whether the words of annotated names are their concepts' own, as `renal` is and `severe` is not."""
        uses = [
            (stem, Note.KEPT_WORD if stem in own else Note.SPARE_WORD)
            for name, concept in linked
            for own in [self._stems(self._group_of[concept])]
            for stem in self._speller.stems(name)
        ]
        return summed(
            entries_of(
                np.array([stem ^ WORD_SALT for stem, _ in uses], np.uint64), [note for _, note in uses], Kind.NOTE
            ),
            np.ones(len(uses)),
        )

    def _own_stems(self, group: int) -> set[int]:
        names = (
            name for term in self.groups[group] for name in (term.symbol, term.name, *term.synonyms, *term.designations)
        )
        return {stem for name in names for stem in self._speller.stems(name)}

    def _examples(self, stage: str, resolver: Resolver, document: Document) -> Iterator[Example]:
        gold, share = self._own(document), document.meta.get(WEIGHT if stage == MEANING else SPECIES_WEIGHT, 1.0)
        if stage == MEANING and self.type == GENE:
            strangers = (m for m in document.given if canonical(m.type) not in (None, GENE))
            gold += [m for m in strangers if matches_of(resolver.index, m.text)]
        if not gold or not share:
            return
        gold.sort(key=lambda mention: mention.start)
        trace: list[Any] = []
        table, rows = MentionTable.of([document.text], [gold]), np.arange(len(gold), dtype=np.int32)
        owners = resolver.parts(Batch([document]), table, rows, trace).owners.tolist()
        answers, repeats = [*map(self._answer, gold)], Counter(mention.text for mention in gold)
        for _, subject, labels, features, _ in (choice for choice in trace if choice[0] == stage):
            name = gold[owners[subject]].text
            if stage == ORGANISM:
                asked, weight = answers, 2 / len(answers)
            elif stage == MEANING:
                asked, weight = (
                    [own for own, m in zip(answers, gold, strict=True) if m.text == name],
                    repeats[name] ** -0.8,
                )
            else:
                asked, weight = [answers[owners[subject]]], repeats[name] ** -0.7
            options = np.frombuffer(features, np.float32).reshape(len(labels), -1)
            for answer, count in Counter(asked).items():
                right = np.array([self._is_right(stage, resolver, answer, name, label) for label in labels])
                if stage == MEANING and not right.any():
                    right[0] = bool(answer.concepts)
                if right.any():
                    yield Example(options, right, share * weight * count * answer.weight)

    def _is_right(self, stage: str, resolver: Resolver, answer: Answer, name: str, label: int) -> bool:
        """Of a gene that the index lacks, only its being foreign is known."""
        if stage == ORGANISM:
            return label in answer.taxa or (answer.is_foreign and label not in _WHOLLY_INDEXED)
        if stage == MEMBER and label < 0:
            return (-1 - label in answer.taxa and not answer.concepts) or (
                answer.is_foreign and -1 - label not in _WHOLLY_INDEXED
            )
        if stage == MEMBER:
            return label in answer.concepts or (not answer.concepts and self._taxon(label) in answer.taxa)
        if label < 0 or answer.is_none:
            return label < 0 and answer.is_none
        if answer.concepts:
            return label in answer.groups
        own = self.groups[label][0].taxon
        return (
            not is_vertebrate(own)
            and species_of(own) in answer.taxa
            and any(m.group == label and m.kinds & 7 for m in matches_of(resolver.index, name))
        )


def fold_of(document: Document) -> int:
    return zlib.crc32(document.id.encode()) % FOLDS
