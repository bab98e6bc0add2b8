"""`ptb`: Penn Treebank brackets. A tree is read as a document of one sentence, and written on one line."""

from collections.abc import Iterator

from genepipe.core import Document, Parse
from genepipe.core.trees.tree import one_line
from genepipe.core.trees.treebank import EMPTY, is_fallback, read_trees
from genepipe.core.trees.words import sentence_words
from genepipe.errors import DataError
from genepipe.formats.limits import Tally
from genepipe.formats.source import Source
from genepipe.formats.writer import DocumentWriter


def read(source: Source) -> Iterator[Document]:
    tally = Tally(source.error)

    def lines() -> Iterator[tuple[int, str]]:
        for number, line in source.numbered_lines():
            tally.add(len(line), number)
            yield number, line

    for number, (line, tree) in enumerate(read_trees(lines(), source.error), 1):
        tally.size = 0
        leaves = tree.leaves()
        words = [leaf.word for leaf in leaves if leaf.label != EMPTY]
        if not words:
            raise source.error("the tree has only empty elements; remove it", line)
        document = Document.from_words(source.numbered_id(number), [words])
        offsets, end = [], -1
        for leaf in leaves:
            if leaf.label != EMPTY:
                end += 1 + len(leaf.word)
            offsets.append((max(end, 0),) * 2 if leaf.label == EMPTY else (end - len(leaf.word), end))
        document.trees = [Parse(str(tree), offsets, is_fallback(tree))]
        yield document


class Writer(DocumentWriter):
    def format(self, document: Document) -> str:
        if not document.trees and sentence_words(document):
            raise DataError(f"document {document.id} has no trees to write; pass it through parse-cky first")
        return "".join(f"{one_line(parse.tree)}\n" for parse in document.trees)
