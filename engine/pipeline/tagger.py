"""A tagging model as Python programs use it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from genepipe.core import Document, Mention
from genepipe.core.batching import batches
from genepipe.core.by_reference import ByReference, portable
from genepipe.core.model_file import DEFAULT_TAGGER
from genepipe.core.texts import Text, as_documents, one_document
from genepipe.errors import UsageError
from genepipe.pipeline.components import Link, Merge
from genepipe.pipeline.model import Pipeline

if TYPE_CHECKING:
    from genepipe.linking.index import Index


class Tagger(ByReference):
    """Finds mentions, and gives genes their ids. Threads may share a tagger, and its pickle names its files.

    `threshold` is the least confidence of a mention, by default the model's own. `link=None` links if the model says
    so, or if `species` or `index` is given. `types` is "all" or some names; the default model gives genes alone.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Pipeline = DEFAULT_TAGGER,
        threshold: float | None = None,
        link: bool | None = None,
        species: str | None = None,
        index: str | os.PathLike[str] | Index | None = None,
        types: str | Iterable[str] | None = None,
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
        }
        loaded = model if isinstance(model, Pipeline) else Pipeline.load(model)
        self.pipeline = loaded.changed(Merge, least=threshold).showing(types).linking(link, species, index)

    @property
    def checksum(self) -> str:
        """Changes whenever the model or the index of gene ids does."""
        own, linker = self.pipeline.checksum, self.pipeline[Link].linker
        return hashlib.sha256((own + linker.checksum).encode()).hexdigest() if linker else own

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
