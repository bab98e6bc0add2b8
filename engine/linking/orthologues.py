"""Grouping the genes that share their names across vertebrates, so that each lends its aliases to the others."""

from collections.abc import Iterable

from genepipe.entities.gene.organisms import BY_TAXON, HUMAN, MOUSE, ZEBRAFISH
from genepipe.linking.index import MOST_MEMBERS
from genepipe.vocabulary.gene_info import Gene


def shared_symbol(taxon: int, symbol: str) -> tuple[int, str]:
    """What vertebrate orthologues have in common: their committees agree on symbols, up to case."""
    return (HUMAN, symbol.upper()) if taxon in BY_TAXON and BY_TAXON[taxon].vertebrate else (taxon, symbol)


def group_orthologues(genes: Iterable[Gene]) -> list[list[Gene]]:
    """By symbol; then by full name or synonym (Trp53 and TP53), or as a zebrafish duplicate (vegfaa and VEGFA)."""
    by_symbol: dict[tuple[int, str], list[Gene]] = {}
    groups = []
    for gene in sorted(genes, key=lambda gene: (gene.taxon != HUMAN, gene.taxon != MOUSE, not gene.official)):
        group = by_symbol.setdefault(shared_symbol(gene.taxon, gene.symbol), [])
        if not _has_room(group, gene):
            group = []
        if not group:
            groups.append(group)
        group.append(gene)
    by_name = {group[0].name.lower(): group for group in groups if group[0].taxon == HUMAN and group[0].official}
    by_name.pop("", None)
    for group in groups:
        gene = group[0]
        if len(group) > 1 or gene.taxon == HUMAN or shared_symbol(gene.taxon, "")[0] != HUMAN or not gene.official:
            continue
        duplicate = gene.taxon == ZEBRAFISH and gene.symbol[-1] in "ab"
        homes = [by_symbol.get((HUMAN, gene.symbol[:-1].upper()))] if duplicate else []
        homes += [by_name.get(gene.name.lower()), *(by_symbol.get((HUMAN, name.upper())) for name in gene.synonyms)]
        for home in homes:
            if home and home[0].taxon == HUMAN and home[0].type == gene.type and _has_room(home, gene, duplicate):
                home.append(group.pop())
                break
    return [group for group in groups if group]


def _has_room(group: list[Gene], gene: Gene, duplicate: bool = False) -> bool:
    return len(group) < MOST_MEMBERS and sum(member.taxon == gene.taxon for member in group) <= duplicate
