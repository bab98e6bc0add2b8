"""Training and scoring one subset of a feature set's templates, on a corpus that is featurized once."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from genepipe.core import Document
from genepipe.errors import DataError
from genepipe.pipeline.examples import exact_matches, types_of
from genepipe.pipeline.recipe import Recipe
from genepipe.pipeline.train import provenance
from genepipe.scoring.counts import Counts, percent
from genepipe.tagging.decoding.states import TokenSpans
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners.interface import fit
from genepipe.tagging.training.corpus import Corpus
from genepipe.tagging.training.feature_pairs import with_pairs

Subset = frozenset[str]  # of templates


class Outcome(NamedTuple):
    """Exact matches of the best path, in percent."""

    accuracy: float  # of each token's type
    precision: float
    recall: float
    f1: float
    by_type: tuple[float, ...]  # F


class Trials:
    def __init__(
        self, documents: Sequence[Document], development: Sequence[Document], featurizer: Featurizer, recipe: Recipe
    ) -> None:
        if not any(document.given for document in development):
            raise DataError("the development part has no annotations; see --dev, --dev-ids and --holdout")
        self.types, self._options = types_of([*documents, *development]), recipe.tagger[0]
        types_of(documents)  # refuses a training part with nothing to learn
        featurizer = with_pairs(featurizer) if self._options.learner.pairs else featurizer
        self.features = featurizer.features
        self.templates = list(map(str, self.features.templates))
        corpus = Corpus([*documents, *development], featurizer, recipe.keep_words or recipe.plain)
        training, spans = np.arange(len(corpus.documents)) < len(documents), corpus.spans(self.types)
        labelling = {"backward": self._options.backward, "scheme": self._options.scheme, "plain": recipe.plain}
        self._training = corpus.problem(spans, self.types, training, **labelling)
        self._development = corpus.problem(spans, self.types, ~training)
        self._template_of = corpus.index.templates
        data = [provenance(part, self._options) for part in (documents, development)]
        settings = repr((data, self.features.settings(), featurizer.stream_names, labelling, recipe.keep_words))
        self.fingerprint = hashlib.sha256(settings.encode()).hexdigest()[:12]  # equal if outcomes can be compared

    def run(self, subset: Subset) -> Outcome:
        kept = np.array([template in subset for template in self.templates])[self._template_of]
        fitted = fit(replace(self._training, design=self._training.design.only_columns(kept)), self._options)
        design, gold = self._development.design.only_columns(kept), self._development.spans
        found = fitted.decoder.best_spans(fitted.scores(design), design.bounds)
        counts = [exact_matches(found[found[:, 2] == n], gold[gold[:, 2] == n]) for n in range(len(self.types))]
        total, tokens = Counts.total(counts), int(design.bounds[-1])
        accuracy = percent(int((_token_types(found, tokens) == _token_types(gold, tokens)).sum()), tokens)
        return Outcome(accuracy, total.precision, total.recall, total.f1, tuple(own.f1 for own in counts))


def _token_types(spans: TokenSpans, tokens: int) -> TokenSpans:
    types = np.full(tokens, -1, np.int32)
    for first, after, kind in spans.tolist():
        types[first:after] = kind
    return types
