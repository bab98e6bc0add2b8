"""Annotated documents on their way through the components that learn from them."""

import zlib
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from genepipe.core import FOUND, Document, Floats, Indices
from genepipe.core.batch import Batch
from genepipe.core.candidates import CandidateTable
from genepipe.core.workers import InOrder, in_order
from genepipe.errors import DataError, UsageError
from genepipe.pipeline.components import Featurize, Link, Tag
from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.recipe import CorpusFiles, Member, Recipe
from genepipe.pipeline.resources import featurizer_of
from genepipe.pipeline.texts import overlapping, read_text
from genepipe.scoring import Counts
from genepipe.tagging.decoding.network import NetworkDecoder
from genepipe.tagging.decoding.states import FREE
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners.interface import Annotation, Fitted, Problem, Progress, fit
from genepipe.tagging.taggers import Taggers
from genepipe.tagging.training.corpus import Corpus, Mask
from genepipe.tagging.training.feature_pairs import with_pairs
from genepipe.tagging.training.induction import induce
from genepipe.tagging.training.second_pass import with_first_pass

CORPUS = "corpus"  # in a document's meta: the name of its corpus
MAX_TYPES = 100


class Step(NamedTuple):
    backward: bool
    passes: int
    loss: float
    development: Callable[[], Counts | None]  # exact matches so far; takes a pass over the corpus


