"""A row of evidence for each candidate span, and for each repeat of a likely name."""

from collections.abc import Container, Sequence
from itertools import pairwise

import numpy as np

from genepipe.core import _spans
from genepipe.core.batch import Batch
from genepipe.core.candidates import CandidateTable
from genepipe.errors import UsageError
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.reranking import _evidence, _repeats

_LEAST_TO_REPEAT = 0.15


def feature_names(taggers: int, types: Sequence[str]) -> list[str]:
    """The kernel's columns, each posterior and their mean on two scales, and the type."""
    places = sorted((place, name.lower()) for name, place in vars(_evidence).items() if name.isupper())
    own = [
        name + str(n) * (after > first + 1)
        for (first, name), (after, _) in pairwise(places)
        for n in range(after - first)
    ]
    scaled = [f"{scale}{n or ''}" for scale in ("posterior", "odds") for n in range(taggers + 1)]
    return [*own, *scaled, *(f"type:{name}" for name in sorted(types))]


class Describer:
    """With `short_forms`, the short form of a likely name is a candidate too."""

    def __init__(self, resources: Sequence[object], types: Sequence[str], short_forms: bool = True) -> None:
        lexicons = [resource for resource in resources if isinstance(resource, Lexicon)]
        if not lexicons:
            raise UsageError("a reranker needs a lexicon; use features that have each(lexicon), such as standard")
        self._lexicon, self._types, self._short_forms = lexicons[0], sorted(types), short_forms

    def describe(
        self, table: CandidateTable, batch: Batch, shown: Container[str] | None = None
    ) -> tuple[CandidateTable, _evidence.Evidence]:
        """`table` in tokens and with the repeats added, and the evidence for its rows."""
        tokens = batch.tokens
        facts, own_facts = self._lexicon.facts(tokens), tokens.word_types.facts(_repeats.word_traits)
        table = table.in_tokens(tokens)
        spans, defined = table.spans_typed_as(self._types), _repeats.abbreviation_tokens(tokens, batch.abbreviations)
        seeds = defined if self._short_forms else defined[:0]
        repeats = _repeats.repeats(spans, table.average(), _LEAST_TO_REPEAT, tokens, facts, seeds)
        spans, posteriors = _spans.join([spans, repeats], [table.posteriors, np.empty((len(repeats), 0), np.float32)])
        table = CandidateTable(table.texts, table.origins, table.tokens, spans, self._types, posteriors)
        wanted = [shown is None or name in shown for name in self._types]
        return table, _evidence.Evidence(table, tokens, facts, own_facts, self._lexicon, defined, wanted)
