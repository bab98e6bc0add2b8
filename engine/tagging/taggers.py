"""Chain taggers that share their features and one table of weights, and the layers that they give."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from genepipe.core import Solution
from genepipe.core.batch import Batch, LayerTable
from genepipe.core.candidates import UNSHOWN, CandidateTable
from genepipe.core.model_file import Arrays, Stored, nested, part
from genepipe.core.text.tokenizer import Tokens
from genepipe.tagging.decoding.decoder import Decoder, restore_decoder
from genepipe.tagging.decoding.lattice import Lattice, with_posteriors
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.scorer import Scorer, Scores, Unscored, floats
from genepipe.tagging.weights import WeightTable

Member = tuple[Decoder, Scores]  # a tagger, and its scores for each token
FLOOR = 0.01  # the least posterior of a candidate


@dataclass(frozen=True, eq=False)
class Taggers:
    featurizer: Featurizer
    weights: WeightTable
    decoders: Sequence[Decoder]  # the forward ones first

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: Arrays, featurizer: Featurizer) -> Taggers:
        decoders = [restore_decoder(own, part(f"decoder{n}", arrays)) for n, own in enumerate(settings["decoders"])]
        if not decoders:
            raise ValueError("it has no tagger")
        outputs = sum(decoder.outputs for decoder in decoders)
        weights = WeightTable(part("weights", arrays), outputs, len(featurizer.features.templates))
        return cls(featurizer, weights, decoders)

    def stored(self) -> Stored:
        """Without the featurizer."""
        arrays = nested("weights", self.weights.arrays)
        for number, decoder in enumerate(self.decoders):
            arrays |= nested(f"decoder{number}", decoder.arrays)
        return {"decoders": [decoder.settings for decoder in self.decoders]}, arrays

    @property
    def types(self) -> list[str]:
        return list(dict.fromkeys(name for decoder in self.decoders for name in decoder.types))

    @property
    def directions(self) -> set[bool]:
        """True is backward. A network sees both sides at once, so it stands for either direction."""
        return {False, True} if self.decoders[0].kind == "network" else {own.backward for own in self.decoders}

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.featurizer, self.weights, self.decoders)

    def members(self, batch: Batch) -> list[Member]:
        """Columns that were never made cannot have been edited, so then each word type is scored from its spelling."""
        if batch.featurizer is self.featurizer:
            scores = self.scorer.from_tokens(batch.tokens, self.featurizer.given_columns(batch))
        else:
            scores = self.scorer.from_columns(self.featurizer.read_columns(batch), batch.tokens.sentence_bounds)
        if isinstance(scores, Unscored):
            return [(self.decoders[0], scores)]
        edges = pairwise(accumulate((decoder.width for decoder in self.decoders), initial=0))
        return [(decoder, scores[:, first:after]) for decoder, (first, after) in zip(self.decoders, edges, strict=True)]


def candidates(members: Iterable[Member], tokens: Tokens, floor: float = FLOOR) -> CandidateTable:
    tables = []
    for decoder, scores in members:
        if isinstance(scores, Unscored):
            spans, posteriors = with_posteriors(scores.spans(floor))
        else:
            spans, posteriors = decoder.likely_spans(scores, tokens.sentence_bounds, floor)
        tables.append(CandidateTable.of_tokens(tokens, spans, decoder.types, posteriors))
    # A small network lists its spans in order, by its own numbers for the types.
    is_in_order = isinstance(scores, Unscored) and decoder.types == sorted(decoder.types)
    return tables[0] if is_in_order and len(tables) == 1 else CandidateTable.join(tables)


def layer_of(
    members: Sequence[Member],
    tokens: Tokens,
    floor: float,
    threshold: float | None,
    nbest: int,
    shown: Container[str] | None,
) -> LayerTable:
    """The spans that reach `threshold`, or with None the first tagger's best path. N-best lists are the first's too."""
    table, (decoder, scores), bounds = candidates(members, tokens, floor), members[0], tokens.sentence_bounds
    solutions = _solutions(decoder.lattice(floats(scores), bounds), tokens, nbest, shown) if nbest else None
    names = [name if not shown or name in shown else UNSHOWN + name for name in table.type_names]
    marked = table.renamed(names)
    if threshold is not None:
        return LayerTable(lambda: table.best(threshold).only(shown), marked, solutions)
    spans = decoder.best_spans(floats(scores), bounds)
    path = CandidateTable.of_tokens(tokens, spans, decoder.types, np.ones(len(spans), np.float32))
    both = CandidateTable.join([path, table])
    on_path = both.posteriors[:, 0].nonzero()[0].astype(np.int32)
    return LayerTable(lambda: both.mentions(on_path, both.posteriors[:, 1]).only(shown), marked, solutions)


def _solutions(
    lattice: Lattice, tokens: Tokens, count: int, shown: Container[str] | None
) -> list[list[list[Solution]]]:
    """For each sentence of each document."""
    states, bounds = lattice.chain.states, tokens.sentence_bounds
    solutions: list[list[Solution]] = [[] for _ in bounds[1:]]
    for path, costs in zip(*lattice.nbest(count), strict=True):
        spans = states.spans(path, bounds)
        names = [states.types[kind] for kind in spans[:, 2].tolist()]
        starts, ends = tokens.spans[spans[:, 0], 0].tolist(), tokens.spans[spans[:, 1] - 1, 1].tolist()
        found = list(zip(starts, ends, names, strict=True))
        cuts = pairwise(spans[:, 0].searchsorted(bounds).tolist())
        for own, cost, (first, after) in zip(solutions, costs.tolist(), cuts, strict=True):
            if cost < np.inf:
                own.append(Solution(cost, [span for span in found[first:after] if shown is None or span[2] in shown]))
    return [solutions[first:after] for first, after in pairwise(tokens.document_sentences.tolist())]
