"""Feature sets: the small language in which the named ones and the user's own are written. See docs/features.md."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from genepipe.errors import DataError, UsageError
from genepipe.formats.source import open_source
from genepipe.tagging.features.templates import ON_MOVES, Conjunction, Template, Window

SETS = Path(__file__).parent / "sets"
MAX_OFFSET, MAX_NGRAM, MAX_TERMS, MAX_INCLUDE_DEPTH = 16, 8, 8, 8

_TERM = re.compile(r"(\w+)(?:\[([+-]?\d{1,3})(?:\.\.([+-]?\d{1,3}))?\])?")
_CALL = re.compile(r"(each|vector|ngrams|bag)\((.+?)(?:,(\d)\.\.(\d))?\)")
_SCALED = re.compile(r"(.+?)(?:\*(\d+\.?\d*|\.\d+))?")
_DEFINITION = re.compile(r"(column|lexicon)\s+(\w+)\s*=\s*(.+)")
_CRFPP_LINE = re.compile(r"[UB](?:\d*|:|\w+:.*|.*%x\[.*)")
_CRFPP_CELL = re.compile(r"%(?:x\[(-?\d+),(\d+)\])?")


@dataclass
class FeatureSet:
    templates: dict[Template, float] = field(default_factory=dict)  # with the value that training gives each
    patterns: dict[str, str] = field(default_factory=dict)  # the user's own word columns
    lexicon_files: dict[str, Path] = field(default_factory=dict)
    from_crfpp: bool = False  # it has lines of a CRF++ template

    @classmethod
    def load(cls, name_or_path: str | Path) -> FeatureSet:
        features = cls()
        features._include(_locate(str(name_or_path), Path()), 0)
        if not features.templates:
            raise DataError(f"{name_or_path}: no features; write a template on each line, such as word[-1..1]")
        return features

    @classmethod
    def parse(cls, *lines: str) -> FeatureSet:
        features = cls()
        for line in lines:
            features._add(line.strip(), Path(), 0)
        return features

    @classmethod
    def restore(cls, settings: dict[str, Any]) -> FeatureSet:
        features = cls(patterns={name: _compiled(pattern) for name, pattern in settings["patterns"].items()})
        for line, scale in settings["templates"]:
            (template,) = _templates(line.replace(" ", ""))
            features.templates[template] = float(scale)
        return features

    def settings(self) -> dict[str, Any]:
        return {"templates": [[str(t), scale] for t, scale in self.templates.items()], "patterns": self.patterns}

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for template in self.templates for column in template.columns))

    def _include(self, path: Path, depth: int) -> None:
        with open_source(path) as source:
            for number, line in source.numbered_lines():
                try:
                    self._add(line.strip(), path.parent, depth)
                except (ValueError, UsageError) as error:
                    raise source.error(str(error), number) from None

    def _add(self, line: str, folder: Path, depth: int) -> None:
        if _CRFPP_LINE.fullmatch(line) and line not in self.patterns:
            self.from_crfpp, line = True, _translated(line)
        if definition := _DEFINITION.fullmatch(line):
            kind, name, value = definition.groups()
            if kind == "column":
                self.patterns[name] = _compiled(value)
            else:
                self.lexicon_files[name] = folder / value
            return
        keyword, _, rest = " ".join(line.partition("#")[0].split()).partition(" ")
        if keyword == "include":
            if depth == MAX_INCLUDE_DEPTH:
                raise ValueError("the files include each other")
            self._include(_locate(rest, folder), depth + 1)
        elif keyword == "drop":
            self.templates = {t: v for t, v in self.templates.items() if not set(rest.split()) & set(t.columns)}
        elif scaled := _SCALED.fullmatch(keyword + rest.replace(" ", "")):
            self.templates.update(dict.fromkeys(_templates(scaled[1]), float(scaled[2] or 1)))


def named_sets() -> list[str]:
    return sorted(path.stem for path in SETS.glob("*.features"))


def _locate(name: str, folder: Path) -> Path:
    for known in named_sets():
        if known.casefold() == name.casefold().replace("−", "-"):
            return SETS / f"{known}.features"
    if not (folder / name).is_file():
        raise UsageError(f"{name}: no such feature set; give a file or one of: {', '.join(named_sets())}")
    return folder / name


def _compiled(pattern: str) -> str:
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise ValueError(f"bad regular expression ({error})") from None


def _translated(line: str) -> str:
    """A line of a CRF++ template, in this language. One without cells only asks for what every CRF here has."""
    terms = []
    for row, column in _CRFPP_CELL.findall(line):
        if not row:
            raise ValueError(f"cannot read {line!r}; a cell of CRF++ looks like %x[-1,0]")
        terms.append(f"column{int(column) + 1}[{row}]" if int(column) else f"word[{row}]")
    return ON_MOVES * bool(terms and line[0] == "B") + "/".join(terms)


def _templates(text: str) -> list[Template]:
    if text.startswith(ON_MOVES):
        return [replace(template, on_moves=True) for template in _label_templates(text.removeprefix(ON_MOVES))]
    return _label_templates(text)


def _label_templates(text: str) -> list[Template]:
    if call := _CALL.fullmatch(text):
        column, offsets = _term(call[2])
        if call[1] == "bag":
            return [Window(column, tuple(offsets))]
        sizes = (int(call[3] or 2), int(call[4] or 4))
        if not 1 <= sizes[0] <= sizes[1] <= MAX_NGRAM:
            raise ValueError(f"n-grams have 1 to {MAX_NGRAM} characters")
        return [Window(column, (offset,), call[1], sizes) for offset in offsets]
    terms = [_term(term) for term in text.split("/")]
    if len(terms) == 1:
        return [Window(terms[0][0], (offset,)) for offset in terms[0][1]]
    steps = max(len(offsets) for _, offsets in terms)
    if len(terms) > MAX_TERMS or any(len(offsets) not in (1, steps) for _, offsets in terms):
        raise ValueError(f"a conjunction has at most {MAX_TERMS} cells, and its ranges are equally long")
    return [Conjunction(tuple((c, offsets[n % len(offsets)]) for c, offsets in terms)) for n in range(steps)]


def _term(text: str) -> tuple[str, range]:
    if not (match := _TERM.fullmatch(text)):
        raise ValueError(f"cannot read {text!r}; a template looks like word[-2..2] or word[-1]/shape[0]")
    first = int(match[2] or 0)
    last = int(match[3] or first)
    if not -MAX_OFFSET <= first <= last <= MAX_OFFSET:
        raise ValueError(f"offsets run upwards, from -{MAX_OFFSET} to {MAX_OFFSET}")
    return match[1], range(first, last + 1)
