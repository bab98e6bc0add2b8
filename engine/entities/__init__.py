"""What is particular to each type of entity, as data and small named functions."""

import re
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from genepipe.core import Mention
from genepipe.entities import gene
from genepipe.entities.spelling import Spelling

VARIANT = "variant"
_DECORATION = r"(?i)^(?:(?:NCBI|Entrez)[ _]?Gene|Gene(?:ID)?|MESH|NCBITaxon|dbSNP)\s*:\s*|^CVCL[:_]|\s*\(tax:\d+\)$"
# Spans that are never a mention; see `Evidence` in the reranker.
VETOES = ("unpaired_bracket", "run_of_bases", "cited_author", "panel_label", "figure_reference")


class EntityType(NamedTuple):
    name: str
    pubtator: str  # its name in NCBI's formats
    id_prefix: str
    aliases: str = ""  # what other corpora call it, in lower-case letters alone
    exempt: tuple[str, ...] = ()  # the vetoes that do not hold for it
    own_vetoes: tuple[str, ...] = ()


ENTITY_TYPES = {
    entity.name: entity
    for entity in (
        EntityType(gene.GENE, "Gene", gene.ID_PREFIX, own_vetoes=("defined_otherwise",)),
        EntityType("chemical", "Chemical", "MESH:", "chemicalentity"),
        EntityType(
            "disease",
            "Disease",
            "MESH:",
            "diseaseorphenotypicfeature specificdisease diseaseclass modifier compositemention",
        ),
        EntityType("species", "Species", "NCBITaxon:", "organismtaxon"),
        EntityType(
            "variant",
            "Variant",
            "dbSNP:",
            "sequencevariant mutation dnamutation proteinmutation othermutation snp acidchange dnaallele proteinallele",
            exempt=("run_of_bases", "panel_label"),  # 157delGATTACAGATT, and (A/G)
        ),
        EntityType("cell_line", "CellLine", "CVCL:"),
    )
}
_BY_ALIAS = {alias: own.name for own in ENTITY_TYPES.values() for alias in (own.pubtator.lower(), *own.aliases.split())}


@lru_cache(1024)
def canonical(type_name: str) -> str | None:
    """Which of the six types a corpus means by this name, if any."""
    return gene.GENE if gene.counts_as_gene(type_name) else _BY_ALIAS.get(gene.letters_of(type_name))


@lru_cache(1024)
def linked_type(type_name: str) -> str:
    """The type of the index that serves it. A gene's product has the gene's id, and a family none."""
    if sense := gene.sense_of(type_name):
        return "" if sense in (gene.Sense.FAMILY, gene.Sense.PART) else gene.GENE
    return canonical(type_name) or type_name.lower()


def vetoes_of(type_name: str) -> list[str]:
    """A user's own type has the usual ones."""
    entity = ENTITY_TYPES.get(type_name, EntityType(type_name, "", ""))
    return [*(veto for veto in VETOES if veto not in entity.exempt), *entity.own_vetoes]


def spelling_of(type_name: str) -> Spelling:
    if type_name not in ENTITY_TYPES or type_name == VARIANT:
        return Spelling()
    own: Spelling = import_module(f"{__name__}.{'gene.name_words' if type_name == gene.GENE else type_name}").SPELLING
    return own


def bare_id(id: str) -> str:
    """`NCBIGene:7124`, `7124` and `7124(Tax:9606)` are one id, as are `CVCL:0030` and `CVCL_0030`."""
    return re.sub(_DECORATION, "", id.strip())


def bare_ids(mention: Mention) -> set[str]:
    return {bare_id(part) for given in mention.ids for part in re.split("[,;|]", given)} - gene.NO_ID
