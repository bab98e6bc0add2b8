"""Rebuild `gene`, and print its cross-validated scores. Build `bc2gm` first."""

from dataclasses import replace

import numpy as np
from full_text_negatives import negatives
from tagger_parts import CORPORA, THREADS, bc2gm_training, elife, save, variants

from genepipe import formats
from genepipe.core import GIVEN, Document, Layer
from genepipe.pipeline.reranked import Member, Plan, train_reranked
from genepipe.pipeline.resources import featurizer_for
from genepipe.scoring import score_documents
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.learners.interface import Options
from genepipe.tagging.model import Policy
from genepipe.tagging.training.corpus import Corpus

ANNOTATED = ("nlm-gene", "biored", "gnormplus")
CREDIT = (
    "NLM-Gene, BioRED and GNormPlus, training parts (NCBI); BioCreative II Gene Mention, training part (NLM); "
    "model-labelled pieces of eLife articles that hold no gene"
)


def abstracts(name: str) -> list[Document]:
    documents = list(formats.read(CORPORA / f"abstracts/{name}.pubtator"))
    for document in documents:
        genes = [m for m in document.given if m.type in ("Gene", "FamilyName")]
        document.layers[GIVEN] = Layer([replace(mention, type="gene") for mention in genes])
        document.meta = {"corpus": name}
    return documents


def main() -> None:
    own = [document for name in ANNOTATED for document in abstracts(name)]
    pieces = negatives(elife())
    sentences, alternatives = bc2gm_training()
    documents = [*own, *pieces, *sentences]
    # GNormPlus calls the Golgi a gene family, the one slip that is frequent enough to be learned.
    mentions = [[mention for mention in document.given if mention.text != "Golgi"] for document in [*own, *pieces]]
    mentions += variants(sentences, alternatives, min)  # the closest to NCBI's boundaries
    place = np.arange(len(documents))
    options = Options(l2=1.5, iterations=60, threads=THREADS)
    plan = Plan(
        Corpus(documents, featurizer_for(FeatureSet.load("standard"))),
        ["gene"],
        [
            Member(mentions, place < len(documents), options),
            Member(mentions, place < len(own) + len(pieces), options, backward=True),
        ],
        judged=place < len(own),
        answers=[mentions],
        rank_weights=[1],
        policy=Policy(threshold=0.44, link=True),
        most_features=280_000,
    )
    model, tagged = train_reranked(plan, print)
    save(model, "gene", CREDIT)
    for name in ANNOTATED:
        score = score_documents([document for document in tagged if document.meta["corpus"] == name])
        figures = f"P {score.precision:.2f}, R {score.recall:.2f}, F {score.f1:.2f}, calibration error {score.ece:.3f}"
        print(f"cross-validated on {name}: {figures}")


if __name__ == "__main__":
    main()
