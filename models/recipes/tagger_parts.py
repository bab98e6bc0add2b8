"""What the recipes of the shipped taggers share.

Usage: GENEPIPE_DATA=FOLDER python models/recipes/NAME.py [OUTPUT]
"""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from genepipe import formats
from genepipe.core import GIVEN, Document, Layer, Mention
from genepipe.formats import bc2gm
from genepipe.formats.source import open_source
from genepipe.tagging.features import word_vectors
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.features.word_table import WordTable
from genepipe.tagging.model import TaggerModel
from genepipe.vocabulary.names import public_sources

CORPORA = Path(os.environ["GENEPIPE_DATA"]) / "corpora"
THREADS = os.cpu_count() or 1
CREDITS = {
    "lexicon": "NCBI gene_info (July 2021); Saccharomyces Genome Database; FamPlex, Pfam and clulab/bioresources",
    "word vectors": "eLife articles (CC BY or CC0) and PubMed abstracts",
}


def elife() -> Iterator[Document]:
    return formats.read(CORPORA / "unlabelled/elife.txt.xz", "lines")


def unlabelled() -> Iterator[Document]:
    yield from elife()
    for _ in range(2):  # abstracts are few, and closest to what is tagged
        for line in formats.read(CORPORA / "unlabelled/abstracts.tsv.xz", "lines"):
            yield Document(line.id, line.text.partition("\t")[2])


def build_resources() -> tuple[Lexicon, WordTable]:
    return Lexicon.build(public_sources(CORPORA / "lexicons")), word_vectors.learn(unlabelled())


def bc2gm_offsets(name: str) -> dict[str, list[bc2gm.Offsets]]:
    with open_source(CORPORA / "bc2gm/train" / name) as source:
        return bc2gm.read_offsets(source)


def bc2gm_training() -> tuple[list[Document], list[list[Mention]]]:
    """The sentences with their mentions, and each sentence's accepted alternatives."""
    documents = list(formats.read(CORPORA / "bc2gm/train/train.in", "bc2gm"))
    gold, alternatives = bc2gm_offsets("GENE.eval"), bc2gm_offsets("ALTGENE.eval")
    for document in documents:
        document.layers[GIVEN] = Layer(bc2gm.mentions_at(document, gold.get(document.id, [])))
    return documents, [bc2gm.mentions_at(document, alternatives.get(document.id, [])) for document in documents]


def variants(
    documents: list[Document], alternatives: list[list[Mention]], pick: Callable[..., Mention]
) -> list[list[Mention]]:
    """Each mention in its shortest (`min`) or longest (`max`) accepted form that touches no other mention."""

    def forms(mention: Mention, gold: list[Mention], others: list[Mention]) -> list[Mention]:
        return [mention, *(a for a in others if [m for m in gold if m.start < a.end and a.start < m.end] == [mention])]

    return [
        [pick(forms(mention, document.given, others), key=lambda m: m.end - m.start) for mention in document.given]
        for document, others in zip(documents, alternatives, strict=True)
    ]


def save(model: TaggerModel, name: str, annotated: str) -> None:
    provenance = {"annotated": annotated, **CREDITS, "recipe": f"models/recipes/{name}.py"}
    target = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / f"{name}.model"
    replace(model, provenance=provenance).save(target)