class Examples:
    """The `development` documents are never learned from. They show progress, and set the threshold.

    Without a `featurizer`, the recipe says which. A true result from `report` ends the training early, with a model
    that works.
    """

    corpus: Corpus
    taggers: Taggers

    def __init__(
        self,
        documents: Sequence[Document],
        featurizer: Featurizer | None = None,
        recipe: Recipe = Recipe(),  # noqa: B008
        development: Sequence[Document] = (),
        report: Callable[[Step], bool] = lambda step: False,
        jobs: int = 1,
    ) -> None:
        for member in recipe.tagger:
            own = [corpus for corpus in recipe.corpus if not member.corpora or corpus.name in member.corpora]
            if not member.learner.network and (recipe.start_from or any(corpus.needs_network for corpus in own)):
                raise UsageError("only a network takes start_from, annotates, own_conventions, weight and labelled_by")
        self.base = base = Pipeline.load(recipe.start_from) if recipe.start_from else None
        if base:
            recipe, featurizer = _continuing(recipe, base), base[Featurize].featurizer
        self.featurizer = featurizer or featurizer_of(recipe)
        self.recipe = recipe = _as_crfpp(recipe) if self.featurizer.features.from_crfpp else recipe
        self._report, self._jobs, self._start = report, jobs, base[Tag].taggers if base else None
        self._pretrained: Fitted | None = None  # for the tagger that is being trained
        annotated = types_of(documents)
        self.types = list(dict.fromkeys([*(self._start.types if self._start else ()), *annotated]))
        if unknown := {*recipe.shown, *(name for own in recipe.corpus for name in own.annotates)} - set(self.types):
            raise DataError(f"no corpus has a mention of the type {min(unknown)}")
        self.shown = list(recipe.shown)
        if base and base[Tag].shown and not recipe.shown:  # whoever trains a type wants to see it
            self.shown = [name for name in self.types if name in base[Tag].shown or name in annotated]
        self.batch = Batch([*documents, *development])
        self.training = np.arange(len(self.batch)) < len(documents)
        self.annotation = _annotation_of(self.batch.records, recipe, self.types, annotated)
        self.stopped = False
        self.candidates: list[CandidateTable] = []  # each tagger's, in documents that it did not learn from
        # The reranker must see the mistakes made on new text. Documents with one id fall in one fold, in all corpora.
        self.folds, self.judged = np.full(len(self.batch), -1), np.zeros(len(self.batch), np.bool_)
        if reranking := recipe.reranker:
            self.judged = self._among(reranking.corpora)
            names = [document.id for document in self.batch.records]
            folds = {name: zlib.crc32(name.encode()) % reranking.folds for name in compress(names, self.judged)}
            self.folds = np.where(self.training, [folds.get(name, -1) for name in names], -1)
            if len(set(folds.values())) < 2:
                raise DataError("a reranker needs more documents, each with an id of its own")

    @cached_property
    def unseen(self) -> list[Document]:
        """After training with a reranker: the documents that were tagged by parts that had not learned from them."""
        judged = self.judged & (FOUND in self.batch.layers)
        return [document for document, kept in zip(self.batch, judged, strict=True) if kept]

    def _among(self, corpora: Sequence[str]) -> Mask:
        """The training documents of some corpora, or of all."""
        names = [document.meta.get(CORPUS) for document in self.batch.records]
        if unknown := set(corpora) - set(names) if corpora else None:
            raise UsageError(f"the recipe has no corpus named {min(unknown)}")
        return np.array([not corpora or name in corpora for name in names], np.bool_) & self.training

    def _problem(self, corpus: Corpus, member: Member, kept: Mask, afresh: bool = False) -> Problem:
        labelling: dict[str, Any] = {"backward": member.backward, "scheme": member.scheme, "plain": self.recipe.plain}
        labelling["threads"] = self._jobs
        spans, shares = corpus.scored_spans(self.types, member.mentions)
        if not member.learner.network:
            return corpus.problem(spans, self.types, kept, **labelling)
        known, weights, conventions = map(corpus.of_sentences, self.annotation)
        annotation = Annotation(known, weights * corpus.of_sentences(kept), conventions)
        start = corpus.start(self._start) if self._start and not afresh else self._pretrained
        return corpus.problem(spans, self.types, shares=shares, annotation=annotation, start=start, **labelling)

    def featurize(self) -> Corpus:
        """Make the design matrix, with the features that the recipe has induced or taken from a first pass."""
        recipe, training, first = self.recipe, self.training, self.recipe.tagger[0]
        corpus = Corpus(self.batch, with_pairs(self.featurizer) if first.learner.pairs else self.featurizer)
        if recipe.induction:
            corpus = induce(
                corpus, lambda own: self._problem(own, first, training), self.types, training, recipe.induction
            )
        if recipe.second_pass:
            corpus = with_first_pass(
                corpus, training, lambda kept: fit(self._problem(corpus, first, kept), first), recipe.most_features
            )
        self.corpus = corpus
        return corpus

    def fit_taggers(self) -> Taggers:
        recipe, members, starts = self.recipe, [], []
        for member in (ordered := sorted(recipe.tagger, key=lambda member: member.backward)):
            if not self.stopped:  # a tagger of one iteration would only spoil the others
                self._pretrain(member)
                starts.append(self._pretrained)
                members.append(self._fit(member, self._among(member.corpora)))
                self.candidates.append(self._unseen_candidates(member, members[-1]))
        quantize = all(member.learner.quantize for member in ordered) if recipe.quantize is None else recipe.quantize
        most = recipe.most_features if quantize else None
        self.taggers = self.corpus.taggers(members, quantize=quantize, most=most, base=self._start)
        if recipe.refit and not self.stopped:
            kept = self.taggers.weights.index.find(self.corpus.index.keys) >= 0
            self.corpus, members = self.corpus.only(kept), []
            for member, start in zip(ordered, starts, strict=True):
                self._pretrained = start and start._replace(weights=start.weights[kept])
                members += [] if self.stopped else [self._fit(member, self._among(member.corpora))]
            if not self.stopped:
                self.taggers = self.corpus.taggers(members, quantize=quantize, base=self._start)
        return self.taggers

    def _pretrain(self, member: Member) -> None:
        self._pretrained = None
        if first := member.pretraining:
            kept = self._among(first.corpora)
            kept[kept] = ~overlapping(compress(self.batch.records, kept), read_text(first.apart_from))
            self._pretrained = self._fit(replace(member, iterations=first.iterations), kept)

    def _fit(self, member: Member, kept: Mask, afresh: bool = False) -> Fitted:
        def relay(progress: Progress) -> bool:
            counts = partial(self._development_counts, progress)
            self.stopped = self._report(Step(member.backward, progress.passes, progress.loss, counts))
            return self.stopped

        return fit(self._problem(self.corpus, member, kept, afresh), member, relay)

    def _development_counts(self, progress: Progress) -> Counts | None:
        if self.training.all():
            return None
        current, design = progress.current(), self.corpus.design
        spans = current.decoder.best_spans(current.scores(design), design.bounds), self.corpus.spans(self.types)
        return exact_matches(*(own[self.counted(own, ~self.training)] for own in spans))

    def counted(self, spans: Indices, documents: Mask) -> Mask:
        """Which spans lie in `documents`, and in one that annotates their type."""
        owners = self.corpus.tokens.document_bounds.searchsorted(spans[:, 0], side="right") - 1
        return documents[owners] & self.annotation.known[owners, spans[:, 2]]

    def _unseen_candidates(self, member: Member, final: Fitted) -> CandidateTable:
        """In the development documents, and by cross-validation in those that the reranker learns from."""
        corpus, own = self.corpus, self._among(member.corpora)

        def tag(held: Mask) -> tuple[Indices, Floats]:
            afresh = bool(self.recipe.reranker and self.folds[held][0] < self.recipe.reranker.fresh_folds)
            fitted = self._fit(member, own & ~held, afresh) if (own & held).any() and not self.stopped else final
            wanted = corpus.of_sentences(held & (self.judged | ~self.training))
            design = corpus.design.sentences(wanted)
            spans, posteriors = fitted.decoder.likely_spans(fitted.scores(design), design.bounds, self.recipe.floor)
            places = np.repeat(wanted, np.diff(corpus.design.bounds)).nonzero()[0]
            return spans + np.outer(places[spans[:, 0]] - spans[:, 0], (1, 1, 0)).astype(np.int32), posteriors

        groups = [~self.training, *(self.folds == fold for fold in range(self.folds.max() + 1))]
        parts = [(np.empty((0, 3), np.int32), np.empty(0, np.float32))]
        jobs = self._jobs if member.learner.network and self.recipe.reranker else 1  # others use threads
        queue: InOrder[Mask, tuple[Indices, Floats]]
        with in_order(tag, parts.append, jobs) as queue:
            for held in filter(np.any, groups):
                queue.submit(held)
            queue.drain()
        spans, posteriors = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(spans[:, 0], kind="stable")
        return CandidateTable.of_tokens(corpus.tokens, spans[order], self.types, posteriors[order])


