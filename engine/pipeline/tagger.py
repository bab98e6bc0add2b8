"""A tagging model as Python programs use it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from genepipe.core import Document, Mention
from genepipe.core.batching import batches
from genepipe.core.model_file import DEFAULT_TAGGER
from genepipe.errors import UsageError
from genepipe.pipeline.components import Link, Merge
from genepipe.pipeline.model import Pipeline

if TYPE_CHECKING:
    from genepipe.linking.index import Index


class Tagger:
    """Finds mentions, and gives genes their ids. One tagger may serve any number of threads.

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
        loaded = model if isinstance(model, Pipeline) else Pipeline.load(model)
        self.pipeline = loaded.changed(Merge, least=threshold).showing(types).linking(link, species, index)

    @property
    def checksum(self) -> str:
        """Changes whenever the model or the index of gene ids does."""
        own, linker = self.pipeline.checksum, self.pipeline[Link].linker
        return hashlib.sha256((own + linker.checksum).encode()).hexdigest() if linker else own

    def tag(self, text: str) -> list[Mention]:
        return self.pipeline.run([Document("", text)]).mentions.objects()[0]

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """Tag many texts, a batch at a time, which is several times as fast as one by one."""
        if isinstance(texts, str):
            raise TypeError("pipe() takes many texts; tag() takes one")
        documents = (Document(str(n), text) if isinstance(text, str) else text for n, text in enumerate(texts, 1))
        for batch in batches(documents):
            yield from self.pipeline.run(batch)

    def annotate(self, documents: Sequence[Document]) -> None:
        """Give each document its layer of found mentions."""
        for batch in batches(documents):
            self.pipeline.run(batch).documents()
