"""Which entity types are scored, and under which names."""

from collections.abc import Iterable, Set

from genepipe.entities.gene import GENE, counts_as_gene
from genepipe.errors import DataError, UsageError

TypeMap = dict[str, str]  # a type as annotated, and its name in the score; types that it lacks are left out


def parse_types(rules: Iterable[str]) -> TypeMap:
    """Each rule is `NAME`, or `NAME=A,B` to count the types A and B as NAME."""
    types: TypeMap = {}
    for rule in rules:
        name, equals, members = (part.strip() for part in rule.partition("="))
        names = [member.strip() for member in (members if equals else name).split(",")]
        if not all(names) or not name or (equals and "," in name):
            raise UsageError(f"cannot understand the type {rule!r}; write it as Gene, or as gene=Gene,FamilyName")
        for member in [name, *names] if equals else names:
            target = name if equals else member
            if types.setdefault(member, target) != target:
                raise UsageError(f"the type {member} is counted as both {types[member]} and {target}; choose one")
    return types


def describe(types: TypeMap | None) -> str:
    if types is None:
        return "all"
    groups = {name: sorted(m for m in types if types[m] == name != m) for name in sorted(set(types.values()))}
    return ",".join(f"{name}={'+'.join(members)}" if members else name for name, members in groups.items())


def choose_types(gold: Set[str], predicted: Set[str], scheme: str) -> TypeMap | None:
    """None scores every type as it is named. A tagger of genes alone is scored on the gold's genes alone."""
    genes = set(filter(counts_as_gene, gold))
    as_conlleval = scheme == "conll" and predicted <= gold
    # In NCBI's formats our type is written Gene.
    if predicted in ({GENE}, {"Gene"}) and genes and gold != predicted and not as_conlleval:
        return dict.fromkeys([GENE, *predicted, *genes], GENE)
    if gold and predicted and not gold & predicted:
        raise DataError(
            f"the gold has the types {listed(gold)} and the predictions have {listed(predicted)}; "
            "say which are the same, as in --type gene=protein,DNA,RNA"
        )
    return None


def check_types(types: TypeMap, gold: Set[str], predicted: Set[str]) -> None:
    for side, names in (("gold has", gold), ("predictions have", predicted)):
        if names and not names & types.keys():
            raise DataError(f"none of the types {listed(types)} is there: the {side} {listed(names)}; check --type")
    by_case = {name.lower(): name for name in gold - types.keys()}
    for name in types.keys() - gold - predicted - set(types.values()):
        if name.lower() in by_case:
            raise DataError(f"there is no type {name}, but there is {by_case[name.lower()]}; check --type")


def listed(names: Iterable[str], limit: int = 10) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:limit]) + (", ..." if len(ordered) > limit else "")
