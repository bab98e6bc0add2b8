"""Sullivan and Vantimitta's second pass: a tagger that sees a first tagger's labels, those ahead of it too."""

from collections.abc import Callable

import numpy as np

from genepipe.core import Column
from genepipe.errors import UsageError
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.label_column import LabelColumn
from genepipe.tagging.learners.design import build_design
from genepipe.tagging.learners.interface import Fitted
from genepipe.tagging.training.corpus import Corpus, Mask

COLUMN = "first_pass"
_TEMPLATES = (f"{COLUMN}[-3..3]", f"{COLUMN}[-2..1]/{COLUMN}[-1..2]")
_FOLDS = 3


def with_first_pass(corpus: Corpus, training: Mask, learn: Callable[[Mask], Fitted], most: int | None) -> Corpus:
    """The corpus with a first tagger's labels as features. That tagger keeps the `most` useful features.

    A tagger is nearly always right on its own training data, and the second would learn only to copy it. So each
    training document is labelled by a tagger that has not seen it.
    """
    if corpus.featurizer.input_columns:
        raise UsageError(f"--second-pass cannot read the input's column {corpus.featurizer.input_columns[0]}")
    if training.sum() < _FOLDS:
        raise UsageError(f"--second-pass needs at least {_FOLDS} training documents")
    whole = learn(training)
    names, codes = _labels(corpus, whole)
    folds = np.where(training, np.cumsum(training) % _FOLDS, -1)
    for fold in range(_FOLDS):
        tokens = corpus.of_tokens(folds == fold)
        codes[tokens] = _labels(corpus, learn(training & (folds != fold))).codes[tokens]
    features = FeatureSet.parse(*_TEMPLATES)
    design, index = build_design(features, {COLUMN: Column(names, codes)}, corpus.design.bounds)
    first = LabelColumn.of(COLUMN, corpus.taggers([whole], most=most))
    return corpus.extended(features.templates, design.matrix(), index, first)


def _labels(corpus: Corpus, fitted: Fitted) -> Column:
    return fitted.decoder.best_labels(fitted.scores(corpus.design), corpus.design.bounds)
