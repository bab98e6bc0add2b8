"""The scores that training reports."""

from collections.abc import Iterator, Sequence

from genepipe.core import Document
from genepipe.formats.bc2gm import offsets_of
from genepipe.pipeline.examples import CORPUS
from genepipe.pipeline.recipe import Recipe
from genepipe.scoring import score_bc2gm, score_documents
from genepipe.scoring.entity_types import parse_types


def scores_by_corpus(title: str, documents: Sequence[Document], recipe: Recipe) -> Iterator[str]:
    """A line for each corpus, and one more with BioCreative II's official score if it has accepted alternatives.

    A corpus that says which types it annotates is scored on those, and has a line for each.
    """
    annotated = {corpus.name: corpus.annotates for corpus in recipe.corpus}
    taught = {mention.type for document in documents for mention in document.given if recipe.start_from}
    for name in dict.fromkeys(document.meta.get(CORPUS, "") for document in documents):
        own, types = (
            [document for document in documents if document.meta.get(CORPUS, "") == name],
            annotated.get(name, ()),
        )
        scores = {"exact match": score_documents(own, types=parse_types(types or taught) or None)}
        scores |= {kind: score_documents(own, types={kind: kind}) for kind in types if len(types) > 1}
        if "accepted" in own[0].layers:
            gold = {d.id: offsets_of(d.text, d.given) for d in own}
            scores["official"] = score_bc2gm(
                own, gold, {d.id: offsets_of(d.text, d.layers["accepted"].mentions) for d in own}
            )
        for measure, score in scores.items():
            figures = f"precision {score.precision:.2f}  recall {score.recall:.2f}  F {score.f1:.2f}"
            calibration = f"  calibration error {score.ece:.3f}" if name and score.ece is not None else ""
            yield f"{title}{f' on {name}' if name else ''}, {measure}: {figures}{calibration}"
