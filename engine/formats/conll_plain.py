"""Third-party CoNLL: the word first, the label last, a blank line after each sentence. CoNLL-U too."""

import re
from array import array
from collections.abc import Iterator
from itertools import chain, compress, pairwise
from sys import intern

from genepipe.core import GIVEN, Column, Document, Layer
from genepipe.core.labels import SPAN_LABEL, spans_from_labels
from genepipe.formats.limits import MAX_LINES, Tally
from genepipe.formats.source import Source

LABEL = "label"  # the column that keeps labels which are not chunks, such as parts of speech
_MARKER = re.compile(r"-DOCSTART-(?:\s.*)?|###MEDLINE:(\S*)\s*|# newdoc(?:\s+id\s*=\s*(.*))?\s*")
_COMMENT = re.compile(r"#\s*[\w.]+(?: \w+)?\s*=.*|# newpar.*")
CONLLU_COLUMNS = ["lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_ROWS_TO_JUDGE_LABELS = 200
_IF_PROSE = "if this is plain text, give --from text or pipe it through tokenize"


class Block:
    """The rows of one document, all of one width. Their cells are in one list, which takes a tenth of the memory."""

    def __init__(self, name: str | None = None) -> None:
        self.name = name  # None if no marker opened it; "" if that gave no id
        self.cells: list[str] = []
        self.lines = array("q")
        self.bounds = [0]  # each sentence's first row, and then the number of rows

    @property
    def width(self) -> int:
        return len(self.cells) // len(self.lines)

    def column(self, at: int) -> list[str]:
        return self.cells[at % self.width :: self.width]

    def document(self, name: str) -> Document:
        words = self.column(0)
        return Document.from_words(name, [words[a:b] for a, b in pairwise(self.bounds)])

    def layer(self, source: Source, document: Document, column: int = -1) -> Layer:
        """The chunks that a column's labels give."""
        labels, words = self.column(column), document.words
        assert words is not None
        for label, number in zip(labels, self.lines, strict=True):
            if not SPAN_LABEL.fullmatch(label):
                raise source.error(f"malformed label {label!r}; write O, or B-, I-, E- or S- and a type", number)
        return Layer(
            [
                document.mention(int(words[first + i, 0]), int(words[first + j - 1, 1]), kind)
                for first, after in pairwise(self.bounds)
                for i, j, kind in spans_from_labels(labels[first:after])
            ]
        )


def blocks(source: Source) -> Iterator[Block]:
    """Until a marker comes, each sentence is a document."""
    width = text = rows = 0  # `rows` are those of the sentence so far
    block, tally = Block(), Tally(source.error)
    for number, line in chain(source.numbered_lines(), [(0, "-DOCSTART-")]):
        line = line.removeprefix("\ufeff")  # `cat` leaves one where each file began
        marker = _MARKER.fullmatch(line.strip())
        if row := [] if marker else _fields(line, width):
            if row[0].startswith("#") and not rows and _is_comment(line, row, width):
                continue
            width = width or len(row)
            if len(row) != width:
                remedy = "mend the row" if "\t" in line else f"mend the row, or {_IF_PROSE}"
                raise source.error(f"{len(row)} columns, where earlier rows have {width}; {remedy}", number)
            if (rows := rows + 1) > MAX_LINES:
                raise source.error(f"a sentence is past the limit of {MAX_LINES:,} words; add blank lines", number)
            text += len(row[1 if width == 10 and row[0].isdigit() else 0]) + 1
            tally.allow(text - 1, number)
            tally.add(len(line), number)
            block.cells += map(intern, row)
            block.lines.append(number)
            continue
        if rows:
            block.bounds.append(len(block.lines))
        if marker or (rows and block.name is None):
            if block.lines:
                yield block
            block, tally, text = Block(marker and (marker[1] or marker[2] or "")), Tally(source.error), 0
        rows = 0


def _fields(line: str, width: int) -> list[str]:
    """Tabs separate if they give the right width, for then a word may hold a space."""
    tabbed = [cell for cell in (cell.strip(" ") for cell in line.split("\t")) if cell]
    if not line.strip():
        return []
    return tabbed if len(tabbed) == width or (not width and len(tabbed) > 1) else re.findall(r"[^ \t]+", line)


def _is_comment(line: str, row: list[str], width: int) -> bool:
    if line.startswith(("# text =", "# sent_id =")):
        return True
    if "\t" in line and (not width or len(row) == width):
        return False
    if _COMMENT.fullmatch(line):
        return True
    return len(row) != width if width else len(row) > 1 and not SPAN_LABEL.fullmatch(row[-1])


def read(source: Source) -> Iterator[Document]:
    tabbed = b"\t" in source.peek()
    remaining = blocks(source)
    head: list[Block] = []
    labels: list[str] = []
    for block in remaining:
        head.append(block)
        labels += block.column(-1) if block.width > 1 else []
        if not labels or _are_chunks(labels) or len(labels) >= _ROWS_TO_JUDGE_LABELS:
            break
    if not head:
        return
    conllu = head[0].width == 10 and all(map(_CONLLU_ID.fullmatch, head[0].column(0)[: head[0].bounds[1]]))
    chunks = _are_chunks(labels)
    if labels and not (chunks or conllu or tabbed or source.options.verbatim):
        # Lines of words can have equal widths, but they stand alone, or do not end in tags.
        alone = all(len(block.lines) == len(block.bounds) - 1 for block in head)
        if alone or 2 * sum(label != label.upper() for label in labels) >= len(labels):
            raise source.error(f"expected CoNLL, with a word a line; {_IF_PROSE}", head[0].lines[0])
    for number, block in enumerate(chain(head, remaining), 1):
        name = block.name or source.numbered_id(number)
        yield _conllu_document(name, block) if conllu else _document(source, name, block, chunks)


def _are_chunks(labels: list[str]) -> bool:
    bare = bool(labels) and set(labels) <= {"B", "I"}
    return bare or any(label == "O" or label[:2] in ("B-", "I-", "S-") for label in labels)


def _document(source: Source, name: str, block: Block, chunks: bool) -> Document:
    document = block.document(name)
    document.columns = {f"column{at + 1}": Column.of(block.column(at)) for at in range(1, block.width - 1)}
    if chunks:
        document.layers[GIVEN] = block.layer(source, document)
    elif block.width > 1:
        document.columns[LABEL] = Column.of(block.column(-1))
    return document


def _conllu_document(name: str, block: Block) -> Document:
    kept, words = [*map(str.isdigit, block.column(0))], block.column(1)  # no ranges or empty nodes
    document = Document.from_words(name, [[*compress(words[a:b], kept[a:b])] for a, b in pairwise(block.bounds)])
    document.columns = {key: Column.of(compress(block.column(at), kept)) for at, key in enumerate(CONLLU_COLUMNS, 2)}
    return document
