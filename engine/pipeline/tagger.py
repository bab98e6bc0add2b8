"""A tagging model as Python programs use it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from genepipe.core import Document, Mention
from genepipe.core.batching import batches
from genepipe.core.by_reference import ByReference, portable
from genepipe.core.model_file import DEFAULT_TAGGER, joint_checksum
from genepipe.core.texts import Text, as_documents, one_document
from genepipe.errors import UsageError
from genepipe.pipeline.components import Link, Merge
from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.side_by_side import SideBySide, share_types

if TYPE_CHECKING:
    from genepipe.linking.linker import IndexChoice

Model = str | os.PathLike[str] | Pipeline


def _load(model: Model) -> Pipeline:
    return model if isinstance(model, Pipeline) else Pipeline.load(model)


class Tagger(ByReference):
    """Finds mentions, and gives them ids. Threads may share a tagger, and its pickle names its files.

    `threshold` is the least confidence of a mention, by default the model's own. `link=None` links if the model says
    so, or if an option of `Linker` is given. `types` is "all" or some names; the default model gives genes alone.
    The models of a list run side by side.
    """

    def __init__(
        self,
        model: Model | Sequence[Model] = DEFAULT_TAGGER,
        threshold: float | None = None,
        link: bool | None = None,
        species: str | None = None,
        index: IndexChoice = None,
        types: str | Iterable[str] | None = None,
        id_threshold: float | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise UsageError(f"the threshold is {threshold}; it must lie between 0 and 1")
        types = types if types is None or isinstance(types, str) else list(types)
        self._arguments = {
            "model": portable(model),
            "threshold": threshold,
            "link": link,
            "species": species,
            "index": portable(index),
            "types": types,
            "id_threshold": id_threshold,
        }
        if isinstance(model, Sequence) and not isinstance(model, str):
            self._place_side_by_side([*map(_load, model)])
            return
        loaded = _load(model).changed(Merge, least=threshold).showing(types)
        self.pipeline = loaded.linking(link, species, index, id_threshold).ready()

    def _place_side_by_side(self, models: list[Pipeline]) -> None:
        from genepipe.linking.linker import check_usable, open_indexes, usable

        if not models:
            raise UsageError("the list of models is empty; name at least one")
        shares = zip(models, share_types(models, self._arguments["types"]), strict=True)
        shown = [model.showing(types) for model, types in shares if types != []]
        indexes = open_indexes(self._arguments["index"])
        check_usable(indexes, [name for model in shown for name in model.shown_types])
        choices: list[dict[str, Any]] = [
            self._arguments | {"model": own, "types": None, "index": usable(indexes, own.shown_types)} for own in shown
        ]
        taggers = [Tagger(**own) for own in choices]
        checksum = joint_checksum([tagger.checksum for tagger in taggers])
        # Each model links for itself, so the whole has nothing left to link.
        self.pipeline = Pipeline([SideBySide([tagger.pipeline for tagger in taggers]), Link()], checksum=checksum)

    @property
    def checksum(self) -> str:
        """Changes whenever the model or an index does."""
        own, linker = self.pipeline.checksum, self.pipeline[Link].linker
        return joint_checksum([own, linker.checksum]) if linker else own

    def tag(self, text: str) -> list[Mention]:
        return self.pipeline.run([one_document(text)]).mentions.objects()[0]

    def pipe(self, texts: Iterable[Text]) -> Iterator[Document]:
        """Tag many texts, `(text, id)` pairs or documents. It works in batches, which is faster than `tag`."""
        for batch in batches(as_documents(texts)):
            yield from self.pipeline.run(batch)

    def annotate(self, documents: Sequence[Document]) -> None:
        """Give each document its layer of found mentions."""
        for batch in batches(documents):
            self.pipeline.run(batch).documents()
