"""Annotated documents on their way through the components that learn from them."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from genepipe.core import FOUND, Document, Floats, Indices
from genepipe.core.batch import Batch, LayerTable
from genepipe.core.candidates import CandidateTable
from genepipe.errors import DataError, UsageError
from genepipe.pipeline.components import THRESHOLD
from genepipe.pipeline.recipe import Form, Member, Recipe
from genepipe.scoring import Counts
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners import LEARNERS
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Progress, fit
from genepipe.tagging.reranking.evidence import Describer
from genepipe.tagging.reranking.fitting import fit_network
from genepipe.tagging.reranking.reranker import Reranker
from genepipe.tagging.taggers import Taggers, candidates
from genepipe.tagging.training.corpus import Corpus, Mask, annotations
from genepipe.tagging.training.feature_pairs import with_pairs
from genepipe.tagging.training.induction import ITERATIONS_BETWEEN_ROUNDS, induce
from genepipe.tagging.training.second_pass import with_first_pass

CORPUS = "corpus"  # in a document's meta: the name of its corpus
MAX_TYPES = 100
_THRESHOLDS = (THRESHOLD, 0.35, 0.45, 0.3, 0.5)  # the first wins a tie


class Step(NamedTuple):
    backward: bool
    passes: int
    loss: float
    development: Callable[[], Counts | None]  # exact matches so far; takes a pass over the corpus


class Examples:
    """The `development` documents are never learned from. They show progress, and set the threshold.

    A true result from `report` ends the training early, with a model that works.
    """

    corpus: Corpus

    def __init__(
        self,
        recipe: Recipe,
        documents: Sequence[Document],
        development: Sequence[Document],
        featurizer: Featurizer,
        report: Callable[[Step], bool],
    ) -> None:
        self.recipe, self.types, self._featurizer, self._report = recipe, types_of(documents), featurizer, report
        self.training_documents, self.batch = documents, Batch([*documents, *development])
        self._training = np.arange(len(self.batch)) < len(documents)
        self._stopped = False
        self._unseen: list[CandidateTable] = []  # each tagger's, for the documents that it did not learn from
        # The reranker must see the mistakes made on new text. Documents with one id fall in one fold.
        self._folds = np.full(len(self.batch), -1)
        if reranking := recipe.reranker:
            folds = [zlib.crc32(document.id.encode()) % reranking.folds for document in self.batch.records]
            self._folds = np.where(self._among(reranking.corpora), folds, -1)
            if len(set(self._folds.tolist()) - {-1}) < 2:
                raise DataError("a reranker needs more documents, each with an id of its own")

    @property
    def unseen(self) -> list[Document]:
        """After training with a reranker: the documents that were tagged by parts that had not learned from them."""
        judged = (self._folds >= 0) & (FOUND in self.batch.layers)
        return [document for document, kept in zip(self.batch, judged, strict=True) if kept]

    def _among(self, corpora: Sequence[str]) -> Mask:
        """The training documents of some corpora, or of all."""
        names = [document.meta.get(CORPUS) for document in self.batch.records]
        if unknown := set(corpora) - set(names) if corpora else None:
            raise UsageError(f"the recipe has no corpus named {min(unknown)}")
        return np.array([not corpora or name in corpora for name in names], np.bool_) & self._training

    def _problem(self, corpus: Corpus, member: Member, kept: Mask) -> Problem:
        labelling = {"backward": member.backward, "scheme": member.scheme, "plain": self.recipe.plain}
        return corpus.problem(corpus.spans(self.types, member.mentions), self.types, kept, **labelling)

    def featurize(self) -> Corpus:
        """Make the design matrix, with the features that the recipe has induced or taken from a first pass."""
        recipe, training, first = self.recipe, self._training, self.recipe.tagger[0]
        if recipe.induction and not first.algorithm.startswith("crf-"):
            raise UsageError(f"--induce is for a CRF, and {first.algorithm} is none")
        corpus = Corpus(self.batch, featurizer_of(self._featurizer, first))
        if recipe.induction:
            brief, spans = (
                Options(iterations=ITERATIONS_BETWEEN_ROUNDS, threads=first.threads),
                corpus.spans(self.types),
            )
            corpus = induce(
                corpus, spans, training, lambda own: fit(self._problem(own, first, training), brief), recipe.induction
            )
        if recipe.second_pass:
            corpus = with_first_pass(
                corpus, training, lambda kept: fit(self._problem(corpus, first, kept), first), recipe.most_features
            )
        self.corpus = corpus
        return corpus

    def fit_taggers(self) -> Taggers:
        members = []
        for member in sorted(self.recipe.tagger, key=lambda member: member.backward):
            if not self._stopped:  # a tagger of one iteration would only spoil the others
                members.append(self._fit(member, self._among(member.corpora)))
                self._unseen.append(self._unseen_candidates(member, members[-1]))
        usual = all(LEARNERS[member.algorithm].quantize for member in self.recipe.tagger)
        quantize = usual if self.recipe.quantize is None else self.recipe.quantize
        return self.corpus.taggers(members, quantize=quantize, most=self.recipe.most_features if quantize else None)

    def _fit(self, member: Member, kept: Mask) -> Fitted:
        def relay(progress: Progress) -> bool:
            counts = partial(self._development_counts, progress)
            self._stopped = self._report(Step(member.backward, progress.passes, progress.loss, counts))
            return self._stopped

        return fit(self._problem(self.corpus, member, kept), member, relay)

    def _development_counts(self, progress: Progress) -> Counts | None:
        if self._training.all():
            return None
        (weights, decoder), design = progress.current(), self.corpus.design
        spans = decoder.best_spans(design.scores(weights), design.bounds), self.corpus.spans(self.types)
        held = self.corpus.of_tokens(~self._training)
        return exact_matches(*(own[held[own[:, 0]]] for own in spans))

    def _unseen_candidates(self, member: Member, final: Fitted) -> CandidateTable:
        """In the development documents, and by cross-validation in those that the reranker learns from."""
        corpus, own = self.corpus, self._among(member.corpora)
        groups = [~self._training, *(self._folds == fold for fold in range(self._folds.max() + 1))]
        spans, posteriors = [np.empty((0, 3), np.int32)], [np.empty(0, np.float32)]
        for held in filter(np.any, groups):
            weights, decoder = self._fit(member, own & ~held) if (own & held).any() and not self._stopped else final
            table = candidates([(decoder, corpus.design.scores(weights))], corpus.tokens)
            wanted = held[table.owners()]
            spans.append(table.spans[wanted])
            posteriors.append(table.posteriors[wanted, 0])
        order = np.argsort(np.concatenate(spans)[:, 0], kind="stable")
        return CandidateTable.of_tokens(
            corpus.tokens, np.concatenate(spans)[order], self.types, np.concatenate(posteriors)[order]
        )

    def fit_choice(self) -> tuple[Reranker | None, float]:
        """The reranker, if there is to be one, and the threshold."""
        table, reranker = CandidateTable.join(self._unseen), None
        confidences = ranks = table.average()
        if self.recipe.reranker and not self._stopped:
            reranker, table, confidences, ranks = self._fit_reranker(table, self.recipe.reranker.outputs)
        threshold = self.recipe.threshold
        if threshold is None:
            threshold = self._best_threshold(table, confidences, ranks)
        if reranker:
            found = table.mentions(table.choose(confidences, threshold, ranks), confidences)
            self.batch.add_layer(FOUND, LayerTable(lambda: found))
        return reranker, threshold

    def _fit_reranker(
        self, table: CandidateTable, outputs: dict[Form, float]
    ) -> tuple[Reranker, CandidateTable, Floats, Floats]:
        """With it come the candidates, and their confidences and ranks by rerankers that had not seen them."""
        resources, settings = (
            self.corpus.featurizer.resources,
            {"types": self.types, "rank_weights": [*outputs.values()]},
        )
        table, evidence = Describer(resources, self.types).describe(table, self.batch)
        answers = np.column_stack([self._are_right(table, form) for form in outputs])
        folds = self._folds[table.owners()]

        def without(fold: int) -> Reranker:
            rows = (folds >= 0) & (folds != fold)
            if not rows.any():
                raise DataError(
                    "the taggers found too few candidates for a reranker to learn from; give more documents"
                )
            return Reranker(settings, fit_network(evidence[rows], answers[rows]), resources, len(self._unseen))

        reranker = without(-1)
        confidences, ranks = np.zeros((2, len(evidence)), np.float32)
        for fold in set(folds.tolist()):
            held = folds == fold
            confidences[held], ranks[held] = (without(fold) if fold >= 0 else reranker).judge(evidence[held])
        return reranker, table, confidences, ranks

    def _are_right(self, table: CandidateTable, form: str) -> Mask:
        rows: list[bool] = []
        for own, document in zip(table.by_text(), self.batch.records, strict=True):
            right = {(mention.start, mention.end, mention.type) for mention in annotations(document, form)}
            rows += [(*span, kind) in right for span, kind in zip(own.spans.tolist(), own.types, strict=True)]
        return np.array(rows, np.bool_)

    def _best_threshold(self, table: CandidateTable, confidences: Floats, ranks: Floats) -> float:
        if self._training.all() or self.recipe.by_best_path:
            return THRESHOLD
        gold = self.corpus.spans(self.types)
        gold = gold[self.corpus.of_tokens(~self._training)[gold[:, 0]]]
        scores = confidences * ~self._training[table.owners()]
        return max(
            _THRESHOLDS, key=lambda least: exact_matches(table.spans[table.choose(scores, least, ranks)], gold).f1
        )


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


def featurizer_of(featurizer: Featurizer, options: Options) -> Featurizer:
    """With the features that the learner adds to any set."""
    if LEARNERS[options.algorithm].pairs:
        return Featurizer(with_pairs(featurizer.features), featurizer.resources)
    return featurizer
