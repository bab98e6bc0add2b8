"""Learning from another model: from its labels of plain text, or by going on from its weights."""

from collections.abc import Callable, Sequence

from genepipe.core import GIVEN, Document, Layer, Mention
from genepipe.core.batching import batches
from genepipe.errors import UsageError
from genepipe.pipeline.components import Featurize, Merge, Tag
from genepipe.pipeline.examples import Examples, Step
from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.recipe import Recipe

_LEAST_CONFIDENCE = 0.05


def model_labels(documents: Sequence[Document], model: Pipeline) -> list[list[Mention]]:
    """Of all its types, and with the doubtful ones, since a network learns each as far as its confidence goes."""
    model = model.changed(Merge, least=_LEAST_CONFIDENCE, shown=())
    return [own for batch in batches(documents) for own in model.run(batch).mentions.objects()]


def add_model_labels(documents: Sequence[Document], model: Pipeline) -> None:
    for document, mentions in zip(documents, model_labels(documents, model), strict=True):
        document.layers = {GIVEN: Layer(mentions)}


def continued(
    recipe: Recipe, documents: list[Document], development: list[Document], report: Callable[[Step], bool]
) -> Examples:
    assert recipe.start_from
    base = Pipeline.load(recipe.start_from)
    taggers = base[Tag].taggers
    if [decoder.kind for decoder in taggers.decoders] != ["network"]:
        raise UsageError(f"{recipe.start_from} is not one network, so training cannot start from it; try gene")
    # A type that the new corpus lacks would fade. So the model's own labels stand in for it.
    if lacking := set(taggers.types) - {mention.type for document in documents for mention in document.given}:
        for document, own in zip(documents, model_labels(documents, base), strict=True):
            taken = {place for mention in document.given for place in range(mention.start, mention.end)}
            kept = [m for m in own if m.type in lacking and taken.isdisjoint(range(m.start, m.end))]
            document.layers[GIVEN] = Layer([*document.given, *kept])
    return Examples(recipe, documents, development, base[Featurize].featurizer, report, base)
