"""What is particular to each type of entity, as data and small named functions."""

from functools import lru_cache
from typing import NamedTuple

from genepipe.entities import gene

# Spans that are never a mention; see `Evidence` in the reranker.
VETOES = ("unpaired_bracket", "run_of_bases", "cited_author", "panel_label", "figure_reference")


class EntityType(NamedTuple):
    name: str
    pubtator: str  # its name in NCBI's formats
    aliases: str = ""  # what other corpora call it, in lower-case letters alone
    exempt: tuple[str, ...] = ()  # the vetoes that do not hold for it


ENTITY_TYPES = {
    entity.name: entity
    for entity in (
        EntityType(gene.GENE, "Gene"),
        EntityType("chemical", "Chemical", "chemicalentity"),
        EntityType(
            "disease", "Disease", "diseaseorphenotypicfeature specificdisease diseaseclass modifier compositemention"
        ),
        EntityType("species", "Species", "organismtaxon"),
        EntityType(
            "variant",
            "Variant",
            "sequencevariant mutation dnamutation proteinmutation othermutation snp acidchange dnaallele proteinallele",
            exempt=("run_of_bases", "panel_label"),  # 157delGATTACAGATT, and (A/G)
        ),
        EntityType("cell_line", "CellLine"),
    )
}
_BY_ALIAS = {alias: own.name for own in ENTITY_TYPES.values() for alias in (own.pubtator.lower(), *own.aliases.split())}


@lru_cache(1024)
def canonical(type_name: str) -> str | None:
    """Which of the six types a corpus means by this name, if any."""
    return gene.GENE if gene.counts_as_gene(type_name) else _BY_ALIAS.get(gene.letters_of(type_name))


def vetoes_of(type_name: str) -> list[str]:
    """A user's own type has them all."""
    exempt = ENTITY_TYPES[type_name].exempt if type_name in ENTITY_TYPES else ()
    return [veto for veto in VETOES if veto not in exempt]
