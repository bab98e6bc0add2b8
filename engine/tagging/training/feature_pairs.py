"""Pairs of features that stand in for YamCha's quadratic kernel."""

from dataclasses import replace
from itertools import combinations, product

from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.features.templates import Conjunction, Window

# Of each group, the first column that the set has. All pairs of all columns would be thousands of features a token.
_GROUPS = (("lower", "word"), ("pos",), ("kind", "brief", "shape"))
PAIR_VALUE = 0.5


def with_pairs(featurizer: Featurizer) -> Featurizer:
    """Pair the token's word, part of speech and shape with each other, and with those of both neighbours."""
    features = featurizer.features
    present = [t.column for t in features.templates if isinstance(t, Window) and not t.operator]
    columns = [found[0] for group in _GROUPS if (found := [name for name in group if name in present])] or present[:1]
    pairs = [((a, 0), (b, 0)) for a, b in combinations(columns, 2)]
    pairs += [((a, offset), (b, offset + 1)) for offset, a, b in product((-1, 0), columns, columns)]
    added = {Conjunction(terms): PAIR_VALUE for terms in pairs}
    return Featurizer(
        replace(features, templates=features.templates | (added | features.templates)), featurizer.resources
    )
