"""From a treebank to a model file, by either method."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from itertools import chain

from genepipe import __version__
from genepipe.core import Column, Document, Floats
from genepipe.core.model_file import write_model
from genepipe.core.trees.spelling import folded, plain
from genepipe.core.trees.tree import Tree
from genepipe.core.trees.words import sentence_words
from genepipe.errors import DataError
from genepipe.nn.word_vectors import Plan, word_vectors
from genepipe.parsing.neural.model import MAX_WORDS, SpanModel
from genepipe.parsing.neural.training import Schedule, Trainer
from genepipe.parsing.pcfg.grammar import Grammar
from genepipe.parsing.pcfg.training import estimate_grammar
from genepipe.parsing.sentence import KIND
from genepipe.parsing.transforms import Transform

_VECTORS = Plan(dimensions=64, neighbours=4_000, evenness=0.5, emphasis=0.25, iterations=5, most_words=36_000)


def train_parser(
    path: str | os.PathLike[str],
    trees: Sequence[Tree],
    method: Transform | Schedule,
    unlabelled: Iterable[Document] = (),
    credit: str = "",
    advance: Callable[[int], object] = lambda epochs: None,
) -> Grammar | SpanModel:
    """`trees` are simplified, as `trees_of` gives them, and `credit` says whose they are.

    A `Schedule` trains the neural model. Its word vectors come from the treebank's words and the `unlabelled` text,
    and `advance` hears of each epoch.
    """
    if not any(child.children for tree in trees for child in tree.children):
        raise DataError("the input has no tree with a phrase to learn from; give a treebank in Penn Treebank brackets")
    if isinstance(method, Transform):
        model: Grammar | SpanModel = estimate_grammar(trees, method)
    else:
        for number, tree in enumerate(trees, 1):
            if (length := len(tree.leaves())) > MAX_WORDS:
                raise DataError(
                    f"tree {number} has {length:,} words, past the limit of {MAX_WORDS}; split or remove it"
                )
        text = ([own.text[start:end] for start, end in words] for own in unlabelled for words in sentence_words(own))
        model = Trainer(trees, vectors_of(chain(map(Tree.words, trees), text)), method).train(advance)
    settings, arrays = model.stored()
    provenance = {
        "genepipe": __version__,
        "options": asdict(method),
        "trees": len(trees),
        "trees_sha256": hashlib.sha256("".join(f"{tree}\n" for tree in trees).encode()).hexdigest(),
        "credit": credit,
    }
    write_model(path, KIND, settings, provenance, arrays)
    return model


def vectors_of(sentences: Iterable[Sequence[str]]) -> tuple[Sequence[str], Floats]:
    """The commonest folded words, and a vector for each. The empty word stands for a sentence's edge."""
    spellings = Column.of(sys.intern(word) for sentence in sentences for word in (*sentence, ""))
    keys = Column.of(word and folded(plain(word)) for word in spellings.values)
    words, vectors = word_vectors(Column(keys.values, keys.codes[spellings.codes]), _VECTORS)
    return words, vectors * (_VECTORS.dimensions**0.5 / 2)
