"""Which entity types are scored, and under which names."""

from collections.abc import Iterable, Set

from genepipe.entities import ENTITY_TYPES, canonical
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
    """None scores every type as it is named. A tagger of the six types is scored on those that both sides have.

    So a corpus is not blamed for the types that it is silent about, nor a tagger for those that it was not asked for.
    """
    ours = {canonical(name) for name in predicted}
    # In NCBI's formats our types are written Gene, CellLine and so on.
    spelled_as_ours = predicted <= {name for own in ENTITY_TYPES.values() for name in (own.name, own.pubtator)}
    shared = {name: own for name in gold if (own := canonical(name)) and own in ours}
    as_conlleval = scheme == "conll" and predicted <= gold
    if spelled_as_ours and shared and gold != predicted and not as_conlleval:
        named = {name: own for name in predicted if (own := canonical(name)) and own in shared.values()}
        return {own: own for own in shared.values()} | named | shared
    if respelled := {
        own.pubtator: name for name, own in ENTITY_TYPES.items() if name in gold and own.pubtator in predicted - gold
    }:
        return {name: name for name in gold | predicted} | respelled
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
