"""A row of evidence for each candidate span, and for each repeat of a likely name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.decoding.lattice import Floats
from genepipe.decoding.states import TokenSpans
from genepipe.lexicons.lexicon import Lexicon
from genepipe.merging.candidates import CandidateTable, Placer
from genepipe.reranking import _evidence, _repeats
from genepipe.text.type_cache import Tables, TypeCache
from genepipe.text.normalize import normalize
from genepipe.text.tokenizer import TokenBatch

Abbreviations = Sequence[Sequence[tuple[int, int, int, int]]]  # for each document, from `find_abbreviations`

_LEAST_TO_REPEAT = 0.15
_CACHE_BYTES = 24 << 20


class Described(NamedTuple):
    table: CandidateTable
    spans: TokenSpans
    evidence: Floats


def evidence_width(taggers: int, types: int) -> int:
    return _evidence.WIDTH + 2 * (taggers + 1) + types


def is_unpaired(evidence: Floats) -> NDArray[np.bool_]:
    return evidence[:, _evidence.UNPAIRED_COLUMN] > 0


class Describer:
    def __init__(self, lexicon: Lexicon, types: Sequence[str]) -> None:
        self._lexicon, self._types = lexicon, list(types)
        self._cache = TypeCache(_CACHE_BYTES)

    def describe(self, table: CandidateTable, placer: Placer, abbreviations: Abbreviations) -> Described:
        batch = placer.batch
        types, known = self._cache.lookup(batch, self._facts)
        facts = known["facts"]
        repeats = _repeats.repeats(
            placer.token_spans(table),
            table.average(),
            _LEAST_TO_REPEAT,
            table.text_bounds(),
            batch.document_sentences,
            batch.sentence_bounds,
            types,
            facts,
        )
        table = CandidateTable.join(
            [table, placer.table(repeats, table.type_names, np.empty((len(repeats), 0), np.float32))]
        )
        spans, mean = placer.token_spans(table), table.average()
        rows = np.zeros((len(table), evidence_width(table.posteriors.shape[1], len(self._types))), np.float32)

        counts = [len(own) for own in abbreviations]
        offsets = np.array([entry for own in abbreviations for entry in own], np.int64).reshape(-1, 4)
        defined = placer.tokens_from(offsets + np.repeat(table.origins[:-1], counts)[:, None])
        lexicon = self._lexicon
        kernel = _evidence.Evidence(spans, mean, types, facts, lexicon.index, lexicon.entries, rows, len(defined))
        kernel.fill(batch.document_bounds, table.text_bounds(), defined, np.cumsum([0, *counts], dtype=np.int32))

        posteriors = np.column_stack([mean, table.posteriors])
        odds = np.sqrt(np.sqrt(posteriors)) - np.sqrt(np.sqrt(np.maximum(1 - posteriors, 0)))
        own_types = np.searchsorted(self._types, table.type_names)[table.types, None] == np.arange(len(self._types))
        rows[:, _evidence.WIDTH :] = np.hstack([posteriors, odds, own_types])
        return Described(table, spans, rows)

    def _facts(self, words: list[str]) -> Tables:
        plain = [word if word.isascii() else normalize(word) for word in words]
        return {"facts": np.hstack([self._lexicon.facts(plain), _repeats.word_traits(plain)])}
