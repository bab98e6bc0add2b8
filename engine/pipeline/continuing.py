"""Learning from another model: from its labels of plain text, or by going on from its weights."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from genepipe.core import GIVEN, Document, Layer
from genepipe.core.batching import batches
from genepipe.errors import UsageError
from genepipe.pipeline.components import Featurize, Link, Merge, Tag
from genepipe.pipeline.examples import Examples, Step
from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.recipe import Recipe

_LEAST_CONFIDENCE = 0.05


def add_model_labels(documents: Sequence[Document], model: Pipeline) -> None:
    """Of all its types, and with the doubtful ones, since a network learns each as far as its confidence goes."""
    model = model.changed(Merge, least=_LEAST_CONFIDENCE, shown=())
    for batch in batches(documents):
        for document, mentions in zip(batch, model.run(batch).mentions.objects(), strict=True):
            document.layers = {GIVEN: Layer(mentions)}


def continued(
    recipe: Recipe, documents: list[Document], development: list[Document], report: Callable[[Step], bool]
) -> Examples:
    assert recipe.start_from
    base = Pipeline.load(recipe.start_from)
    taggers = base[Tag].taggers
    if [decoder.kind for decoder in taggers.decoders] != ["network"]:
        raise UsageError(f"{recipe.start_from} is not one network, so training cannot start from it; try gene")
    recipe = replace(recipe, link=recipe.link or base[Link].by_default, floor=max(recipe.floor, base[Tag].floor))
    return Examples(recipe, documents, development, base[Featurize].featurizer, report, base)
