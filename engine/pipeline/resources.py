"""Finding the lexicon, word vectors and part-of-speech tagger that a feature set needs."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from genepipe.entities import species
from genepipe.errors import UsageError
from genepipe.pipeline.components import Featurize, Tag
from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.recipe import NameTable, PublicLexicon, Recipe
from genepipe.pipeline.texts import read_text
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.featurizer import Featurizer, Resource, columns_of
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.label_column import LabelColumn
from genepipe.vocabulary.gene_names import public_sources
from genepipe.vocabulary.names import read_names
from genepipe.vocabulary.tables import read_table_names

POS_MODEL = "genia-pos"
LENDER = "bc2gm"  # its lexicon and vectors owe nothing to any annotated corpus
_LENT = {"lexicon", "listed", "vector", "cluster64", "cluster256", "cluster1024"}


def featurizer_of(recipe: Recipe) -> Featurizer:
    """With the lexicon and word vectors that the recipe asks for."""
    features = FeatureSet.load(recipe.features or recipe.tagger[0].learner.features)
    own: list[Resource] = [_public_lexicon(recipe.lexicon)] if recipe.lexicon else []
    if recipe.vectors:
        from genepipe.tagging.training.vectors import learn_word_table

        text = read_text(recipe.vectors)
        own.append(learn_word_table(text, recipe.tagger[0].seed, recipe.vector_size, recipe.vector_words))
    return featurizer_for(features, own)


def featurizer_for(features: FeatureSet, own: Sequence[Resource] = ()) -> Featurizer:
    """What neither `own` nor the feature file supplies is copied from the shipped models."""
    resources = list(own)
    if features.lexicon_files:
        resources.append(Lexicon.build({name: read_names(path) for name, path in features.lexicon_files.items()}))
    missing = set(Featurizer(features, resources).input_columns)
    if missing & _LENT:
        lent = Pipeline.load(LENDER)[Featurize].featurizer.resources
        resources += [resource for resource in lent if columns_of(resource) & missing]
    if "pos" in missing:
        resources.append(LabelColumn.of("pos", Pipeline.load(POS_MODEL)[Tag].taggers))
    return Featurizer(features, resources)


def _public_lexicon(recipe: PublicLexicon) -> Lexicon:
    public = public_sources(recipe.folder)

    def names(part: str | NameTable) -> Iterable[str]:
        if isinstance(part, NameTable):
            found = filter(re.compile(part.names).fullmatch, read_table_names(part.file, part.columns, part.where))
            return chain.from_iterable(map(species.spellings, found)) if part.binomials else found
        if part not in public:
            raise UsageError(f"the lexicon's folder has no list {part}; choose from {', '.join(public)}")
        return public[part]

    lists = {name: dict.fromkeys(chain.from_iterable(map(names, parts))) for name, parts in recipe.lists.items()}
    return Lexicon.build(lists or public)
