"""`csv` and `tsv` as input: a row is one document. The header tells the delimiter and the columns."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from genepipe.core import MAX_DOCUMENT_CHARS, Document
from genepipe.formats.limits import MAX_LINE_CHARS, MAX_LINES
from genepipe.formats.sections import assemble
from genepipe.formats.source import ReadOptions, Source

HEADER_LINES = 30  # how far down the header may stand
_DELIMITERS = "\t,;"
_IDS = ("pmid", "pubmedid", "id", "docid", "documentid", "articleid", "pmcid", "doi")
_TEXTS = {
    "title": ("title", "articletitle", "documenttitle", "ti"),
    "abstract": ("abstract", "abstracttext", "abstractnote", "abstracts", "ab"),
    "text": ("text", "fulltext", "sentence", "body"),
}
_PMID_AND_TEXT = re.compile(r"\d+\t[^\t]*\s[^\t]+")


class Layout(NamedTuple):
    delimiter: str
    start: int  # the number of lines before the data
    header: list[str]
    id: int | None
    texts: list[int]


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def find_header(lines: Sequence[str], options: ReadOptions) -> Layout | None:
    """The line that names the most of the wanted columns. One cell alone may be a title, so it comes last."""
    found = []
    widths: set[tuple[str, int]] = set()  # of the rows above
    below_ids = False
    for number, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            try:
                header = next(
                    csv.reader([line[:20_000].rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), []
                )
            except csv.Error:
                continue
            keys = [_key(cell) for cell in header]
            wanted = [(_key(name),) for name in options.text_columns] or _TEXTS.values()
            texts = [at for names in wanted if (at := _position(keys, names)) is not None]
            name = _position(keys, [_key(options.id_column)] if options.id_column else _IDS)
            if texts and len(texts) >= len(options.text_columns) and (name is not None or not options.id_column):
                rank = (len(texts) + (name is not None), len(header) > 1, -number, len(header))
                # A cell may say `title` too. Its row starts with a number, or names no more and follows another row.
                is_data = keys[0].isdecimal() or (rank[0] == 1 and (below_ids or (delimiter, len(keys)) in widths))
                if options.text_columns or not is_data:
                    found.append((rank, Layout(delimiter, number + 1, header, name, texts)))
            if sum(map(bool, keys)) > 1:
                widths.add((delimiter, len(keys)))
                below_ids |= name is not None
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _position(keys: list[str], names: Sequence[str]) -> int | None:
    return next((keys.index(name) for name in names if name in keys), None)


def _without_header(lines: Sequence[str], options: ReadOptions) -> Layout | None:
    """Columns by number, or the common `PMID<tab>text`."""
    first = next(line for line in lines if line.strip())
    named = [*options.text_columns, *filter(None, [options.id_column])]
    if not named:
        return Layout("\t", 0, ["id", "text"], 0, [1]) if _PMID_AND_TEXT.fullmatch(first.strip()) else None
    if not options.text_columns or not all(name.isdecimal() and int(name) > 0 for name in named):
        return None
    for delimiter in _DELIMITERS:
        width = len(next(csv.reader([first], delimiter=delimiter)))
        if width >= max(map(int, named)):
            name = int(options.id_column) - 1 if options.id_column else None
            texts = [int(column) - 1 for column in options.text_columns]
            return Layout(delimiter, 0, [f"column{n + 1}" for n in range(width)], name, texts)
    return None


def _layout(source: Source, head: list[str]) -> Layout:
    layout = _without_header(head, source.options) or find_header(head, source.options)
    if layout is None:
        named = [*filter(None, [source.options.id_column]), *source.options.text_columns]
        wanted = " and ".join(map(repr, named)) or "a title, abstract or text column"
        first = next(line for line in head if line.strip()).strip()[:100]
        remedy = "give --id-column and --text-column, or check --from"
        raise source.error(f"no header names {wanted} (the table starts {first!r}); {remedy}")
    keys = [_key(cell) for cell in layout.header]
    if keys[:4] == ["id", "start", "end", "text"]:
        raise source.error("a table of mentions, without their documents; write jsonl to read it again with --from")
    for at in (layout.id, *layout.texts):
        if at is not None and keys.count(keys[at]) > 1:
            raise source.error(f"two columns are named {layout.header[at]!r}; rename one", layout.start)
    return layout


def read(source: Source) -> Iterator[Document]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARS))
    lines = source.lines()
    head = list(islice(lines, HEADER_LINES))
    if not any(map(str.strip, head)) and not any(map(str.strip, lines)):
        return
    layout = _layout(source, head if any(map(str.strip, head)) else ["blank lines"])
    names = [" ".join(cell.casefold().split()) or f"column{n}" for n, cell in enumerate(layout.header, 1)]
    names = [name if names.index(name) == n else f"{name} {n + 1}" for n, name in enumerate(names)]
    usual = {name: part for part, spellings in _TEXTS.items() for name in spellings}
    used = [at for at in (layout.id, *layout.texts) if at is not None]
    count, is_pmid = 0, layout.id is not None and _key(names[layout.id]) in _IDS[:2]
    for number, row in _rows(source, chain(head[layout.start :], lines), layout):
        cells = [cell.strip().replace("\r\n", "\n") for cell in row]
        if not any(cells) or (layout.start and [cell.lstrip("\ufeff") for cell in row] == layout.header):
            continue  # a blank row, or the header of the next of several joined exports
        if len(cells) <= max(used) or any(cells[len(names) :]):
            cause = f"{len(cells)} cells, where the header has {len(names)}"
            raise source.error(f"{cause}; quote any cell that holds {layout.delimiter!r} or a line break", number)
        count += 1
        name = source.numbered_id(count) if layout.id is None else cells[layout.id] or f"row{count}"
        name = name.removesuffix(".0") if is_pmid else name  # pandas writes a column with gaps as decimals
        meta = {names[at]: cell for at, cell in enumerate(cells) if cell and at not in used}
        if is_pmid and name.isdecimal():
            meta["pmid"] = name
        yield assemble(name, [(usual.get(_key(names[at]), names[at]), cells[at], {}) for at in layout.texts], meta)


def _rows(source: Source, lines: Iterator[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. With tabs, quotes are a spreadsheet's only if they fit; scripts write none."""
    ahead: deque[str] = deque()
    taken: list[str] = []

    def take() -> Iterator[str]:
        size = 0
        while line := ahead.popleft() if ahead else next(lines, ""):
            taken.append(line)
            if (size := size + len(line)) > MAX_LINE_CHARS or len(taken) > MAX_LINES:
                raise csv.Error(f"its row is past the limit of {MAX_LINE_CHARS:,} characters or {MAX_LINES:,} lines")
            yield line

    number, tabs = layout.start + 1, layout.delimiter == "\t"
    while True:
        try:
            row = next(csv.reader(take(), delimiter=layout.delimiter, strict=True, skipinitialspace=not tabs), None)
            if row is None:
                return
            literal = tabs and len(taken) > 1 and all(line.count("\t") == len(layout.header) - 1 for line in taken)
        except csv.Error as error:
            if not tabs or taken[0].count("\t") != len(layout.header) - 1:
                raise source.error(f"a quoted cell is cut or malformed ({error}); mend its quotes", number) from None
            row, literal = [], True
        if literal:
            ahead.extendleft(reversed(taken[1:]))
            del taken[1:]
            row = taken[0].split("\t")
        yield number, row
        number += len(taken)
        taken.clear()
