"""The TOML file that lists the models and the gold corpora. Its paths count from its own folder."""

import codecs
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genepipe import formats
from genepipe.core.model_file import shipped_models
from genepipe.errors import UsageError
from genepipe.formats import ReadOptions
from genepipe.formats.source import open_source
from genepipe.scoring.entity_types import parse_types
from genepipe.scoring.scorer import SCHEMES, Rules

# For each kind of table: its keys, and what each must hold.
_TEXT, _NUMBER, _WHOLE = "text in quotes", "a number", "a whole number"
_FLAG, _NAMES, _TABLES, _FLOOR = "true or false", "a list of names", "named tables", "a number, or a table of them"
_TOP = {"history": _TEXT, "report": _TEXT, "significance": _NUMBER, "models": _TABLES, "corpora": _TABLES}
_MODEL = {"tagger": _TEXT, "parser": _TEXT, "threshold": _NUMBER, "link": _FLAG, "species": _TEXT, "index": _TEXT}
_CORPUS = {
    **dict.fromkeys(["gold", "format", "encoding", "scheme", "alt", "text", "ids"], _TEXT),
    **{"types": _NAMES, "max_length": _WHOLE, "models": _NAMES, "floor": _FLOOR},
}


@dataclass(frozen=True)
class Model:
    name: str
    source: str  # a shipped model's name, or a path
    parses: bool
    settings: dict[str, Any]  # the tagger's keyword arguments


@dataclass(frozen=True)
class Corpus:
    name: str
    rules: Rules
    models: list[str] | None  # None for every model of the right kind
    floors: dict[str, float]  # by model


@dataclass(frozen=True)
class Config:
    history: Path
    report: Path
    significance: float
    models: dict[str, Model]
    corpora: list[Corpus]


def load(path: str | Path) -> Config:
    path = Path(path)
    with open_source(path) as source:
        text = source.text()
    try:
        return _config(tomllib.loads(text), path)
    except (tomllib.TOMLDecodeError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None


def _config(table: dict[str, Any], path: Path) -> Config:
    _check(table, _TOP, "the file")
    folder = path.absolute().parent
    if not table.get("models") or not table.get("corpora"):
        raise UsageError("it needs at least one [models.NAME] and one [corpora.NAME]")
    models = {name: _model(name, entry, folder) for name, entry in table["models"].items()}
    corpora = [_corpus(name, entry, folder, list(models)) for name, entry in table["corpora"].items()]
    significance = table.get("significance", 0.05)
    if not 0.001 <= significance <= 0.5:
        raise UsageError("significance must be from 0.001 to 0.5")
    history = _path(folder, table.get("history", f"{path.stem}.history.jsonl"))
    report = _path(folder, table.get("report", f"{path.stem}.html"))
    inputs = {Path(name) for c in corpora for name in (c.rules.gold, c.rules.alt, c.rules.text, c.rules.ids) if name}
    taken = {file.resolve() for file in (path, *inputs, *(Path(model.source) for model in models.values()))}
    if len({history.resolve(), report.resolve()} - taken) < 2:
        raise UsageError("history and report must be two files of their own, and not inputs")
    return Config(history, report, significance, models, corpora)


def _model(name: str, table: dict[str, Any], folder: Path) -> Model:
    place = f"[models.{name}]"
    _check(table, _MODEL, place)
    settings = {key: value for key, value in table.items() if key not in ("tagger", "parser")}
    if ("tagger" in table) == ("parser" in table):
        raise UsageError(f'{place} needs one of tagger and parser, as in tagger = "gene"')
    if "parser" in table and settings:
        raise UsageError(f"{place}: {min(settings)} is for a tagger")
    if not 0 <= settings.get("threshold", 0) <= 1:
        raise UsageError(f"{place}: threshold must be from 0 to 1")
    if "index" in settings:
        settings["index"] = str(_path(folder, settings["index"]))
    source = table.get("tagger") or table["parser"]
    return Model(
        name, source if source in shipped_models() else str(_path(folder, source)), "parser" in table, settings
    )


def _corpus(name: str, table: dict[str, Any], folder: Path, models: list[str]) -> Corpus:
    place = f"[corpora.{name}]"
    _check(table, _CORPUS, place)
    if "gold" not in table:
        raise UsageError(f"{place} needs gold, the file of its annotations")
    for key, allowed in (("scheme", SCHEMES), ("format", formats.READABLE)):
        if key in table and table[key] not in allowed:
            raise UsageError(f"{place}: {key} must be one of {', '.join(allowed)}")
    floor = table.get("floor", {})
    scored = table.get("models", models)
    floors = floor if isinstance(floor, dict) else dict.fromkeys(scored, floor)
    if unknown := [model for model in scored if model not in models] + [m for m in floors if m not in scored]:
        raise UsageError(f"{place}: {unknown[0]} is not among its models; they can be {', '.join(models)}")
    if any(value != 0 and not 1 < value <= 100 for value in floors.values()):
        raise UsageError(f"{place}: a floor is an F1 in percent, as in 88.5")
    try:
        encoding = codecs.lookup(table.get("encoding", "utf-8")).name
    except LookupError as error:
        raise UsageError(f"{place}: {error}") from None
    gold, alt, text, ids = (_path(folder, table[k]) if k in table else None for k in ("gold", "alt", "text", "ids"))
    types = parse_types(table["types"]) if "types" in table else None
    reading = ReadOptions() if encoding == "utf-8" else ReadOptions(encoding)
    rules = Rules(
        table.get("scheme"), gold, table.get("format"), alt, text, ids, types, table.get("max_length"), reading
    )
    return Corpus(name, rules, table.get("models"), floors)


def _path(folder: Path, name: str) -> Path:
    try:
        return folder / Path(name).expanduser()
    except RuntimeError:
        raise UsageError(f"there is no home folder for {name}; write the whole path") from None


def _check(table: dict[str, Any], keys: dict[str, str], place: str) -> None:
    """A mistyped key must not switch an alarm off."""
    for key, value in table.items():
        if key not in keys:
            raise UsageError(f"{place} has the unknown key {key!r}; it takes {', '.join(keys)}")
        if not _holds(value, keys[key]):
            raise UsageError(f"in {place}, {key} must be {keys[key]}")


def _holds(value: object, kind: str) -> bool:
    if isinstance(value, dict):
        return (kind == _TABLES and all(isinstance(entry, dict) for entry in value.values())) or (
            kind == _FLOOR and all(_holds(entry, _NUMBER) for entry in value.values())
        )
    if isinstance(value, list):
        return kind == _NAMES and bool(value) and all(isinstance(entry, str) for entry in value)
    kinds = {str: [_TEXT], bool: [_FLAG], int: [_WHOLE, _NUMBER, _FLOOR], float: [_NUMBER, _FLOOR]}
    return kind in kinds.get(type(value), []) and value != ""
