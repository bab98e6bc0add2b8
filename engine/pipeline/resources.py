"""Finding the lexicon, word vectors and part-of-speech tagger that a feature set needs."""

from collections.abc import Sequence

from genepipe.pipeline.components import Featurize, Tag
from genepipe.pipeline.model import Pipeline
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.featurizer import Featurizer, Resource, columns_of
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.label_column import LabelColumn
from genepipe.vocabulary.names import read_names

POS_MODEL = "genia-pos"
LENDER = "bc2gm"  # its lexicon and vectors owe nothing to any annotated corpus
_LENT = {"lexicon", "vector", "cluster64", "cluster256", "cluster1024"}


def featurizer_for(features: FeatureSet, own: Sequence[Resource] = ()) -> Featurizer:
    """What neither `own` nor the feature file supplies is copied from the shipped models."""
    resources = list(own)
    if features.lexicon_files:
        resources.append(Lexicon.build({name: read_names(path) for name, path in features.lexicon_files.items()}))
    missing = set(Featurizer(features, resources).input_columns)
    if missing & _LENT:
        resources += [
            lent for lent in Pipeline.load(LENDER)[Featurize].featurizer.resources if columns_of(lent) & missing
        ]
    if "pos" in missing:
        resources.append(LabelColumn.of("pos", Pipeline.load(POS_MODEL)[Tag].taggers))
    return Featurizer(features, resources)
