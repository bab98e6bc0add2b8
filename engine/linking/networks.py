"""The three small networks that choose: their features' names, their weights, and fitting them."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Floats
from genepipe.linking import _organisms, _ranking
from genepipe.linking._lookup import Kind, Note, Trait, Way

HIDDEN = 16  # as _choices.pxd has it
ORGANISM, MEANING, MEMBER = STAGES = ("organism", "meaning", "member")
_STEPS, _BATCH_CHOICES, _RATE = 1500, 512, 0.02


def _named(*members: Iterable[Enum]) -> list[str]:
    return [member.name.lower() for own in members for member in own]


@cache
def feature_names(stage: str) -> list[str]:
    """In the order of the kernel's columns."""
    if stage == MEANING:
        name = _named(list(Note)[: _ranking.NameFeature.IS], _ranking.NameFeature)
        match = _named(list(Kind)[: Kind.NOTE], Way, _ranking.MatchFeature)
        group = _named(list(Trait)[: _ranking.GroupFeature.NAMED_AGAIN], _ranking.GroupFeature)
        parts = {"none": name, "none, short": name, "name": name, "match": match, "short": match, "group": group}
    else:
        shared, own = (
            (_organisms.OrganismFeature, _organisms.RealmFeature)
            if stage == ORGANISM
            else (_organisms.MemberFeature, _organisms.MemberRealmFeature)
        )
        parts = {"any": _named(shared)} | dict.fromkeys(_named(_organisms.Realm), _named(own))
    return [f"{part}: {feature}" for part, features in parts.items() for feature in features]


def placed(stage: str, names: Sequence[str], weights: Floats) -> Floats:
    """Stored weights in the kernel's order. A feature that they do not name counts for nothing."""
    columns = {name: column for column, name in enumerate([*feature_names(stage), "output"])}
    result = np.zeros((len(columns), HIDDEN), np.float32)
    result[[*map(columns.__getitem__, names), -1]] = weights
    if not (np.abs(result) < 1e3).all():
        raise ValueError("a weight is out of range")
    return result


def linear(stage: str, weights: Mapping[str, float]) -> Floats:
    rows = np.zeros((len(weights) + 1, HIDDEN), np.float32)
    rows[:-1, 0] = list(weights.values())
    return placed(stage, list(weights), rows)


class Example(NamedTuple):
    features: Floats  # (options, width)
    right: NDArray[np.bool_]  # any of these will do
    weight: float


def fit_network(stage: str, examples: Sequence[Example], penalty: float, hidden_penalty: float) -> Floats:
    """By the likelihood of the right options. Column 0 is linear, and the last row sums the others' hidden units."""
    from genepipe.nn.perceptron import Plan, fit_perceptron

    weights = linear(stage, {})
    if not examples:
        return weights
    right = np.concatenate([example.right for example in examples])
    sizes = [len(example.right) for example in examples]
    choice, shares = np.repeat(np.arange(len(sizes)), sizes), np.repeat([e.weight for e in examples], sizes)

    def slope(scores: Floats, rows: NDArray[np.intp]) -> Floats:
        """Of log Σ exp(score) − log Σ exp(right score), for each choice."""
        opens = np.diff(choice[rows], prepend=-1) != 0
        starts, owners = opens.nonzero()[0], opens.cumsum() - 1
        mass = np.exp(scores[:, 0] - np.maximum.reduceat(scores[:, 0], starts)[owners], dtype=np.float64) + 1e-30
        total, good = (np.add.reduceat(part, starts)[owners] for part in (mass, mass * right[rows]))
        return np.asarray(shares[rows] * mass * (1 / total - right[rows] / good), np.float32)[:, None]

    epochs = min(-(-_STEPS // -(-len(sizes) // _BATCH_CHOICES)), 400)
    plan = Plan(HIDDEN - 1, 1, hidden_penalty, penalty, epochs, _BATCH_CHOICES, _RATE)
    fitted = fit_perceptron(np.concatenate([e.features for e in examples]), slope, plan, np.cumsum([0, *sizes]))
    weights[:-1], weights[-1, 1:] = np.hstack([fitted["direct"], fitted["first"]]), fitted["second"][:, 0]
    return weights
