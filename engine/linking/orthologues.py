"""Grouping the genes that share their names across vertebrates, so that each lends its aliases to the others."""

from collections.abc import Iterable

from genepipe.entities.organisms import HUMAN, MOUSE, ZEBRAFISH, is_vertebrate
from genepipe.linking._lookup import MOST_MEMBERS
from genepipe.vocabulary.terms import Term


def shared_symbol(taxon: int, symbol: str) -> tuple[int, str]:
    """What vertebrate orthologues have in common: their committees agree on symbols, up to case."""
    return (HUMAN, symbol.upper()) if is_vertebrate(taxon) else (taxon, symbol)


def group_orthologues(genes: Iterable[Term], pairs: Iterable[tuple[str, str]] = ()) -> list[list[Term]]:
    """By symbol; then by `pairs` of a gene's id and its human orthologue's, the surest first; then by full name or
    synonym (Trp53 and TP53), or as a zebrafish duplicate (vegfaa and VEGFA).
    """
    by_symbol: dict[tuple[int, str], list[Term]] = {}
    groups = []
    for gene in sorted(genes, key=lambda gene: (gene.taxon != HUMAN, gene.taxon != MOUSE, not gene.official)):
        group = by_symbol.setdefault(shared_symbol(gene.taxon, gene.symbol), [])
        if not _has_room(group, gene):
            group = []
        if not group:
            groups.append(group)
        group.append(gene)
    strays = {
        gene.id: group for group in groups for gene in group if group[0].taxon != HUMAN and is_vertebrate(gene.taxon)
    }
    human = {group[0].id: group for group in groups if group[0].taxon == HUMAN}
    for id, orthologue in pairs:
        if strays.get(id) and orthologue in human:
            _move(strays[id], human[orthologue])
    by_name = {group[0].name.lower(): group for group in human.values() if group[0].official and group[0].name}
    for group in filter(None, strays.values()):
        gene = group[0]
        homes = [by_symbol.get((HUMAN, gene.symbol[:-1].upper()))] if _is_duplicate(gene) else []
        homes += [
            by_name.get(gene.name.lower()),
            *(by_symbol.get((HUMAN, name.upper().replace("MIR-", "MIR"))) for name in gene.synonyms),
        ]
        for home in filter(None, homes if gene.official else []):
            if group and home[0].taxon == HUMAN and home[0].type == gene.type:
                _move(group, home)
    return [group for group in groups if group]


def _is_duplicate(gene: Term) -> bool:
    return gene.taxon == ZEBRAFISH and gene.symbol[-1] in "ab"


def _move(group: list[Term], home: list[Term]) -> None:
    if len(group) + len(home) <= MOST_MEMBERS and _has_room(home, group[0], _is_duplicate(group[0])):
        home += group
        group.clear()


def _has_room(group: list[Term], gene: Term, duplicate: bool = False) -> bool:
    return len(group) < MOST_MEMBERS and sum(member.taxon == gene.taxon for member in group) <= duplicate
