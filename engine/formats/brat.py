"""`brat`: a .txt and an .ann file for each document, in a folder.

What brat has no place for (an id that is no file name, sections, meta) goes into a third file, NAME.genepipe.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import BinaryIO

from genepipe.core import Document, Mention
from genepipe.core.atomic import partial_name
from genepipe.errors import DataError, UsageError
from genepipe.formats import annotations, jsonl
from genepipe.formats.annotations import ANNOTATOR
from genepipe.formats.limits import Tally
from genepipe.formats.source import Source, display_name, open_source
from genepipe.formats.writer import BaseWriter, DocumentWriter, flat, writing

VERSION = 1  # of the third file
_ENTITY = re.compile(r"(T\S*)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*) *\t(.*)")
_OTHER = re.compile(r"[REAMN#*]\S*\t\S+.*")
_REFERENCE = re.compile(r"N\S*\t\S+ (T\S*) (\S+)(?:\t(.*))?")
_SIGNATURE = re.compile(
    rf"#\S*\tAnnotatorNotes (T\S*)\t{ANNOTATOR}(?: (\d[\d.e-]*|found nothing in this document))?\s*"
)
_LINE = re.compile("[^\0\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]+")
_NO_DATABASE = "id:"  # brat wants DATABASE:ID


def read(source: Source) -> Iterator[Document]:
    path = source.path
    if path is None or path.suffix not in (".ann", ".txt"):
        raise source.error("--from brat reads a folder, or a NAME.ann that lies beside its NAME.txt")
    with open_source(path.with_suffix(".txt"), source.options) as texts:
        text = texts.text()
    if not source.options.annotations or not path.with_suffix(".ann").exists():
        yield _described(path, text)
        return
    with open_source(path.with_suffix(".ann"), source.options) as listing:
        lines, tally = [], Tally(listing.error)
        tally.allow(len(text))
        for number, line in listing.numbered_lines():
            tally.add(len(line), number)
            lines += [(number, line)] if line.strip() else []
    # A checkout on Windows turns line ends into CRLF, and leaves the offsets as they were.
    text = max(text, text.replace("\r\n", "\n"), key=lambda text: _quoted(text, lines)) if "\r\n" in text else text
    document = _described(path, text)
    _annotate(listing, document, lines)
    yield document


def _spans(offsets: str) -> list[tuple[int, int]]:
    return [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]


def _quoted(text: str, lines: list[tuple[int, str]]) -> int:
    entities = filter(None, (_ENTITY.fullmatch(line) for _, line in lines))
    return sum(" ".join(text[start:end] for start, end in _spans(entity[3])) == entity[4] for entity in entities)


def _described(path: Path, text: str) -> Document:
    side = path.with_suffix(".genepipe")
    if not side.exists():
        return Document(display_name(path.stem), text)
    try:
        record = json.loads(side.read_bytes())
        if record.pop("version") != VERSION:
            raise DataError("a newer genepipe wrote it")
        return jsonl.from_record({**record, "text": text})
    except (DataError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DataError(f"{side}: cannot be used with its .txt file ({error}); remove it to read the rest") from None


def _annotate(source: Source, document: Document, lines: list[tuple[int, str]]) -> None:
    mentions: dict[str, Mention] = {}
    others = []
    for number, line in lines:
        if entity := _ENTITY.fullmatch(line):
            if entity[1] in mentions:
                raise source.error(f"the id {entity[1]} is used twice; renumber one", number)
            try:
                mentions[entity[1]] = _mention(document, entity)
            except ValueError as error:
                raise source.error(str(error), number) from None
        elif _OTHER.fullmatch(line):
            others.append(line)
        else:
            raise source.error("expected brat's ID<tab>TYPE START END<tab>TEXT; mend the line, or check --from", number)
    notes = [note for line in others if (note := _SIGNATURE.fullmatch(line)) and note[1] in mentions]
    found = {note[1]: note[2] for note in notes if not (note[2] or "").startswith("found")}
    kept = []
    for line in others:
        reference = _REFERENCE.fullmatch(line)
        if reference and (mention := mentions.get(reference[1])):
            mention.ids += (reference[2].removeprefix(_NO_DATABASE),)
            mention.symbol = mention.symbol or reference[3] or None
        if not _SIGNATURE.fullmatch(line) and not (reference and reference[1] in found):
            kept.append(line)
    # A prediction that somebody has since linked to, or commented on, is theirs now.
    adopted = {name for line in kept for name in re.findall(r"[ :](T\S*)", line.split("\t")[1])}
    given = [mention for name, mention in mentions.items() if name not in found or name in adopted]
    predicted = [
        Mention(m.start, m.end, m.text, m.type, None if found[name] is None else float(found[name]), m.ids, m.symbol)
        for name, m in mentions.items()
        if name in found
    ]
    if kept:
        document.meta["brat"] = kept
    annotations.set_layers(document, given if given or not notes else None, predicted if notes else None)


def _mention(document: Document, entity: re.Match[str]) -> Mention:
    spans = _spans(entity[3])
    if len(spans) == 1:
        spans = [annotations.locate(document.text, *spans[0], entity[4])]
    else:
        joined = " ".join(document.text[slice(*annotations.locate(document.text, *span, ""))] for span in spans)
        if not annotations.alike(" ".join(joined.split()), " ".join(entity[4].split())):
            raise ValueError(f"{entity[1]} quotes {entity[4][:60]!r}, but its offsets hold {joined[:60]!r}; mend it")
    mention = annotations.spanning(document, spans, entity[2])
    mention.meta = {**(mention.meta or {}), "brat": {"id": entity[1]}}
    return mention


def _word(text: str) -> str:
    return "_".join(flat(text).split()) or "_"


def _listing(document: Document) -> str:
    kept = [str(line) for line in document.meta.get("brat", ())]
    own = [(mention.meta or {}).get("brat", {}).get("id") for mention in document.given]
    taken = {*own, *(line.partition("\t")[0] for line in kept)}
    linked = {(reference[1], reference[2]) for line in kept if (reference := _REFERENCE.fullmatch(line))}
    numbers = {prefix: count(1) for prefix in "TN#"}

    def fresh(prefix: str) -> str:
        return next(name for name in (f"{prefix}{n}" for n in numbers[prefix]) if name not in taken)

    def entity(name: str, mention: Mention) -> Iterator[str]:
        text = document.text
        # A span is cut at each line break, as brat itself does.
        spans = [m.span() for span in annotations.fragments(mention) for m in _LINE.finditer(text, *span)]
        offsets = ";".join(f"{start} {end}" for start, end in spans or [(mention.start, mention.end)])
        yield f"{name}\t{_word(mention.type)} {offsets}\t{' '.join(text[start:end] for start, end in spans)}"
        for target in (_word(key if ":" in key else _NO_DATABASE + key) for key in mention.ids):
            if (name, target) not in linked:
                label = " ".join(_LINE.findall(mention.symbol or ""))
                yield f"{fresh('N')}\tReference {name} {target}\t{label}"

    names = [name or fresh("T") for name in own]
    lines = [line for name, mention in zip(names, document.given, strict=True) for line in entity(name, mention)] + kept
    for mention in document.found:
        name, score = fresh("T"), "" if mention.score is None else f" {mention.score}"
        lines += [*entity(name, mention), f"{fresh('#')}\tAnnotatorNotes {name}\t{ANNOTATOR}{score}"]
    if names and annotations.is_tagged(document) and not document.found:
        lines.append(f"{fresh('#')}\tAnnotatorNotes {names[0]}\t{ANNOTATOR} found nothing in this document")
    return "".join("\t".join(map(flat, line.split("\t"))) + "\n" for line in lines)


class Writer(DocumentWriter):
    """To a stream, the .ann file of a single document."""

    def __init__(self) -> None:
        self._held: list[bytes] = []

    format = staticmethod(_listing)
    prepare = DocumentWriter.pieces

    def finish(self, prepared: list[bytes]) -> bytes:
        self._held += prepared
        if len(self._held) > 1:
            raise UsageError("brat keeps each document in its own files; name a folder with -o")
        return b""

    def footer(self) -> bytes:
        return b"".join(self._held)


class FolderWriter(BaseWriter):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._uses: dict[str, int] = {}

    def prepare(self, documents: Sequence[Document]) -> list[Document]:
        return list(documents)

    def finish(self, prepared: list[Document]) -> bytes:
        for document in prepared:
            name = self._name(document.id)
            with writing(document):
                files = {"txt": _file_text(document.text), "ann": _listing(document)}
                meta = {key: value for key, value in document.meta.items() if key != "brat"}
                if name != document.id or document.sections or meta:
                    sections = jsonl.plain(jsonl.section_records(document))
                    side = {"version": VERSION, "id": document.id, "sections": sections, "meta": meta}
                    files["genepipe"] = json.dumps(side, ensure_ascii=False) + "\n"
            for suffix, content in files.items():
                (self._folder / f"{name}.{suffix}").write_bytes(content.encode())
        return b""

    def _name(self, id: str) -> str:
        """A name that stays inside the folder, and that no other document has in any letter case."""
        name = base = re.sub(r"[^A-Za-z0-9._-]", "_", id.removesuffix(".txt"))[-120:].lstrip("._") or "document"
        while name.lower() in self._uses:
            self._uses[base.lower()] += 1
            name = f"{base}-{self._uses[base.lower()]}"
        self._uses[name.lower()] = 1
        return name


@contextmanager
def writing_folder(path: str | os.PathLike[str]) -> Iterator[tuple[BinaryIO, BaseWriter]]:
    """The folder appears only when whole. One that holds files is refused: they may be somebody's annotations."""
    target = Path(path).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{path} is in the way of the new folder; name one that is empty or does not exist")
    partial = partial_name(target)
    try:
        partial.mkdir(parents=True)
        if target.exists():
            shutil.copymode(target, partial)
        yield BytesIO(), FolderWriter(partial)  # which gives no bytes
        partial.replace(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _file_text(text: str) -> str:
    """A NUL would make the file binary, and a zero-width space at its start would be taken for a byte order mark."""
    return re.sub("\0|\\A\ufeff", " ", text)
