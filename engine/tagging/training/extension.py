"""Adding features to a corpus that is already featurized."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from genepipe.tagging.features.featurizer import Featurizer, Resource
from genepipe.tagging.features.templates import Template
from genepipe.tagging.learners.columns import with_columns
from genepipe.tagging.learners.design import FeatureIndex
from genepipe.tagging.training.corpus import Corpus


class ExtendedCorpus(Corpus):
    """`matrix` is tokens × new features, and `index` numbers their templates within `templates`, which are new too."""

    def __init__(
        self,
        base: Corpus,
        templates: dict[Template, float],
        matrix: sparse.csr_array,
        index: FeatureIndex,
        resources: Sequence[Resource] = (),
    ) -> None:
        vars(self).update(vars(base), _last_part=None)
        features, old = base.featurizer.features, base.index
        self.featurizer = Featurizer(
            replace(features, templates=features.templates | templates), [*base.featurizer.resources, *resources]
        )
        self.design = with_columns(base.design, matrix)
        self.index = FeatureIndex(
            np.concatenate([old.keys, index.keys]),
            np.concatenate([old.templates, index.templates + np.int32(len(features.templates))]),
            np.concatenate([old.scales, index.scales]),
        )
