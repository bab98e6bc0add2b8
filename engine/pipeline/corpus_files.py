"""Reading a recipe's corpora, and putting their annotations into the form that is to be learned."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from genepipe.core import GIVEN, Column, Document, Layer, Mention
from genepipe.core.batch import tokenize
from genepipe.core.batching import batches
from genepipe.core.trees.treebank import trees_of
from genepipe.entities import canonical
from genepipe.errors import DataError
from genepipe.formats import ReadOptions, bc2gm
from genepipe.pipeline.components import Merge
from genepipe.pipeline.corrections import correct, read_corrections
from genepipe.pipeline.examples import CORPUS
from genepipe.pipeline.made_up import glued, swapped
from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.pieces import pick_pieces
from genepipe.pipeline.recipe import CorpusFiles
from genepipe.pipeline.texts import read_text
from genepipe.scoring.entity_types import parse_types
from genepipe.scoring.files import read_with

ALTERNATIVES = "alternatives"  # the layer of BC2GM's ALTGENE.eval
TREE_TAGS = "pos"  # the labels of a treebank's words
_LEAST_CONFIDENCE = 0.05


def read_corpora(corpora: Iterable[CorpusFiles]) -> tuple[list[Document], list[Document]]:
    """The documents to train on, and those held out. An id that one corpus holds out is trained on in none."""
    training: list[Document] = []
    development: list[Document] = []
    for corpus in corpora:
        for document in _read(corpus):
            document.meta[CORPUS] = corpus.name
            held = corpus.development is not None and re.fullmatch(corpus.development, document.id)
            (development if held else training).append(document)
    held_out = {document.id for document in development}
    return [document for document in training if document.id not in held_out], development


def _read(corpus: CorpusFiles) -> list[Document]:
    if corpus.pieces:
        return pick_pieces(read_text([corpus]), corpus.pieces)
    documents = list(islice(read_text([corpus], "lines" if corpus.labelled_by else "conll"), 0, None, corpus.every))
    if corpus.labelled_by:
        _add_model_labels(documents, Pipeline.load(corpus.labelled_by))
    if corpus.gold:
        add_bc2gm_answers(documents, corpus.gold, corpus.alternatives, ReadOptions(corpus.encoding))
    for document in documents:
        if corpus.labels == TREE_TAGS and document.trees:
            document.columns = {TREE_TAGS: Column.of(w.label for tree in trees_of([document]) for w in tree.leaves())}
        if corpus.without:
            document.layers[GIVEN] = Layer([m for m in document.given if m.text not in corpus.without])
    if corpus.fine_tokens:
        tokenize(documents)
        for document in documents:
            document.words = document.tokens
    if corpus.labels:
        label_words(documents, corpus.labels)
    keep_types(documents, corpus.types)
    if corpus.annotates:
        present = {mention.type for document in documents for mention in document.given} - set(corpus.annotates)
        renamed = [f"{own}={name}" for name in present if (own := canonical(name)) in corpus.annotates]
        keep_types(documents, [*corpus.annotates, *renamed])
    if corpus.corrections:
        correct(documents, read_corrections(corpus.corrections))
    if corpus.swaps:
        return swapped(documents, corpus.swaps)
    return glued(documents, corpus.glue) if corpus.glue else documents


def _add_model_labels(documents: Sequence[Document], model: Pipeline) -> None:
    """Of all its types, and with the doubtful ones, since a network learns each as far as its confidence goes."""
    model = model.changed(Merge, least=_LEAST_CONFIDENCE, shown=())
    for batch in batches(documents):
        for document, mentions in zip(batch, model.run(batch).mentions.objects(), strict=True):
            document.layers = {GIVEN: Layer(mentions)}


def label_words(documents: Sequence[Document], column: str) -> None:
    """Make a column of free labels, such as parts of speech, the documents' annotations."""
    for document in documents:
        if column not in document.columns or document.tokens is None:
            raise DataError(f"document {document.id} has no column {column}; it has: {', '.join(document.columns)}")
        pairs = zip(document.tokens.tolist(), document.columns[column].cells(), strict=True)
        document.set_layer(GIVEN, Layer([document.mention(start, end, label) for (start, end), label in pairs]))


def keep_types(documents: Iterable[Document], rules: Iterable[str]) -> None:
    """Rename and drop types as --type does. With no rules, all stay."""
    for document in documents if (types := parse_types(rules)) else []:
        for name, layer in list(document.layers.items()):
            document.layers[name] = Layer([replace(m, type=types[m.type]) for m in layer.mentions if m.type in types])


def add_bc2gm_answers(
    documents: Sequence[Document], gold: Path, alternatives: Path | None, options: ReadOptions | None = None
) -> None:
    """The layer `given`, and with `alternatives` a layer for each other `Form`."""
    offsets, others = (read_with(bc2gm.read_offsets, path, options) if path else {} for path in (gold, alternatives))
    if documents and not any(document.id in offsets for document in documents):
        raise DataError(f"{gold} has no mention for any of the sentences; check --gold")
    for document in documents:
        document.layers[GIVEN] = Layer(bc2gm.mentions_at(document, offsets.get(document.id, [])))
        if alternatives:
            _add_forms(document, bc2gm.mentions_at(document, others.get(document.id, [])))


def _add_forms(document: Document, alternatives: list[Mention]) -> None:
    """A mention's shortest and longest forms are among those that touch no other mention."""
    given = document.given
    touched = [[mention for mention in given if mention.start < a.end and a.start < mention.end] for a in alternatives]
    forms = [
        [mention, *(a for a, own in zip(alternatives, touched, strict=True) if own == [mention])] for mention in given
    ]
    for name, pick in (("shortest", min), ("longest", max)):
        document.layers[name] = Layer([pick(own, key=lambda mention: len(mention.text)) for own in forms])
    document.layers["accepted"], document.layers[ALTERNATIVES] = Layer(given + alternatives), Layer(alternatives)
