"""A row of evidence for each candidate span, and for each repeat of a likely name."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats
from genepipe.core.batch import Batch
from genepipe.core.candidates import CandidateTable
from genepipe.core.text.normalize import normalize_all
from genepipe.core.text.type_cache import Tables, TypeCache
from genepipe.errors import UsageError
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.reranking import _evidence, _repeats

_LEAST_TO_REPEAT = 0.15
_CACHE_BYTES = 24 << 20


def evidence_width(taggers: int, types: int) -> int:
    """The kernel's columns, each posterior and their mean on two scales, and the type."""
    return _evidence.WIDTH + 2 * (taggers + 1) + types


def is_ruled_out(evidence: Floats) -> NDArray[np.bool_]:
    """True for a span with an unpaired bracket, a cited author, a panel label, or a run of bases."""
    return evidence[:, _evidence.RULED_OUT_COLUMN] > 0


class Describer:
    def __init__(self, resources: Sequence[object], types: Sequence[str]) -> None:
        lexicons = [resource for resource in resources if isinstance(resource, Lexicon)]
        if not lexicons:
            raise UsageError("a reranker needs a lexicon; use features that have each(lexicon), such as standard")
        self._lexicon, self._types = lexicons[0], sorted(types)
        self._cache = TypeCache(_CACHE_BYTES)

    def describe(self, table: CandidateTable, batch: Batch) -> tuple[CandidateTable, Floats]:
        """`table` in tokens and with the repeats added, and the evidence for each of its rows."""
        tokens = batch.tokens
        types, known = self._cache.of_words(tokens, self._facts)
        table = table.in_tokens(tokens)
        table = table._replace(spans=table.spans_typed_as(self._types), type_names=self._types)
        repeats = _repeats.repeats(table.spans, table.average(), _LEAST_TO_REPEAT, tokens, types, known["facts"])
        unscored = table._replace(spans=repeats, posteriors=np.empty((len(repeats), 0), np.float32))
        table = CandidateTable.join([table, unscored])
        rows = np.zeros((len(table.spans), evidence_width(table.posteriors.shape[1], len(self._types))), np.float32)
        defined = _repeats.abbreviation_tokens(tokens, batch.abbreviations)
        _evidence.Evidence(table, types, known["facts"], self._lexicon, rows).fill(tokens.document_bounds, defined)
        return table, rows

    def _facts(self, words: list[str]) -> Tables:
        plain = normalize_all(words)
        return {"facts": np.hstack([self._lexicon.facts(plain), _repeats.word_traits(plain)])}
