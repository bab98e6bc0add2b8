"""What `tag-fwd`, `tag-bwd` and `merge` do to a batch of documents."""

from collections.abc import Callable, Sequence

from genepipe.core import Document, Layer, Mention
from genepipe.core.text._abbreviations import find_abbreviations
from genepipe.core.text.tokenizer import gather
from genepipe.tagging import layers
from genepipe.tagging.merging.candidates import CandidateTable
from genepipe.tagging.merging.rules import SET_RULES
from genepipe.tagging.model import AVERAGE, Policy, TaggerModel
from genepipe.tagging.reranking.evidence import Context

LAYER_NAMES = {False: "fwd", True: "bwd"}


def add_layer(
    model: TaggerModel,
    documents: Sequence[Document],
    backward: bool,
    *,
    name: str | None = None,
    policy: Policy | None = None,
    nbest: int = 0,
) -> None:
    """Tag featurized documents in one direction. A model with no tagger in that direction adds nothing."""
    if not any(decoder.backward == backward for decoder in model.decoders):
        return
    batch = gather(documents)
    scores = model.scorer.from_columns(model.featurizer.read_columns(documents), batch.sentence_bounds)
    results = layers.layers(list(model.members(scores, backward)), batch, policy or model.policy, nbest)
    for document, layer in zip(documents, results, strict=True):
        document.set_layer(name or LAYER_NAMES[backward], layer)


def average(documents: Sequence[Document], sources: Sequence[Sequence[Layer]], threshold: float) -> list[list[Mention]]:
    """Posterior averaging. Each of `sources` has a layer for every document."""
    return _averaged(_joined(documents, sources), threshold)


def combine(
    rule: Callable[[Sequence[Layer]], list[Mention]], sources: Sequence[Sequence[Layer]], threshold: float | None
) -> list[list[Mention]]:
    """Apply a rule over one document's layers to every document."""
    merged = map(rule, zip(*sources, strict=True))
    return [[m for m in mentions if m.score is None or m.score >= (threshold or 0)] for mentions in merged]


def merge_as_model(
    model: TaggerModel, documents: Sequence[Document], sources: Sequence[Sequence[Layer]], threshold: float | None
) -> list[list[Mention]]:
    if model.policy.merge != AVERAGE:
        return combine(SET_RULES[model.policy.merge], sources, threshold)
    table = _joined(documents, sources)
    if model.reranker is None or not model.reranker.fits(table):
        return choose(model, table, None, threshold)
    batch = gather(documents)
    context = model.reranker.describer.context(batch, [find_abbreviations(text) for text in batch.texts])
    return choose(model, table.in_tokens(batch), context, threshold)


def choose(
    model: TaggerModel, table: CandidateTable, context: Context | None, threshold: float | None
) -> list[list[Mention]]:
    """Each document's mentions, from the candidates of all the model's taggers. A reranker needs the `context`."""
    least = model.policy.threshold if threshold is None else threshold
    if model.reranker is None or context is None:
        return _averaged(table, least)
    table, confidences, ranks = model.reranker.rescore(table, context)
    return table.mentions(table.choose(confidences, least, ranks), confidences)


def _averaged(table: CandidateTable, threshold: float) -> list[list[Mention]]:
    scores = table.average()
    return table.mentions(table.choose(scores, threshold), scores)


def _joined(documents: Sequence[Document], sources: Sequence[Sequence[Layer]]) -> CandidateTable:
    texts = [document.text for document in documents]
    return CandidateTable.join([CandidateTable.of_layers(texts, source) for source in sources])
