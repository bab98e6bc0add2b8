"""The TOML file that lists the models and the gold corpora. Its paths count from its own folder."""

import codecs
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from genepipe import formats
from genepipe.core.model_file import shipped_models
from genepipe.core.settings import beside, read_settings
from genepipe.errors import UsageError
from genepipe.formats import ReadOptions
from genepipe.scoring.entity_types import parse_types
from genepipe.scoring.scorer import SCHEMES, Rules

Text = Annotated[str, Meta(min_length=1)]
Names = Annotated[list[str], Meta(min_length=1)]
Floor = float | dict[str, float]  # for all models, or by model


class Model(Struct):
    tagger: Text | None = None  # a shipped model's name, or a path
    parser: Text | None = None
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None
    link: bool | None = None
    species: Text | None = None
    index: Text | Names | None = None
    types: Text | Names | None = None
    id_threshold: Annotated[float, Meta(ge=0, le=1)] | None = None

    def __post_init__(self) -> None:
        if bool(self.tagger) == bool(self.parser):
            raise ValueError('it needs one of tagger and parser, as in tagger = "gene"')
        if self.parser and self.settings:
            raise ValueError(f"{min(self.settings)} is for a tagger")

    @property
    def source(self) -> str:
        return self.tagger or self.parser or ""

    @property
    def settings(self) -> dict[str, Any]:
        """The tagger's keyword arguments."""
        given = structs.asdict(self).items()
        return {key: value for key, value in given if value is not None and key not in ("tagger", "parser")}


class Corpus(Struct):
    gold: Path
    floor: Floor = {}
    id_floor: Floor = {}
    models: Names = []  # by default, every model of the right kind
    scheme: str | None = None
    format: str | None = None
    encoding: str = "utf-8"
    alt: Path | None = None
    text: Path | None = None
    ids: Path | None = None
    types: Names = []
    max_length: int | None = None

    def __post_init__(self) -> None:
        for key, allowed in (("scheme", SCHEMES), ("format", formats.READABLE)):
            if getattr(self, key) not in (None, *allowed):
                raise ValueError(f"{key} must be one of {', '.join(allowed)}")
        try:
            self.rules()
        except (LookupError, UsageError) as error:
            raise ValueError(error) from None

    def rules(self) -> Rules:
        reading = ReadOptions() if codecs.lookup(self.encoding).name == "utf-8" else ReadOptions(self.encoding)
        types = parse_types(self.types) if self.types else None
        return Rules(
            self.scheme, self.gold, self.format, self.alt, self.text, self.ids, types, self.max_length, reading
        )

    def floors(self, model: str) -> list[float | None]:
        """Of the mentions, and of the ids."""
        return [floor.get(model) if isinstance(floor, dict) else floor for floor in (self.floor, self.id_floor)]


class Config(Struct):
    models: Annotated[dict[str, Model], Meta(min_length=1)]
    corpora: Annotated[dict[str, Corpus], Meta(min_length=1)]
    history: Path = Path()  # `load` names these two after the file
    report: Path = Path()
    significance: Annotated[float, Meta(ge=0.001, le=0.5)] = 0.05

    def __post_init__(self) -> None:
        for name, corpus in self.corpora.items():
            scored = corpus.models or self.models
            floored = [model for floor in (corpus.floor, corpus.id_floor) if isinstance(floor, dict) for model in floor]
            if unknown := [model for model in (*scored, *floored) if model not in self.models or model not in scored]:
                raise ValueError(
                    f"corpora.{name}: {unknown[0]} is not among its models; they can be {', '.join(self.models)}"
                )
            if any(floor and not 1 < floor <= 100 for model in scored for floor in corpus.floors(model)):
                raise ValueError(f"corpora.{name}: a floor is an F1 in percent, as in 88.5")


def load(path: str | Path) -> Config:
    config, path = read_settings(path, Config), Path(path).absolute()
    config.history = config.history if config.history.name else path.with_suffix(".history.jsonl")
    config.report = config.report if config.report.name else path.with_suffix(".html")
    for model in config.models.values():
        if model.source not in shipped_models():
            setattr(model, "parser" if model.parser else "tagger", str(beside(path, model.source)))
        if isinstance(model.index, list):
            model.index = [str(beside(path, name)) for name in model.index]
        elif model.index:
            model.index = str(beside(path, model.index))
    inputs = [file for c in config.corpora.values() for file in (c.gold, c.alt, c.text, c.ids) if file]
    inputs += [Path(model.source) for model in config.models.values()]
    taken = {file.resolve() for file in (path, *inputs)}
    if len({config.history.resolve(), config.report.resolve()} - taken) < 2:
        raise UsageError(f"{path}: history and report must be two files of their own, and not inputs")
    return config
