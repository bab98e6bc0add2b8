"""Genes and their products: what corpora call the type, and how its ids are written."""

import re
from enum import Enum, auto
from functools import lru_cache

GENE = "gene"
ID_PREFIX = "NCBIGene:"


class Sense(Enum):
    """What the mentions of a type are, as far as genes go."""

    GENE = auto()
    FAMILY = auto()  # scored as a gene, but with no id of its own
    PRODUCT = auto()  # has its gene's id, but a corpus that has this type sets genes apart
    NUCLEIC_ACID = auto()  # JNLPBA's, which also covers sites and constructs
    PART = auto()  # a domain or motif


_SENSES = {
    **dict.fromkeys(("gene", "geneorgeneproduct", "geneprotein", "genen", "geney", "generif", "stargene"), Sense.GENE),
    **{"familyname": Sense.FAMILY, "protein": Sense.PRODUCT, "domainmotif": Sense.PART},
    **dict.fromkeys(("dna", "rna"), Sense.NUCLEIC_ACID),
}
NO_ID = {"", "-", "-1", "None"}
NUCLEIC_GENE_ENDINGS = ("gene", "mRNA", "cDNA", "transcript", "transcripts", "locus")


def letters_of(type_name: str) -> str:
    """Corpora differ in case and punctuation: `Gene_or_gene_product`, `GENE-Y`."""
    return re.sub("[^a-z]", "", type_name.lower())


@lru_cache(1024)
def sense_of(type_name: str) -> Sense | None:
    return _SENSES.get(letters_of(type_name))


def counts_as_gene(type_name: str) -> bool:
    """Whether a tagger of genes is scored on it."""
    return sense_of(type_name) in (Sense.GENE, Sense.FAMILY)


def has_gene_ids(type_name: str) -> bool:
    """Whether a bare number in a corpus is an id of NCBI Gene."""
    return sense_of(type_name) not in (None, Sense.NUCLEIC_ACID)
