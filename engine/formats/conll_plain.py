"""Third-party CoNLL: the word first, the label last, a blank line after each sentence. CoNLL-U too."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from genepipe.core import GIVEN, Column, Document, Layer
from genepipe.core.labels import SPAN_LABEL, spans_from_labels
from genepipe.formats.source import Source

LABEL = "label"  # the column that keeps labels which are not chunks, such as parts of speech
_MARKER = re.compile(r"-DOCSTART-(?:\s.*)?|###MEDLINE:(\S*)\s*|# newdoc(?:\s+id\s*=\s*(.*))?\s*")
_COMMENT = re.compile(r"#\s*[\w.]+(?: \w+)?\s*=.*|# newpar.*")
_CONLLU = ["lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_ROWS_TO_JUDGE_LABELS = 200
_IF_PROSE = "if this is plain text, give --from text or pipe it through tokenize"


class Sentence(NamedTuple):
    rows: list[list[str]]
    lines: list[int]
    opens: str | None  # the id of the document that starts here; "" if it has none


def sentences(source: Source) -> Iterator[Sentence]:
    """The rows as they stand, all of one width."""
    width = 0
    current = Sentence([], [], None)
    for number, line in source.numbered_lines():
        line = line.removeprefix("\ufeff")  # `cat` leaves one where each file began
        marker = _MARKER.fullmatch(line.strip())
        row = [] if marker else _fields(line, width)
        if row and row[0].startswith("#") and not current.rows and _is_comment(line, row, width):
            continue
        if row:
            width = width or len(row)
            if len(row) != width:
                remedy = "mend the row" if "\t" in line else f"mend the row, or {_IF_PROSE}"
                raise source.error(f"{len(row)} columns, where earlier rows have {width}; {remedy}", number)
            current.rows.append(row)
            current.lines.append(number)
        elif current.rows or marker:
            if current.rows:
                yield current
            current = Sentence([], [], (marker[1] or marker[2] or "") if marker else None)
    if current.rows:
        yield current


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
    remaining = sentences(source)
    head: list[Sentence] = []
    for sentence in remaining:
        head.append(sentence)
        width = len(sentence.rows[0])
        if width == 1 or _has_chunks(head) or sum(len(seen.rows) for seen in head) >= _ROWS_TO_JUDGE_LABELS:
            break
    if not head:
        return
    conllu = len(head[0].rows[0]) == 10 and all(_CONLLU_ID.fullmatch(row[0]) for row in head[0].rows)
    chunks = _has_chunks(head)
    if not (chunks or conllu or tabbed or source.options.verbatim) and _is_prose(head):
        raise source.error(f"expected CoNLL, with a word a line; {_IF_PROSE}", head[0].lines[0])
    for number, group in enumerate(_grouped(chain(head, remaining)), 1):
        name = group[0].opens or source.numbered_id(number)
        yield _conllu_document(name, group) if conllu else _document(source, name, group, chunks)


def _is_prose(head: list[Sentence]) -> bool:
    """Lines of words can have equal widths, but they stand alone, or do not end in tags."""
    ends = [row[-1] for sentence in head for row in sentence.rows if len(row) > 1]
    alone = all(len(sentence.rows) == 1 for sentence in head)
    return bool(ends) and (alone or 2 * sum(end != end.upper() for end in ends) >= len(ends))


def _has_chunks(head: list[Sentence]) -> bool:
    labels = [row[-1] for sentence in head for row in sentence.rows if len(row) > 1]
    return any(label == "O" or label[:2] in ("B-", "I-", "S-") for label in labels) or (
        bool(labels) and set(labels) <= {"B", "I"}
    )


def _grouped(remaining: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """The sentences of each document. Until a marker comes, each sentence is a document."""
    group: list[Sentence] = []
    for sentence in remaining:
        if group and sentence.opens is not None:
            yield group
            group = []
        if group or sentence.opens is not None:
            group.append(sentence)
        else:
            yield [sentence]
    if group:
        yield group


def _document(source: Source, name: str, group: list[Sentence], chunks: bool) -> Document:
    document = Document.from_words(name, [[row[0] for row in sentence.rows] for sentence in group])
    cells = list(zip(*(row for sentence in group for row in sentence.rows), strict=True))
    document.columns = {f"column{n}": Column.of(column) for n, column in enumerate(cells[1:-1], 2)}
    if not chunks:
        if len(cells) > 1:
            document.columns[LABEL] = Column.of(cells[-1])
        return document
    assert document.words is not None
    words, at = document.words.tolist(), 0
    document.layers[GIVEN] = layer = Layer()
    for sentence in group:
        for first, after, kind in spans_from_labels(chunk_labels(source, sentence)):
            layer.mentions.append(document.mention(words[at + first][0], words[at + after - 1][1], kind))
        at += len(sentence.rows)
    return document


def chunk_labels(source: Source, sentence: Sentence, column: int = -1) -> list[str]:
    labels = [row[column] for row in sentence.rows]
    for label, number in zip(labels, sentence.lines, strict=True):
        if not SPAN_LABEL.fullmatch(label):
            raise source.error(f"malformed label {label!r}; write O, or B-, I-, E- or S- and a type", number)
    return labels


def _conllu_document(name: str, group: list[Sentence]) -> Document:
    kept = [[row for row in sentence.rows if row[0].isdigit()] for sentence in group]  # no ranges or empty nodes
    document = Document.from_words(name, [[row[1] for row in rows] for rows in kept])
    document.columns = {key: Column.of(row[n] for rows in kept for row in rows) for n, key in enumerate(_CONLLU, 2)}
    return document
