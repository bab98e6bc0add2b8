"""Reading what only a scorer reads: tables of mentions, two columns of labels, and lists of ids."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby, tee

from genepipe import formats
from genepipe.core import FOUND, GIVEN, Document, Layer, Mention
from genepipe.core.labels import SPAN_LABEL, spans_from_labels
from genepipe.formats import Source, conll_plain, detection, tsv

MENTION_LINES = "mention-lines"  # BioCreative's `id|first last|text`
EMPTY = "empty"
WITH_LAYERS = {"conll", "msgpack", "text", "lines", "tokens", "ptb"}  # here no layer means that nothing was tagged
_BEGINNINGS = {
    MENTION_LINES: r"[^|\s]+\|\s*\d+\s+\d+\s*(\||$)",
    "tsv": r'(?i:"?id"?\t"?start"?\t"?end)\b',
    "ptb": r"\([A-Z\d]*\s*\([A-Z]",
}
_GUARD = re.compile(r"""^'(?=\s*[-=+@"])""")  # what keeps a cell from being a formula


def format_of(source: Source, named: str | None, default: str) -> str:
    """Predictions mostly come through a pipe, with no name to tell their format, so the first line counts too."""
    if not source.peek() and "brat" not in (named, formats.format_of_name(source.name)):
        return EMPTY
    start = source.peek().decode(source.options.encoding, errors="replace").lstrip()
    told = next((name for name, pattern in _BEGINNINGS.items() if re.match(pattern, start, re.MULTILINE)), None)
    seen = detection.appearance(source)
    found = named or told or (seen if seen in formats.READABLE else formats.format_of(source, default))
    return MENTION_LINES if found == "bc2gm" else found


def is_plain_conll(source: Source, format: str) -> bool:
    return format == "conll" and not detection.stream_format(source)


def read_ids(source: Source) -> list[str]:
    ids = [line.strip() for line in source.lines() if line.strip()]
    if not ids:
        raise source.error("there are no ids in it; write one document id on each line")
    return ids


def read_table(source: Source) -> list[Document]:
    """The TSV that `tag` prints, as documents without their text."""
    header: list[str] = []
    mentions: dict[str, list[Mention]] = {}
    for number, line in source.numbered_lines():
        if not line.strip():
            continue
        if line.encode() == tsv.Writer.cut_mark.strip():
            raise source.error("the run that wrote this failed here; run it again", number)
        cells = list(map(_unquoted, line.split("\t")))
        if not header or cells[:2] == header[:2]:  # the header comes again where files were joined
            header = [cell.strip().lower() for cell in cells]
            if not {"id", "start", "end", "text"} <= set(header):
                raise source.error("expected the header that tag prints: id, start, end and text between tabs", number)
            continue
        if len(cells) != len(header):
            raise source.error(f"{len(cells)} columns, where the header has {len(header)}; is the file cut?", number)
        row = {name: _GUARD.sub("", cell) for name, cell in zip(header, cells, strict=True)}
        if row.get("type") == "deleted" and not row["start"]:
            continue
        try:
            start, end, score = int(row["start"]), int(row["end"]), row.get("score", "").strip()
            mention = Mention(start, end, row["text"], row.get("type") or "gene", float(score) if score else None)
        except ValueError:
            raise source.error("start and end must be whole numbers, and score a number like 0.5", number) from None
        if not 0 <= start < end:
            raise source.error(f"a mention cannot run from {start} to {end}; mend the row", number)
        mention.ids = tuple(filter(None, row.get("ids", "").split(",")))
        mentions.setdefault(row["id"], []).append(mention)
    return [Document(name, "", layers={FOUND: Layer(found)}) for name, found in mentions.items()]


def _unquoted(cell: str) -> str:
    """`tag` quotes nothing, but a spreadsheet or R that saved the table again may have."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def read_label_pairs(source: Source) -> Iterator[Document]:
    """conlleval's input: the gold label and the predicted label are the last two columns."""
    sentences, again = tee(conll_plain.sentences(source))
    markers = accumulate(sentence.opens is not None for sentence in again)
    # Until a marker comes, each sentence is a document.
    groups = groupby(zip(sentences, markers, strict=True), lambda entry: entry[1] or -entry[0].lines[0])
    for number, (_, entries) in enumerate(groups, 1):
        group = [sentence for sentence, _ in entries]
        row = group[0].rows[0]
        if len(row) < 3 or (number == 1 and not SPAN_LABEL.fullmatch(row[-2])):
            cause = "expected the word first, and the gold and the predicted label last"
            raise source.error(f"{cause}; or name the gold file with --gold", group[0].lines[0])
        document = Document.from_words(group[0].opens or str(number), [[row[0] for row in s.rows] for s in group])
        document.layers = {GIVEN: _layer(source, document, group, -2), FOUND: _layer(source, document, group, -1)}
        yield document


def _layer(source: Source, document: Document, group: list[conll_plain.Sentence], column: int) -> Layer:
    assert document.words is not None
    words, at, layer = document.words.tolist(), 0, Layer()
    for sentence in group:
        for first, after, kind in spans_from_labels(conll_plain.chunk_labels(source, sentence, column)):
            layer.mentions.append(document.mention(words[at + first][0], words[at + after - 1][1], kind))
        at += len(sentence.rows)
    return layer
