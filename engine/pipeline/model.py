"""A model is a list of components. `tag`, the server, `batch` and Python run all of it, and a filter runs a slice."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from genepipe.core import Document
from genepipe.core.batch import Batch
from genepipe.core.model_file import ModelFile, write_model
from genepipe.core.text.word_types import WordCache
from genepipe.entities import canonical
from genepipe.errors import UsageError
from genepipe.pipeline.components import COMPONENTS, Component, Featurize, Link, Merge, Tag

if TYPE_CHECKING:
    from genepipe.entities.organisms import SpeciesChoice
    from genepipe.linking.linker import IndexChoice

KIND = "tagger"
Kind = TypeVar("Kind", bound=Component)


@dataclass(frozen=True, eq=False)
class Pipeline:
    components: Sequence[Component]
    provenance: dict[str, Any] = field(default_factory=dict)
    checksum: str = ""
    words: WordCache = field(default_factory=WordCache)

    @classmethod
    def load(cls, model: str | os.PathLike[str]) -> Pipeline:
        return cls.restore(ModelFile.open(model, KIND))

    @classmethod
    def restore(cls, file: ModelFile) -> Pipeline:
        restored: dict[type, Component] = {}
        with file.validating():
            for kind in sorted(COMPONENTS, key=lambda kind: kind is not Featurize):  # its resources serve the others
                restored[kind] = kind.restore(file.settings, file.arrays, restored)
        return cls([restored[kind] for kind in COMPONENTS], file.provenance, file.checksum)

    def save(self, path: str | os.PathLike[str]) -> None:
        parts = [component.stored() for component in self.components]
        settings = {name: value for own, _ in parts for name, value in own.items()}
        settings["policy"] = {
            name: value for own, _ in parts for name, value in own.get("policy", {}).items() if value not in ([], {})
        }
        write_model(path, KIND, settings, self.provenance, {name: a for _, own in parts for name, a in own.items()})

    def __getitem__(self, kind: type[Kind]) -> Kind:
        return next(component for component in self.components if isinstance(component, kind))

    def changed(self, kind: type[Any], **settings: Any) -> Pipeline:
        """With other settings for one component. None leaves a setting as it is."""
        new = replace(self[kind], **{name: value for name, value in settings.items() if value is not None})
        return replace(self, components=[new if isinstance(own, kind) else own for own in self.components])

    def showing(self, types: str | Iterable[str] | None) -> Pipeline:
        """`types` is `all`, or names that a string may join by commas. None leaves the model's own choice."""
        if types is None:
            return self
        known = self[Tag].taggers.types
        names = [name.strip() for name in (types.split(",") if isinstance(types, str) else types)]
        spelled = {canonical(name) or name.lower(): name for name in known}
        shown = [name if name in known else spelled.get(canonical(name) or name.lower(), name) for name in names]
        if unknown := set(shown or [""]) - {*known, "all"}:
            raise UsageError(f"the model has no type {min(unknown)!r}; choose all, or from: {', '.join(known)}")
        shown = [] if "all" in shown else shown
        return self.changed(Tag, shown=shown).changed(Merge, shown=shown)

    @property
    def shown_types(self) -> Sequence[str]:
        return self[Tag].shown or self[Tag].taggers.types

    def linking(
        self,
        link: bool | None,
        species: SpeciesChoice = None,
        index: IndexChoice = None,
        id_threshold: float | None = None,
    ) -> Pipeline:
        """If it is to link. None links if the model says so, or if another argument is given."""
        if link is None:
            link = self[Link].by_default or species is not None or bool(index) or id_threshold is not None
        if not link:
            return self
        from genepipe.linking.linker import Linker, check_usable

        linker = Linker(index, species, id_threshold)
        check_usable(linker.indexes, self.shown_types)
        return self.changed(Link, linker=linker)

    def ready(self) -> Pipeline:
        """With the indexes open that it will need, so that workers share them."""
        if linker := self[Link].linker:
            for name in self.shown_types:
                linker.resolvers(name)
        return self

    def only(self, kind: type[Component]) -> Pipeline:
        return replace(self, components=[self[kind]])

    def rest(self, kind: type[Component]) -> Pipeline:
        """From one component to the end."""
        return replace(self, components=self.components[self.components.index(self[kind]) :])

    def run(self, documents: Sequence[Document], *, keep_steps: bool = False) -> Batch:
        """The documents get their annotations when the result is read as a sequence."""
        is_from_stream = keep_steps and isinstance(documents, Batch)
        batch = Batch.of(documents) if is_from_stream else Batch(documents, keep_steps=keep_steps)
        batch.word_types = self.words.current()
        for component in self.components:
            component.annotate(batch)
        return batch

    def stage(self, documents: Sequence[Document]) -> Batch:
        """Run as a stage of a pipe, whose successors need all that it made."""
        return self.run(documents, keep_steps=True)
