"""Rebuild models/genia-pos.model: python models/recipes/genia-pos.py CORPORA OUTPUT [--test]"""

import argparse
from pathlib import Path

from genepipe import formats
from genepipe.core import Column, Document
from genepipe.core.text.tokenizer import tokenize
from genepipe.core.trees.treebank import trees_of
from genepipe.pipeline import Tagger
from genepipe.pipeline.train import Recipe, label_words, train
from genepipe.scoring import score_documents
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners.interface import Options

RECIPE = Recipe(Options(l2=0.15, iterations=50), plain=True, most_features=50_000)
FINE_EVERY = 4  # every fourth sentence is also learnt in fine tokens


def read(path: Path, fine: bool = False) -> list[Document]:
    """A treebank's words and tags. With `fine`, each piece of a word has the word's tag."""
    documents = list(formats.read(path, "ptb"))
    for document in documents:
        document.columns = {"pos": _tags(document)}
    if fine:
        tokenize(documents)
        for document in documents:
            document.words = document.tokens
    label_words(documents, "pos")
    return documents


def _tags(document: Document) -> Column:
    return Column.of(leaf.label for tree in trees_of([document]) for leaf in tree.leaves())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--test", action="store_true", help="score the test part too")
    args = parser.parse_args()
    treebank = args.corpora / "genia"
    documents = read(treebank / "train.ptb") + read(treebank / "train.ptb", fine=True)[::FINE_EVERY]
    train(documents, Featurizer(FeatureSet.load("pos")), RECIPE).save(args.output)
    tagger = Tagger(args.output)
    for part in ("dev", "test") if args.test else ("dev",):
        for fine in (False, True):
            documents = read(treebank / f"{part}.ptb", fine)
            tagger.annotate(documents)
            print(f"{part}, {'fine tokens' if fine else 'words'}: accuracy {score_documents(documents).recall:.2f}")


if __name__ == "__main__":
    main()
