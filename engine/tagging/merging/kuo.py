"""Kuo et al.'s integration of the top ten solutions of each direction, with a dictionary."""

import lzma
import math
import os
from collections.abc import Container, Iterable, Sequence

import numpy as np

from genepipe.core import Document, Layer, Mention, Solution
from genepipe.core.candidates import SCORE_DIGITS
from genepipe.core.model_file import Arrays, ModelFile, checked
from genepipe.core.text.normalize import normalize
from genepipe.errors import DataError
from genepipe.vocabulary.names import read_names

TOP = 10
SHORTEST_TERM = 4  # characters
HUGO, KIND = "hugo", "names"


def read_dictionary(path: str | os.PathLike[str] | None = None) -> frozenset[str]:
    """The user's list of names, or else the HUGO symbols and aliases."""
    if path is not None:
        if not (names := frozenset(map(normalize, read_names(path)))):
            raise DataError(f"{path}: the dictionary is empty; write a name on each line")
        return names
    file = ModelFile.open(HUGO, KIND)
    with file.validating():
        return frozenset(lzma.decompress(checked(file.arrays, "names.xz", np.uint8, None).data).decode().splitlines())


def integrate(document: Document, layers: Sequence[Layer], dictionary: Container[str]) -> list[Mention]:
    """For each sentence, the best shared solution, and the dictionary's terms from all the others.

    A mention's confidence is the probability of the solutions that have it, averaged over the layers.
    """
    lists = [layer.nbest for layer in layers if layer.nbest is not None]
    if len(lists) < len(layers):
        raise DataError(f"document {document.id} has no n-best lists; give tag-fwd and tag-bwd --nbest {TOP}")
    if len({len(sentences) for sentences in lists}) > 1:
        raise DataError(f"document {document.id} has other sentences in each layer; tokenize it once for all taggers")
    mentions = []
    for sentence in zip(*lists, strict=True):
        tops = [solutions[:TOP] for solutions in sentence]
        masses: dict[tuple[int, int, str], float] = {}
        for solution in (solution for solutions in tops for solution in solutions):
            for span in solution.spans:
                masses[span] = masses.get(span, 0) + math.exp(-max(solution.cost, 0)) / len(tops)
        chosen = best_shared(tops)
        for span in sorted(masses):
            term = document.text[span[0] : span[1]]
            if span in chosen or (len(term) >= SHORTEST_TERM and normalize(term) in dictionary):
                mentions.append(document.mention(*span, round(min(masses[span], 1), SCORE_DIGITS)))
    return mentions


def best_shared(tops: Sequence[Sequence[Solution]]) -> frozenset[tuple[int, int, str]]:
    """The solution in every list whose costs sum to least. If there is none, the likeliest in any list."""
    costs = [{frozenset(solution.spans): solution.cost for solution in reversed(solutions)} for solutions in tops]
    totals = [(sum(own[spans] for own in costs), spans) for spans in costs[0] if all(spans in own for own in costs)]
    offers = totals or [(cost, spans) for own in costs for spans, cost in own.items()]
    return min(offers, key=lambda offer: offer[0], default=(0.0, frozenset()))[1]


def packed_dictionary(names: Iterable[str]) -> Arrays:
    """The arrays of a model like `hugo`."""
    kept = sorted({name for name in map(normalize, names) if len(name) >= SHORTEST_TERM})
    return {"names.xz": np.frombuffer(lzma.compress("\n".join(kept).encode()), np.uint8)}
