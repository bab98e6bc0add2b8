"""What `genepipe train` does: from annotated documents to a model."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

import numpy as np

from genepipe import __version__
from genepipe.core import GIVEN, Document, Layer
from genepipe.errors import DataError, UsageError
from genepipe.scoring import Counts
from genepipe.tagging import layers
from genepipe.tagging.decoding.lattice import Floats
from genepipe.tagging.decoding.states import TokenSpans
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners import LEARNERS
from genepipe.tagging.learners.interface import Fitted, Options, Problem, Progress, fit
from genepipe.tagging.merging.candidates import CandidateTable
from genepipe.tagging.model import AVERAGE, Policy, TaggerModel
from genepipe.tagging.training.corpus import Corpus, Mask
from genepipe.tagging.training.feature_pairs import with_pairs
from genepipe.tagging.training.induction import ITERATIONS_BETWEEN_ROUNDS, Induction, induce
from genepipe.tagging.training.second_pass import with_first_pass

MAX_TYPES = 100
MOST_FEATURES = 1_000_000
_THRESHOLDS = (0.4, 0.35, 0.45, 0.3, 0.5)  # the first wins a tie


@dataclass(frozen=True)
class Recipe:
    options: Options = field(default_factory=Options)
    directions: tuple[bool, ...] = (False,)  # a tagger for each; True is backward
    scheme: str | None = None
    plain: bool = False  # every token has a label of its own; see `label_words`
    keep_words: bool = False
    viterbi: bool | None = None  # None leaves it to the learner
    merge: str | None = None
    quantize: bool | None = None
    most_features: int | None = MOST_FEATURES
    induction: Induction | None = None
    second_pass: bool = False


class Step(NamedTuple):
    backward: bool
    passes: int
    loss: float
    development: Callable[[], Counts | None]  # exact matches so far; takes a pass over the development part


def label_words(documents: Sequence[Document], column: str) -> None:
    """Make a column of free labels, such as parts of speech, the documents' annotations."""
    for document in documents:
        if column not in document.columns or document.tokens is None:
            raise DataError(f"document {document.id} has no column {column}; it has: {', '.join(document.columns)}")
        pairs = zip(document.tokens.tolist(), document.columns[column].cells(), strict=True)
        document.set_layer(GIVEN, Layer([document.mention(start, end, label) for (start, end), label in pairs]))


def train(
    documents: Sequence[Document],
    featurizer: Featurizer,
    recipe: Recipe | None = None,
    development: Sequence[Document] = (),
    report: Callable[[Step], bool] = lambda step: False,
) -> TaggerModel:
    """Learn the documents' given annotations. `development` only shows progress and sets the threshold."""
    recipe = recipe or Recipe()
    types = types_of(documents)
    if recipe.induction and not recipe.options.algorithm.startswith("crf-"):
        raise UsageError(f"--induce is for a CRF, and {recipe.options.algorithm} is none")
    learner = LEARNERS[recipe.options.algorithm]
    viterbi = recipe.plain or (learner.viterbi if recipe.viterbi is None else recipe.viterbi)
    policy = Policy(
        keep_words=recipe.keep_words or recipe.plain,
        viterbi=viterbi,
        merge=recipe.merge or ("union" if viterbi else AVERAGE),
        pair_brackets=not recipe.plain,
    )
    corpus = Corpus([*documents, *development], featurizer_of(featurizer, recipe.options), policy.keep_words)
    training = np.arange(len(corpus.documents)) < len(documents)
    spans = corpus.spans(types)

    def problem(own: Corpus, kept: Mask = training, backward: bool = recipe.directions[0]) -> Problem:
        return own.problem(spans, types, kept, backward=backward, scheme=recipe.scheme, plain=recipe.plain)

    if recipe.induction:
        brief = Options(iterations=ITERATIONS_BETWEEN_ROUNDS, threads=recipe.options.threads)
        corpus = induce(corpus, spans, training, lambda own: fit(problem(own), brief), recipe.induction)
    if recipe.second_pass:
        corpus = with_first_pass(
            corpus, training, lambda kept: fit(problem(corpus, kept), recipe.options), recipe.most_features
        )
    judge = Judge(corpus, spans, types, len(documents))
    members: list[Fitted] = []
    stopped = False

    def relay(progress: Progress) -> bool:
        nonlocal stopped
        backward = recipe.directions[len(members)]
        stopped = report(Step(backward, progress.passes, progress.loss, lambda: judge.counts(progress.current())))
        return stopped

    for backward in recipe.directions:
        if not stopped:  # a tagger of one iteration would only spoil the other
            members.append(fit(problem(corpus, backward=backward), recipe.options, relay))
    if development and not viterbi:
        policy = replace(policy, threshold=judge.best_threshold(members, policy))
    quantize = learner.quantize if recipe.quantize is None else recipe.quantize
    model = corpus.model(members, policy, quantize=quantize, most=recipe.most_features if quantize else None)
    return replace(model, provenance=provenance(documents, recipe.options))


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


def provenance(documents: Sequence[Document], options: Options) -> dict[str, object]:
    """Nothing here varies between two runs on the same data, and nothing tells of the machine or the text."""
    digest = hashlib.sha256()
    for document in documents:
        digest.update(repr((document.text, [(m.start, m.end, m.type) for m in document.given])).encode())
    return {
        "genepipe": __version__,
        "documents": len(documents),
        "mentions": sum(len(document.given) for document in documents),
        "data_sha256": digest.hexdigest(),
        **{name: value for name, value in asdict(options).items() if name != "threads"},
    }


class Judge:
    """Exact-match scores on the documents from `first` on."""

    def __init__(self, corpus: Corpus, spans: TokenSpans, types: list[str], first: int) -> None:
        self._corpus, self._types = corpus, types
        self._from = int(corpus.batch.document_bounds[first])
        self._first = first
        self._gold = spans[spans[:, 0] >= self._from]

    def counts(self, fitted: Fitted) -> Counts | None:
        batch = self._corpus.batch
        if self._from == len(batch):
            return None
        scores = self._corpus.design.scores(fitted.weights)[self._from :]
        bounds = batch.sentence_bounds[batch.document_sentences[self._first] :] - np.int32(self._from)
        lattice = fitted.decoder.lattice(scores, bounds)
        found = lattice.chain.states.spans(fitted.decoder.best_path(scores, lattice), bounds)
        found[:, :2] += self._from
        right = len(set(map(tuple, found.tolist())) & set(map(tuple, self._gold.tolist())))
        return Counts(right, len(found) - right, len(self._gold) - right)

    def best_threshold(self, members: Sequence[Fitted], policy: Policy) -> float:
        batch, design = self._corpus.batch, self._corpus.design
        found = layers.candidates([(m.decoder, design.scores(m.weights)) for m in members], batch, policy)
        gold = CandidateTable.of_tokens(batch, self._gold, self._types, np.ones(len(self._gold), np.float32))
        table = CandidateTable.join([gold, found])
        scores: Floats = table.posteriors[:, 1:].mean(axis=1) * (table.spans[:, 0] >= table.origins[self._first])

        def f1(threshold: float) -> float:
            rows = table.choose(scores, threshold)
            return 2 * float(table.posteriors[rows, 0].sum()) / max(len(rows) + len(self._gold), 1)

        return max(_THRESHOLDS, key=f1)
