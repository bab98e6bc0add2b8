"""A gold corpus and the rules to score by, read once and applied to any number of systems."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from genepipe import formats
from genepipe.core import FOUND, GIVEN, Document, Layer
from genepipe.errors import DataError, UsageError
from genepipe.formats import ReadOptions, Source, bc2gm, detection
from genepipe.formats.source import COMPRESSED_SUFFIXES
from genepipe.scoring import files
from genepipe.scoring.entity_types import TypeMap
from genepipe.scoring.files import MENTION_LINES, PathName, read_with
from genepipe.scoring.mentions import Score
from genepipe.scoring.pairing import check_words
from genepipe.scoring.parseval import Parseval, score_parses
from genepipe.scoring.schemes import OffsetsById, score_bc2gm, score_documents

_USUAL_FORMAT = {"bc2gm": MENTION_LINES, "conll": "conll", "spans": "conll", "parseval": "ptb"}
SCHEMES = tuple(_USUAL_FORMAT)
_SCHEME_OF_GOLD = {MENTION_LINES: "bc2gm", "conll": "conll", "ptb": "parseval"}
_ONLY_FOR = {"alt": ["bc2gm"], "text": ["bc2gm"], "types": ["conll", "spans"], "max_length": ["parseval"]}

AnyScore = Score | Parseval


@dataclass(frozen=True)
class Rules:
    scheme: str | None = None  # None lets the gold's format decide
    gold: PathName | None = None  # None if the predictions carry their own
    gold_format: str | None = None
    alt: PathName | None = None
    text: PathName | None = None  # the sentences of a bc2gm corpus
    ids: PathName | None = None
    types: TypeMap | None = None
    max_length: int | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)


class Scorer:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.scheme = rules.scheme or "spans"
        self._offsets: OffsetsById = {}
        self._documents: list[Document] | None = None
        if rules.gold is not None:
            self._read_gold(rules.gold)
        elif self.scheme in ("bc2gm", "parseval"):
            raise UsageError(f"the scheme {self.scheme} needs --gold")
        for name, schemes in _ONLY_FOR.items():
            if getattr(rules, name) is not None and self.scheme not in schemes:
                option = name.replace("_", "-").removesuffix("s")
                raise UsageError(f"--{option} is for the scheme {' or '.join(schemes)}, and this is {self.scheme}")
        self._alternatives = {} if rules.alt is None else read_with(bc2gm.read_offsets, rules.alt, rules.reading)
        self._ids = None if rules.ids is None else read_with(files.read_ids, rules.ids, rules.reading)
        if self.scheme == "bc2gm":
            self._documents = self._sentences()
        self._texts = {document.id: document.text for document in self._documents or []}

    def _read_folder(self, folder: PathName, format: str | None) -> list[Document]:
        return list(formats.read(folder, format, self.rules.reading, _USUAL_FORMAT[self.rules.scheme or "spans"]))

    def _read_gold(self, path: PathName) -> None:
        if Path(path).is_dir() and self.scheme != "bc2gm":
            self._documents = self._read_folder(path, self.rules.gold_format)
        else:
            read_with(self._read_gold_file, path, self.rules.reading)
        needed, what = ("trees", "trees") if self.scheme == "parseval" else ("layers", "annotations")
        if self._documents and not any(getattr(document, needed) for document in self._documents):
            raise DataError(f"{path}: the gold has no {what}; check --gold, --gold-from and --scheme")

    def _read_gold_file(self, source: Source) -> None:
        format = files.format_of(source, self.rules.gold_format, _USUAL_FORMAT[self.scheme])
        self.scheme = self.rules.scheme or _SCHEME_OF_GOLD.get(format, "spans")
        if self.scheme == "bc2gm":
            self._offsets = bc2gm.read_offsets(source)
        elif format in (MENTION_LINES, "tsv"):
            remedy = "use --scheme bc2gm" if format == MENTION_LINES else "give gold that holds its text, such as jsonl"
            raise source.error(f"a list of mentions cannot be the gold of the scheme {self.scheme}; {remedy}")
        else:
            self._documents = [] if format == files.EMPTY else list(formats.reader(format)(source))

    def _sentences(self) -> list[Document]:
        """From the named file, or else from the `.in` file beside the gold that has all of the gold's sentences."""
        needed = set(filter(self._wanted, self._offsets))
        if self.rules.text is not None:
            sentences = list(formats.read(self.rules.text, "bc2gm", self.rules.reading))
            if lacking := needed.difference(sentence.id for sentence in sentences):
                raise DataError(f"{self.rules.text}: it lacks the gold's sentence {min(lacking)}; check --text")
            return sentences
        folder = Path(self.rules.gold or "").parent
        for path in sorted(path for end in ("", *COMPRESSED_SUFFIXES) for path in folder.glob(f"[!.]*.in{end}")):
            try:
                sentences = list(formats.read(path, "bc2gm", self.rules.reading))
            except (DataError, OSError):
                continue  # nobody named this file: it is just not the one
            if needed and needed <= {sentence.id for sentence in sentences}:
                return sentences
        return []

    def _wanted(self, name: str) -> bool:
        return self._ids is None or name in self._ids

    def unannotated(self) -> list[Document]:
        """Fresh copies of the gold's documents without their answers, for a model to annotate."""
        if self.scheme == "bc2gm" and not self._documents:
            raise DataError(f"no .in file beside {self.rules.gold} has its sentences; name their file as text")
        documents = [document for document in self._documents or [] if self._wanted(document.id)]
        return [replace(document, columns={}, layers={}, trees=[], meta={}) for document in documents]

    def score_documents(self, documents: Sequence[Document], *, complete: bool = True) -> AnyScore:
        if self.scheme == "bc2gm":
            return score_bc2gm(documents, self._offsets, self._alternatives, ids=self._ids, texts=self._texts)
        if self.scheme == "parseval":
            return score_parses(documents, self._documents or [], self._ids, self.rules.max_length)
        return score_documents(
            documents, self._documents, scheme=self.scheme, types=self.rules.types, ids=self._ids, complete=complete
        )

    def score_file(self, path: PathName, format: str | None = None) -> AnyScore:
        """Score a file or a folder of predictions."""
        if Path(path).is_dir():
            return self._score_checked(str(path), self._read_folder(path, format), format or "text")
        return read_with(lambda source: self.score_source(source, format), path, self.rules.reading)

    def score_source(self, source: Source, format: str | None = None) -> AnyScore:
        format = files.format_of(source, format, _USUAL_FORMAT[self.scheme])
        if format in (MENTION_LINES, "tsv", files.EMPTY):
            return self._score_list(source, format)
        if self.rules.gold is None and format == "conll" and not detection.stream_format(source):
            return self.score_documents(list(files.read_label_pairs(source)))
        return self._score_checked(source.name, list(formats.reader(format)(source)), format)

    def _score_checked(self, name: str, documents: Sequence[Document], format: str) -> AnyScore:
        layers = {layer for document in documents for layer in document.layers}
        if documents and self.scheme != "parseval":
            if self.rules.gold is None and GIVEN not in layers:
                raise UsageError(f"{name} carries no gold annotations; name their file with --gold")
            if self.rules.gold is None and layers == {GIVEN}:
                raise UsageError(f"{name} has just one set of annotations; tag it, or name the gold with --gold")
            if format in files.WITH_LAYERS and not layers:
                raise DataError(f"{name}: read as {format}, it has no predictions; tag it first, or check --from")
        return self.score_documents(documents)

    def _score_list(self, source: Source, format: str) -> AnyScore:
        """A list of mentions has no text, and says nothing of the documents that have no mentions."""
        if format != files.EMPTY and self.rules.gold is None:
            raise UsageError(f"{source.name} is a list of predicted mentions; name the gold file with --gold")
        if format != files.EMPTY and self.scheme == "parseval":
            raise source.error("this is a list of mentions, and the scheme parseval needs trees; parse the text first")
        if self.scheme == "bc2gm":
            found = self._in_sentences(source) if format == "tsv" else bc2gm.read_offsets(source)
            return score_bc2gm(found, self._offsets, self._alternatives, ids=self._ids, texts=self._texts)
        if format != MENTION_LINES:
            return self.score_documents(files.read_table(source), complete=False)
        gold = {document.id: document for document in self._documents or []}
        documents = [
            Document(name, "", layers={FOUND: Layer(bc2gm.mentions_at(gold[name], offsets) if name in gold else [])})
            for name, offsets in bc2gm.read_offsets(source).items()
        ]
        return self.score_documents(documents, complete=False)

    def _in_sentences(self, source: Source) -> list[Document]:
        """BioCreative's offsets skip white space, so they cannot be had from the table's without the sentence."""
        if (table := files.read_table(source)) and not self._texts:
            raise source.error(
                "scoring a TSV by bc2gm needs the sentences, and no .in file beside the gold has them; "
                "name their file with --text, or tag with --to bc2gm"
            )
        documents = {name: Document(name, self._texts.get(name, "")) for name in [*self._texts, *self._offsets]}
        for row in (row for row in table if self._wanted(row.id)):
            if row.id not in self._texts:
                raise source.error(f"sentence {row.id} is not in the gold corpus; check that they are of the same text")
            check_words(row.mentions, documents[row.id])
            documents[row.id].layers = row.layers
        return list(documents.values())
