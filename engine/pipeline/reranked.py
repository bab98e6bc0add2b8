"""Training several CRFs and a reranker over their candidates, as the shipped models are.

The reranker must see the mistakes that the CRFs make on new text, so it learns from cross-validated candidates.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import FOUND, GIVEN, Document, Layer, Mention
from genepipe.core.text._abbreviations import find_abbreviations
from genepipe.tagging.decoding.lattice import Floats
from genepipe.tagging.decoding.states import TokenSpans
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.learners.interface import Fitted, Options, fit
from genepipe.tagging.merging.candidates import CandidateTable
from genepipe.tagging.model import Policy, TaggerModel
from genepipe.tagging.reranking.evidence import Describer
from genepipe.tagging.reranking.fitting import fit_network
from genepipe.tagging.reranking.reranker import Reranker
from genepipe.tagging.training.corpus import Corpus, Mask

Annotations = Sequence[Iterable[Mention]]  # for each document of the corpus


class Member(NamedTuple):
    mentions: Annotations
    documents: Mask  # those that it learns from
    options: Options
    backward: bool = False


@dataclass(frozen=True)
class Plan:
    corpus: Corpus
    types: list[str]
    members: Sequence[Member]  # the forward ones first
    judged: Mask  # the documents that the reranker learns from
    answers: Sequence[Annotations]  # for each output of the reranker, the mentions that count as right
    rank_weights: Sequence[float]
    policy: Policy
    most_features: int
    folds: int = 5


class Trained(NamedTuple):
    model: TaggerModel
    cross_validated: list[Document]  # the judged documents, tagged by CRFs and a reranker that had not seen them


def train_reranked(plan: Plan, announce: Callable[[str], object] = lambda step: None) -> Trained:
    corpus = plan.corpus
    # Documents with one id fall in one fold, whichever corpus they are from.
    folds = np.array([zlib.crc32(document.id.encode()) % plan.folds for document in corpus.documents])
    folds[~plan.judged] = -1
    tables, finals = [], []
    for number, member in enumerate(plan.members, 1):
        announce(f"tagger {number} of {len(plan.members)}")
        final, spans, posteriors = _cross_validate(plan, member, folds)
        tables.append(CandidateTable.of_tokens(corpus.batch, spans, plan.types, posteriors))
        finals.append(final)

    announce("reranker")
    resources = corpus.featurizer.resources
    lexicon = next(resource for resource in resources if isinstance(resource, Lexicon))
    describer = Describer(lexicon, plan.types)
    context = describer.context(corpus.batch, [find_abbreviations(text) for text in corpus.batch.texts])
    table, evidence = describer.describe(CandidateTable.join(tables), context)
    answers = np.column_stack([_is_among(table, mentions) for mentions in plan.answers])

    def reranker(rows: Mask) -> Reranker:
        settings = {"types": plan.types, "rank_weights": list(plan.rank_weights)}
        return Reranker(settings, fit_network(evidence[rows], answers[rows]), resources, len(plan.members))

    confidences, ranks = np.zeros((2, len(evidence)), np.float32)
    for fold in range(plan.folds):
        held = folds[table.owners()] == fold
        confidences[held], ranks[held] = reranker(~held).judge(evidence[held])
    found = table.mentions(table.choose(confidences, plan.policy.threshold, ranks), confidences)
    tagged = [
        Document(d.id, d.text, layers={GIVEN: Layer(d.given), FOUND: Layer(mentions)}, meta=d.meta)
        for d, mentions, judged in zip(corpus.documents, found, plan.judged, strict=True)
        if judged
    ]
    model = corpus.model(finals, plan.policy, most=plan.most_features)
    return Trained(replace(model, reranker=reranker(np.ones(len(evidence), np.bool_))), tagged)


def _cross_validate(plan: Plan, member: Member, folds: NDArray[np.int64]) -> tuple[Fitted, TokenSpans, Floats]:
    """The member trained on all its documents, and its candidates in each judged document when trained without it."""
    corpus, policy = plan.corpus, plan.policy
    gold = corpus.spans(plan.types, member.mentions)

    def trained(kept: Mask) -> Fitted:
        return fit(corpus.problem(gold, plan.types, kept, backward=member.backward), member.options)

    final = trained(member.documents)
    spans, posteriors = [], []
    for fold in range(plan.folds):
        held = folds == fold
        weights, decoder = trained(member.documents & ~held) if (member.documents & held).any() else final
        lattice = decoder.lattice(corpus.design.scores(weights), corpus.batch.sentence_bounds)
        own, own_posteriors = lattice.span_posteriors(policy.floor)
        wanted = np.repeat(held, np.diff(corpus.batch.document_bounds))[own[:, 0]]
        spans.append(own[wanted])
        posteriors.append(own_posteriors[wanted])
    order = np.argsort(np.concatenate(spans)[:, 0], kind="stable")
    return final, np.concatenate(spans)[order], np.concatenate(posteriors)[order]


def _is_among(table: CandidateTable, annotations: Annotations) -> Mask:
    rows: list[bool] = []
    for candidates, mentions in zip(table.by_text(), annotations, strict=True):
        right = {(mention.start, mention.end, mention.type) for mention in mentions}
        rows += [(*span, kind) in right for span, kind in zip(candidates.spans.tolist(), candidates.types, strict=True)]
    return np.array(rows, np.bool_)
