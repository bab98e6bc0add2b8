"""From a batch's scores to candidates, mentions and n-best lists."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from genepipe.core import Layer, Solution
from genepipe.core.text.tokenizer import TokenBatch
from genepipe.tagging.decoding.decoder import Decoder
from genepipe.tagging.decoding.lattice import Floats, Lattice
from genepipe.tagging.merging.candidates import CandidateTable
from genepipe.tagging.model import Policy

Member = tuple[Decoder, Floats]


def candidates(members: Iterable[Member], batch: TokenBatch, policy: Policy) -> CandidateTable:
    tables = []
    for decoder, scores in members:
        spans, posteriors = decoder.lattice(scores, batch.sentence_bounds).span_posteriors(policy.floor)
        tables.append(CandidateTable.of_tokens(batch, spans, decoder.types, posteriors))
    return CandidateTable.join(tables)


def layers(members: Sequence[Member], batch: TokenBatch, policy: Policy, nbest: int = 0) -> list[Layer]:
    """One direction's layer for each document. Best paths and n-best lists are those of its first tagger."""
    shown = table = candidates(members, batch, policy)
    decoder, scores = members[0]
    if policy.viterbi:
        lattice = decoder.lattice(scores, batch.sentence_bounds)
        spans = lattice.chain.states.spans(decoder.best_path(scores, lattice), batch.sentence_bounds)
        shown = CandidateTable.join(
            [CandidateTable.of_tokens(batch, spans, decoder.types, np.ones(len(spans), np.float32)), table]
        )
        rows, confidence = np.flatnonzero(shown.posteriors[:, 0]), shown.posteriors[:, 1]
    else:
        confidence = table.average()
        rows = table.choose(confidence, policy.threshold)
    results = [Layer(*fields) for fields in zip(shown.mentions(rows, confidence), table.by_text(), strict=True)]
    if nbest:
        solutions = _solutions(decoder.lattice(scores, batch.sentence_bounds), batch, nbest)
        for layer, (first, after) in zip(results, pairwise(batch.document_sentences.tolist()), strict=True):
            layer.nbest = solutions[first:after]
    return results


def _solutions(lattice: Lattice, batch: TokenBatch, count: int) -> list[list[Solution]]:
    states, bounds = lattice.chain.states, batch.sentence_bounds
    solutions: list[list[Solution]] = [[] for _ in bounds[1:]]
    for path, costs in zip(*lattice.nbest(count), strict=True):
        spans = states.spans(path, bounds)
        names = [states.types[kind] for kind in spans[:, 2].tolist()]
        starts, ends = batch.spans[spans[:, 0], 0].tolist(), batch.spans[spans[:, 1] - 1, 1].tolist()
        found = list(zip(starts, ends, names, strict=True))
        cuts = pairwise(spans[:, 0].searchsorted(bounds).tolist())
        for own, cost, (first, after) in zip(solutions, costs.tolist(), cuts, strict=True):
            if cost < np.inf:
                own.append(Solution(cost, found[first:after]))
    return solutions
