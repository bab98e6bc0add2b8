"""Sullivan and Vantimitta's feature selection (section 2.2.2), and their leave-one-out ablation (Table 2.3.1)."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence

from genepipe.papers.trials import Outcome, Subset

Objective = Callable[[Outcome], float]
OBJECTIVES: dict[str, Objective] = {
    "overall": lambda outcome: outcome.f1,
    "sum": lambda outcome: sum(outcome.by_type),  # a rare type counts as much as a frequent one
}
RESTART_CHANCE = 0.15
FLIPS = 0.5  # expected in one step


def best_of(outcomes: Mapping[Subset, Outcome], permanent: Subset, objective: Objective) -> Subset:
    """Of equally good sets, the smallest."""
    eligible = (subset for subset in outcomes if subset >= permanent)
    return max(eligible, key=lambda subset: (objective(outcomes[subset]), -len(subset)), default=permanent)


def hill_climb(
    templates: Sequence[str], permanent: Subset, outcomes: Mapping[Subset, Outcome], objective: Objective, seed: int
) -> Iterator[Subset]:
    """The sets to try, until there is none left. The caller adds to `outcomes` as they come in.

    Each trial has its own random numbers, so a resumed search goes on as if it had never stopped.
    """
    optional = [template for template in templates if template not in permanent]
    tried = {subset for subset in outcomes if subset >= permanent}
    while len(tried) < 2 ** len(optional):
        chance, best = random.Random(f"{seed} {len(tried)}"), best_of(outcomes, permanent, objective)
        subset = permanent
        if subset in tried:
            restart = chance.random() < RESTART_CHANCE
            subset = permanent if restart else _neighbour(chance, optional, best, tried)
        while subset in tried:
            subset = permanent | {template for template in optional if chance.random() < 0.5}
        tried.add(subset)
        if subset:
            yield subset


def _neighbour(chance: random.Random, optional: Sequence[str], best: Subset, tried: set[Subset]) -> Subset:
    """An untried set near `best`, or `best` itself if none turns up."""
    for _ in range(1000):
        subset = best ^ {template for template in optional if chance.random() < FLIPS / len(optional)}
        if subset not in tried:
            return subset
    return best


def leave_one_out(templates: Sequence[str], permanent: Subset) -> dict[str | None, Subset]:
    """The whole set under None, and under each template the set without it."""
    whole = frozenset(templates)
    return {None: whole, **{name: whole - {name} for name in templates if name not in permanent and len(whole) > 1}}
