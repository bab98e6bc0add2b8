"""From annotated documents to a model, in which each component is fitted in turn, and to its scores."""

import hashlib
from collections.abc import Iterator, Sequence

from genepipe import __version__
from genepipe.core import GIVEN, Document
from genepipe.formats.bc2gm import offsets_of
from genepipe.pipeline.components import COMPONENTS, Merge, Tag
from genepipe.pipeline.corpus_files import ALTERNATIVES
from genepipe.pipeline.examples import CORPUS, Examples
from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.recipe import Recipe
from genepipe.scoring import Score, score_bc2gm, score_documents
from genepipe.scoring.entity_types import parse_types
from genepipe.tagging.learners.interface import Options


def train(examples: Examples) -> Pipeline:
    recipe, documents = examples.recipe, examples.batch.records[: examples.training.sum()]
    origin = provenance(documents, recipe.tagger[0]) | recipe.credit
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
        **{name: getattr(options, name) for name in Options.__struct_fields__},
    }


def scores_by_corpus(title: str, documents: Sequence[Document], recipe: Recipe) -> Iterator[str]:
    """A line for each corpus, and one more with BioCreative II's official score if it has accepted alternatives.

    A corpus that says which types it annotates is scored on those, and has a line for each.
    """
    annotated = {corpus.name: corpus.annotates for corpus in recipe.corpus}
    taught = {mention.type for document in documents for mention in document.given if recipe.start_from}
    for name in dict.fromkeys(document.meta.get(CORPUS, "") for document in documents):
        own, types = [d for d in documents if d.meta.get(CORPUS, "") == name], annotated.get(name, ())
        scores = {"exact match": score_documents(own, types=parse_types(types or taught) or None)}
        scores |= {kind: score_documents(own, types={kind: kind}) for kind in types if len(types) > 1}
        if ALTERNATIVES in own[0].layers:
            scores["official"] = official_score(own)
        for measure, score in scores.items():
            figures = f"precision {score.precision:.2f}  recall {score.recall:.2f}  F {score.f1:.2f}"
            calibration = f"  calibration error {score.ece:.3f}" if name and score.ece is not None else ""
            yield f"{title}{f' on {name}' if name else ''}, {measure}: {figures}{calibration}"


def official_score(documents: Sequence[Document]) -> Score:
    """BioCreative II's, for tagged documents that were read with their alternatives."""
    gold, others = (
        {d.id: offsets_of(d.text, d.layers[name].mentions) for d in documents} for name in (GIVEN, ALTERNATIVES)
    )
    return score_bc2gm(documents, gold, others)