def _continuing(recipe: Recipe, base: Pipeline) -> Recipe:
    if [type(decoder) for decoder in base[Tag].taggers.decoders] != [NetworkDecoder]:
        raise UsageError(f"{recipe.start_from} is not one network, so training cannot start from it; try gene")
    return replace(recipe, link=recipe.link or base[Link].by_default, floor=max(recipe.floor, base[Tag].floor))


def _as_crfpp(recipe: Recipe) -> Recipe:
    """A CRF++ template brings that program's ways, unless the recipe says otherwise."""
    members = [replace(own, scheme=own.scheme or FREE) if own.learner.moves else own for own in recipe.tagger]
    viterbi = not recipe.reranker if recipe.viterbi is None else recipe.viterbi
    return replace(recipe, tagger=members, keep_words=True, viterbi=viterbi)


def _annotation_of(documents: Sequence[Document], recipe: Recipe, types: list[str], annotated: list[str]) -> Annotation:
    """For each document."""
    corpora = [CorpusFiles([]), *recipe.corpus]
    numbers = {corpus.name: number for number, corpus in enumerate(corpora)}
    rows = [numbers.get(document.meta.get(CORPUS, ""), 0) for document in documents]
    known = np.array([[name in (corpus.annotates or annotated) for name in types] for corpus in corpora])
    own = np.array([corpus.own_conventions for corpus in corpora])
    weights = np.array([corpus.weight for corpus in corpora])
    return Annotation(known[rows], weights[rows], (own * own.cumsum(dtype=np.int32))[rows])


def exact_matches(found: Indices, gold: Indices) -> Counts:
    right = len(set(map(tuple, found.tolist())) & set(map(tuple, gold.tolist())))
    return Counts(right, len(found) - right, len(gold) - right)


def types_of(documents: Sequence[Document]) -> list[str]:
    types = sorted({mention.type for document in documents for mention in document.given})
    if not types:
        raise DataError("the training data has no annotations; check its label column, --gold and --type")
    if len(types) > MAX_TYPES:
        raise DataError(f"{len(types)} types of label is past the limit of {MAX_TYPES}; is the label column right?")
    return types
