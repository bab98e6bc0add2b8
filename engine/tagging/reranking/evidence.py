"""A row of evidence for each candidate span, and for each repeat of a likely name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core.text.normalize import normalize_all
from genepipe.core.text.tokenizer import Indices, TokenBatch
from genepipe.tagging.decoding.lattice import Floats
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.merging.candidates import CandidateTable
from genepipe.tagging.reranking import _evidence, _repeats

Abbreviations = Sequence[Sequence[tuple[int, int, int, int]]]  # for each document, from `find_abbreviations`

_LEAST_TO_REPEAT = 0.15


class Context(NamedTuple):
    """What the evidence is drawn from."""

    batch: TokenBatch
    types: Indices
    facts: NDArray[np.uint64]  # `Describer.facts` of each word type
    abbreviations: Abbreviations


def evidence_width(taggers: int, types: int) -> int:
    """The kernel's columns, each posterior and their mean on two scales, and the type."""
    return _evidence.WIDTH + 2 * (taggers + 1) + types


def is_ruled_out(evidence: Floats) -> NDArray[np.bool_]:
    """True for a span with an unpaired bracket, a cited author, a panel label, or a run of bases."""
    return evidence[:, _evidence.RULED_OUT_COLUMN] > 0


class Describer:
    def __init__(self, lexicon: Lexicon, types: Sequence[str]) -> None:
        self._lexicon, self._types = lexicon, sorted(types)

    def facts(self, plain_words: list[str]) -> NDArray[np.uint64]:
        return np.concatenate([self._lexicon.facts(plain_words), _repeats.word_traits(plain_words)], axis=1)

    def context(self, batch: TokenBatch, abbreviations: Abbreviations) -> Context:
        words, types = batch.words()
        return Context(batch, types, self.facts(normalize_all(words)), abbreviations)

    def describe(self, table: CandidateTable, context: Context) -> tuple[CandidateTable, Floats]:
        """`table`, which counts tokens, with the repeats added, and the evidence for each of its rows."""
        batch, types, facts, abbreviations = context
        table = table._replace(spans=table.spans_typed_as(self._types), type_names=self._types)
        defined = _repeats.abbreviation_tokens(batch, abbreviations)
        repeats = _repeats.repeats(table.spans, table.average(), _LEAST_TO_REPEAT, batch, types, facts)
        unscored = table._replace(spans=repeats, posteriors=np.empty((len(repeats), 0), np.float32))
        table = CandidateTable.join([table, unscored])
        rows = np.zeros((len(table.spans), evidence_width(table.posteriors.shape[1], len(self._types))), np.float32)
        _evidence.Evidence(table, types, facts, self._lexicon, rows).fill(batch.document_bounds, defined)
        return table, rows
