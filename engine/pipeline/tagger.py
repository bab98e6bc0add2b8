"""The whole pipe in one call, with no records between its stages."""

import copy
import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence

from genepipe.core import FOUND, Column, Document, Layer, Mention
from genepipe.core.batching import batches
from genepipe.core.text._abbreviations import find_abbreviations
from genepipe.core.text.tokenizer import TokenBatch, gather, scan, tokenize
from genepipe.errors import UsageError
from genepipe.linking import Linker
from genepipe.linking.index import Index
from genepipe.tagging import layers, stages
from genepipe.tagging.merging.brackets import fix_parens
from genepipe.tagging.model import AVERAGE, Policy, TaggerModel
from genepipe.tagging.reranking.evidence import Context

DEFAULT_MODEL = "gene"


class Tagger:
    """Finds mentions, and gives genes their ids. One tagger may serve any number of threads.

    `threshold` is the least confidence of a mention, by default the model's own. `link=None` links if the model says
    so, or if `species` or `index` is given. For `snapshot`, see `ModelFile.open`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | TaggerModel = DEFAULT_MODEL,
        threshold: float | None = None,
        link: bool | None = None,
        species: str | None = None,
        index: str | os.PathLike[str] | Index | None = None,
        snapshot: bool = False,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise UsageError(f"the threshold is {threshold}; it must lie between 0 and 1")
        self.model = model if isinstance(model, TaggerModel) else TaggerModel.load(model, snapshot=snapshot)
        self.threshold = threshold
        self._linker = linker_for(self.model.policy, link, species, index, snapshot)

    @property
    def checksum(self) -> str:
        """Changes whenever the model or the index of gene ids does."""
        if self._linker is None:
            return self.model.checksum
        return hashlib.sha256((self.model.checksum + self._linker.checksum).encode()).hexdigest()

    def tag(self, text: str) -> list[Mention]:
        document = Document("", text)
        self.annotate([document])
        return document.mentions

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """Tag many texts, a batch at a time, which is several times as fast as one by one."""
        if isinstance(texts, str):
            raise TypeError("pipe() takes many texts; tag() takes one")
        documents = (Document(str(n), text) if isinstance(text, str) else text for n, text in enumerate(texts, 1))
        for batch in batches(documents):
            self._annotate(batch)
            yield from batch

    def annotate(self, documents: Sequence[Document]) -> None:
        """Give each document its layer of found mentions."""
        for batch in batches(documents):
            self._annotate(batch)

    def _annotate(self, documents: list[Document]) -> None:
        model, policy = self.model, self.model.policy
        batch, given = tokens_for(model, documents)
        scores, types, facts = model.scorer.from_tokens(batch, given)
        abbreviations = [find_abbreviations(text) for text in batch.texts] if model.reranker or self._linker else []
        if policy.merge == AVERAGE:
            table = layers.candidates(model.members(scores), batch, policy)
            del scores  # a third of the memory that a book takes
            context = None if facts is None else Context(batch, types, facts, abbreviations)
            found = stages.choose(model, table, context, self.threshold)
        else:
            directions = [list(model.members(scores, backward)) for backward in (False, True)]
            sources = [layers.layers(members, batch, policy) for members in directions if members]
            found = stages.merge_as_model(model, documents, sources, self.threshold)
        for document, mentions in zip(documents, found, strict=True):
            document.set_layer(FOUND, Layer(mentions))
        if policy.pair_brackets:
            fix_parens(documents)
        if self._linker:
            self._linker.annotate(documents, abbreviations)


def linker_for(
    policy: Policy,
    link: bool | None,
    species: str | None,
    index: str | os.PathLike[str] | Index | None,
    snapshot: bool = False,
) -> Linker | None:
    if link is None:
        link = policy.link or species is not None or index is not None
    return Linker(index, species, snapshot) if link else None


def tokens_for(model: TaggerModel, documents: Sequence[Document]) -> tuple[TokenBatch, dict[str, Column]]:
    """The tokens that the model works on, and the columns that it takes from the input. Documents keep their own."""
    featurizer, keep_words = model.featurizer, model.policy.keep_words
    if not (keep_words or featurizer.input_columns):
        return scan(documents), {}
    copies = [copy.copy(document) for document in documents]
    tokenize(copies, keep_words)
    return gather(copies), featurizer.given_columns(copies)
