"""Two taggers compared at each kind of label transition (Chang et al., Table 7).

A transition is named in the tagger's own direction of reading: for a backward one, B is a mention's last token.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from genepipe.core import Document, Mention, Spans
from genepipe.core.labels import token_spans
from genepipe.core.text.tokenizer import cut_tokens
from genepipe.scoring.mentions import Score
from genepipe.tagging.decoding.decoder import CrfDecoder
from genepipe.tagging.taggers import Taggers

TRANSITIONS = ("O,O", "O,B", "B,O", "B,B", "B,I", "I,O", "I,B", "I,I")


def errors(score: Score, documents: Sequence[Document], backward: bool) -> Counter[str]:
    """For each gold transition, how many of its second tokens have another label or type in the prediction."""
    pairs, counts = {pair.id: pair for pair in score.pairs}, Counter[str]()
    for document in documents:
        if pair := pairs.get(document.id):
            batch = cut_tokens([document])
            tokens = _without_spaces(batch.spans) if score.scheme == "bc2gm" else batch.spans
            labels = list(zip(*(_labels(tokens, own, backward) for own in (pair.gold, pair.predicted)), strict=True))
            for first, after in pairwise(batch.sentence_bounds.tolist()):
                sentence = labels[first:after][:: -1 if backward else 1]
                for (before, _), (gold, predicted) in pairwise([("O", "O"), *sentence]):
                    counts[f"{before[0]},{gold[0]}"] += gold != predicted
    return counts


def predicates(model: Taggers) -> Counter[str] | None:
    """How many features speak for each transition. None unless the model is one CRF with the scheme `pairs`.

    MALLET gives a feature a weight only for the transitions that it was seen with. Here it has one for each, and
    the unseen ones are negative, so the positive ones are counted.
    """
    decoder, *others = model.decoders
    if others or not isinstance(decoder, CrfDecoder) or decoder.chain.states.scheme != "pairs":
        return None
    table, counts = model.weights, Counter[str]()
    weights = table.values[: len(table.index) * table.outputs].reshape(-1, table.outputs)
    for name, count in zip(decoder.chain.states.names, (weights > 0).sum(axis=0).tolist(), strict=True):
        before, _, label = name.partition(">")
        counts[f"{before[0]},{label[0]}"] += count
    return counts


def differences(first: Counter[str] | None, second: Counter[str] | None) -> list[float | None]:
    """By how many percent `second` exceeds `first`, for each of TRANSITIONS and in total."""
    if first is None or second is None:
        return [None] * (len(TRANSITIONS) + 1)
    counts = [*((first[name], second[name]) for name in TRANSITIONS), (first.total(), second.total())]
    return [100 * (after - before) / before if before else None for before, after in counts]


def _without_spaces(tokens: Spans) -> Spans:
    sizes = tokens[:, 1] - tokens[:, 0]
    return np.column_stack([sizes.cumsum() - sizes, sizes.cumsum()]).astype(np.int32)


def _labels(tokens: Spans, mentions: Sequence[Mention], backward: bool) -> list[str]:
    labels = ["O"] * len(tokens)
    for first, after, kind in token_spans(tokens, mentions):
        labels[first:after] = [f"I-{kind}"] * (after - first)
        labels[after - 1 if backward else first] = f"B-{kind}"
    return labels
