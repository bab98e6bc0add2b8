"""The parser that commands, the server and Python programs use."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice

from genepipe.core import Document, Parse
from genepipe.core.by_reference import ByReference, portable
from genepipe.core.model_file import DEFAULT_PARSER, ModelFile
from genepipe.core.texts import one_document
from genepipe.core.trees.tree import Tree
from genepipe.core.trees.treebank import is_fallback, parse_tree
from genepipe.core.trees.words import sentence_words
from genepipe.errors import DataError, ModelError, UsageError
from genepipe.parsing.fallback import PIECE_WORDS, cut_pieces, join_pieces
from genepipe.parsing.mentions import align, parse_collapsed
from genepipe.parsing.sentence import KIND, Model, Sentence

MENTION_MODES = ("constrain", "collapse", "ignore")
BEST_MENTIONS = {"neural": "ignore", "pcfg": "collapse"}  # by F on GENIA's development part
_BATCH_SENTENCES = 1_000


class Parser(ByReference):
    """A loaded parsing model. Threads may share one, and its pickle names its file.

    `mentions` says what to do with a document's mentions: forbid brackets that cross them (`constrain`), parse
    each as one word (`collapse`), or `ignore` them. The default is what works best for the model's method.
    """

    def __init__(self, model: str | os.PathLike[str] = DEFAULT_PARSER, *, mentions: str | None = None) -> None:
        if mentions not in (None, *MENTION_MODES):
            raise UsageError(f"mentions can be {', '.join(MENTION_MODES)}, and not {mentions!r}")
        file = ModelFile.open(model, KIND)
        self._arguments, self._checksum = {"model": portable(model), "mentions": mentions}, file.checksum
        with file.validating():
            self._model = _load(file)
        self.mentions = mentions or BEST_MENTIONS[file.settings["method"]]

    @property
    def checksum(self) -> str:
        return self._checksum

    @property
    def max_words(self) -> int:
        """A longer sentence gets a fallback tree."""
        return self._model.max_words

    def annotate(self, documents: Sequence[Document]) -> None:
        """Give each document a tree for each sentence, in place of any that it had."""
        located = [sentence_words(document) for document in documents]
        sentences = (
            Sentence([document.text[start:end] for start, end in words], chunks)
            for document, own in zip(documents, located, strict=True)
            for words, chunks in zip(
                own, align(own, [] if self.mentions == "ignore" else document.mentions), strict=True
            )
        )
        batches = iter(lambda: list(islice(sentences, _BATCH_SENTENCES)), [])
        trees = (tree for batch in batches for tree in self._parse_batch(batch))
        for document, own in zip(documents, located, strict=True):
            pairs = zip(own, trees, strict=False)
            document.trees = [Parse(str(tree), words, is_fallback(tree)) for words, tree in pairs]

    def parse(self, text: str) -> list[Tree]:
        """A tree for each sentence of a text."""
        document = one_document(text)
        self.annotate([document])
        return [parse_tree(parse.tree) for parse in document.trees]

    def parse_words(self, sentences: Iterable[Sequence[str]]) -> list[Tree]:
        """A tree for each list of words."""
        given = [Sentence(words) for words in sentences]
        for number, (words, _) in enumerate(given, 1):
            if isinstance(words, str) or not words:
                raise DataError(f"sentence {number} is not a list of one or more words; for text, use Parser.parse")
        return self._parse(given)

    def _parse_batch(self, sentences: list[Sentence]) -> list[Tree]:
        return parse_collapsed(sentences, self._parse) if self.mentions == "collapse" else self._parse(sentences)

    def _parse(self, sentences: list[Sentence]) -> list[Tree]:
        limit = self.max_words
        cut = [[s] if len(s.words) <= limit else cut_pieces(s, min(PIECE_WORDS, limit)) for s in sentences]
        trees = iter(self._model.parse([piece for pieces in cut for piece in pieces]))
        return [next(trees) if len(pieces) == 1 else join_pieces(islice(trees, len(pieces))) for pieces in cut]


def _load(file: ModelFile) -> Model:
    method = file.settings["method"]
    if method == "neural":
        from genepipe.parsing.neural.model import SpanModel

        return SpanModel.load(file)
    if method == "pcfg":
        from genepipe.parsing.pcfg.grammar import Grammar

        return Grammar.load(file)
    raise ModelError(f"{file.path}: this genepipe knows no parsing method {method!r}; upgrade genepipe")
