"""Exact F for a type that `gene` lacks, learned from a few abstracts: starting from `gene`, and from nothing.

    GENEPIPE_DATA=DIR python benchmarks/new_type.py

It learns from the first abstracts of JNLPBA's training part, and is scored on the last 200.
"""

import os
from pathlib import Path

from genepipe import Tagger, formats
from genepipe.pipeline.corpus_files import keep_types
from genepipe.pipeline.examples import Examples
from genepipe.pipeline.recipe import Member, Recipe
from genepipe.pipeline.train import train
from genepipe.scoring import score_documents

RECIPES = {
    "from gene": Recipe([Member("network")], start_from="gene"),
    "network": Recipe([Member("network")]),
    "crf-lbfgs": Recipe(),
}


def f1(recipe: Recipe, kind: str, abstracts: int) -> float:
    documents = list(formats.read(Path(os.environ["GENEPIPE_DATA"], "corpora/jnlpba/train.iob2")))
    keep_types(documents, [kind])
    model = train(Examples(documents[:abstracts], None, recipe))
    return score_documents(Tagger(model, link=False, types=kind).pipe(documents[-200:])).f1


def main() -> None:
    print("type", "abstracts", *RECIPES, sep="\t")
    for kind in ("cell_type", "DNA"):
        for abstracts in (30, 100):
            print(kind, abstracts, *(f"{f1(recipe, kind, abstracts):.1f}" for recipe in RECIPES.values()), sep="\t")


if __name__ == "__main__":
    main()
