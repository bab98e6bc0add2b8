"""From annotated documents to a model: each component is fitted in turn."""

import hashlib
from collections.abc import Callable, Sequence

from genepipe import __version__
from genepipe.core import Document
from genepipe.pipeline.components import COMPONENTS, Merge, Tag
from genepipe.pipeline.examples import Examples, Step
from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.recipe import Recipe
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners.interface import Options


def train(
    documents: Sequence[Document],
    featurizer: Featurizer,
    recipe: Recipe | None = None,
    development: Sequence[Document] = (),
    report: Callable[[Step], bool] = lambda step: False,
) -> Pipeline:
    return fitted(Examples(recipe or Recipe(), documents, development, featurizer, report))


def fitted(examples: Examples) -> Pipeline:
    recipe = examples.recipe
    origin = provenance(examples.training_documents, recipe.tagger[0]) | recipe.credit
    model = Pipeline([kind.fit(examples) for kind in COMPONENTS], origin)
    return model.changed(Tag, threshold=model[Merge].threshold)  # the file has one threshold for both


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
        **{name: getattr(options, name) for name in Options.__struct_fields__ if name != "threads"},
    }
