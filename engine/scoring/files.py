"""Reading what only a scorer reads: tables of mentions, two columns of labels, and lists of ids."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

from genepipe import formats
from genepipe.core import FOUND, GIVEN, Document, Layer, Mention
from genepipe.core.labels import SPAN_LABEL
from genepipe.formats import ReadOptions, Source, conll_plain, detection
from genepipe.formats.limits import Tally
from genepipe.formats.source import open_source

Content = TypeVar("Content")
PathName = str | os.PathLike[str]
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
    return {"bc2gm": MENTION_LINES, "conllu": "conll"}.get(found, found)


def read_with(reader: Callable[[Source], Content], path: PathName, options: ReadOptions | None = None) -> Content:
    with open_source(path, options) as source:
        return reader(source)


def read_ids(source: Source) -> set[str]:
    ids, tally = set(), Tally(source.error)
    for number, line in source.numbered_lines():
        tally.add(len(line), number)
        ids.add(line.strip())
    if not (ids := ids - {""}):
        raise source.error("there are no ids in it; write one document id on each line")
    return ids


def read_table(source: Source) -> list[Document]:
    """The TSV that `tag` prints, as documents without their text."""
    header: list[str] = []
    mentions: dict[str, list[Mention]] = {}
    tallies: dict[str, Tally] = defaultdict(lambda: Tally(source.error))
    for number, line in source.numbered_lines():
        if not line.strip():
            continue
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
        tallies[row["id"]].allow(end, number)
        tallies[row["id"]].add(len(line), number)
        mention.ids = tuple(filter(None, row.get("ids", "").split(",")))
        mentions.setdefault(row["id"], []).append(mention)
    return [Document(name, "", layers={FOUND: Layer(found)}) for name, found in mentions.items()]


def _unquoted(cell: str) -> str:
    """`tag` quotes nothing, but a spreadsheet or R that saved the table again may have."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def read_label_pairs(source: Source) -> Iterator[Document]:
    """conlleval's input: the gold label and the predicted label are the last two columns."""
    for number, block in enumerate(conll_plain.blocks(source), 1):
        if block.width < 3 or (number == 1 and not SPAN_LABEL.fullmatch(block.column(-2)[0])):
            cause = "expected the word first, and the gold and the predicted label last"
            raise source.error(f"{cause}; or name the gold file with --gold", block.lines[0])
        document = block.document(block.name or str(number))
        document.layers = {GIVEN: block.layer(source, document, -2), FOUND: block.layer(source, document, -1)}
        yield document
