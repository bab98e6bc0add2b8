"""Rebuild the shipped index of gene names: GENEPIPE_DATA=... python models/recipes/gene-ids.py [OUTPUT]"""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from genepipe import formats
from genepipe.core import Document
from genepipe.core.model_file import write_model
from genepipe.core.text._abbreviations import find_abbreviations
from genepipe.formats.source import open_source
from genepipe.linking._linking import Kind
from genepipe.linking.building import NCBI_PREFIX, Lexicon
from genepipe.linking.entries import Entries, entries_for, run_starts, sorted_by
from genepipe.linking.index import KIND
from genepipe.linking.species import FLY, HUMAN, MOUSE, ZEBRAFISH
from genepipe.linking.training import SPECIES_WEIGHT, Trainer
from genepipe.vocabulary.gene_info import Gene, read_gene_info

CORPORA = Path(os.environ["GENEPIPE_DATA"]) / "corpora"
SPECIES = {"Homo_sapiens": HUMAN, "Mus_musculus": MOUSE, "Drosophila_melanogaster": FLY, "Danio_rerio": ZEBRAFISH}
ANNOTATED = ("nlm-gene", "biored", "gnormplus")
PROVENANCE = {
    "genes": "NCBI gene_info of July 2021 for human, mouse, fly and zebrafish (public domain)",
    "annotated": "the training parts of NLM-Gene, BioRED and GNormPlus (NCBI), without the PMIDs that end in 0",
    "other names": "FamPlex, and yeast symbols from the Saccharomyces Genome Database, by way of clulab/bioresources",
    "popularity": "eLife articles (CC BY or CC0) and PubMed abstracts",
    "recipe": "models/recipes/gene-ids.py",
}
# Loci that have only a serial number, and regions that are not genes.
UNNAMED = re.compile(r"LOC\d+|Gm\d+|trna.-.*|si:.*|n-T.*")
NUMBERED = re.compile(r"LINC\d+|.*-(?:AS\d*|DT|IT\d)|zgc:.*|.*Rik")
# Tags, reporters, reagents and complexes, which are only by chance some gene's alias.
NOT_GENES = (
    "GAL4 GAL80 UAS LexA QF Cre FLP FRT Cas Cas9 GFP EGFP YFP CFP RFP BFP lacZ luciferase tTA TetR HA His FLAG V5 GST "
    "TEV SNAP Halo HRP BSA FBS PBS DAPI ANOVA TCR TORC1 TORC2 IgG Fab Fc PolII RNAP DNase RNase "
    "ATPase GTPase Tg WT KO"
)
# Families that annotators often took for one member, because their abstract was about that member.
FAMILIES = (
    "Wnt BMP FGF Smad TLR MMP HDAC CDK GPCR RTK Rab Hox actin tubulin collagen integrin cadherin histone keratin "
    "laminin myosin kinesin cyclin caspase interferon interleukin immunoglobulin chemokine connexin"
)


def lines(path: Path) -> Iterator[str]:
    with open_source(path) as source:
        yield from source.lines()


def is_named(gene: Gene) -> bool:
    if gene.type in ("biological-region", "unknown"):
        return False
    return not UNNAMED.fullmatch(gene.symbol) or (
        gene.type == "protein-coding" and gene.taxon != ZEBRAFISH and bool(gene.synonyms)
    )


def slimmed(gene: Gene) -> Gene:
    """Authors call pseudogenes and numbered loci by their symbols, so their full names are not worth their room."""
    if gene.type == "pseudo" or NUMBERED.fullmatch(gene.symbol):
        gene = gene._replace(name="", designations=())
    return gene._replace(id=NCBI_PREFIX + gene.id)


def listed_names() -> Entries:
    """Names that speak against an id: those of families, and of yeast's genes."""
    families = [line.split("\t")[0] for line in lines(CORPORA / "lexicons/famplex.tsv.gz")]
    features = (line.split("\t") for line in lines(CORPORA / "lexicons/SGD_features.tab.gz"))
    yeast = [fields[4] for fields in features if fields[1] == "ORF" and fields[4]]
    lists = [entries_for(families, Kind.LISTED_FAMILY), entries_for(yeast, Kind.FOREIGN_GENE)]
    lists.append(entries_for(NOT_GENES.split() + FAMILIES.split(), Kind.LISTED_FAMILY))
    for rows, detail in zip(lists, (0, 0, 1), strict=True):
        rows["detail"] = detail
    rows = sorted_by(np.concatenate(lists), "key", "kind", "detail")
    return rows[run_starts(rows, "key", "kind", "detail")]


def read_unlabelled() -> tuple[Counter[str], list[tuple[str, str, str]]]:
    """How many abstracts and article-sized stretches have each word that looks like a symbol; their abbreviations."""
    counts: Counter[str] = Counter()
    definitions = set()
    # An abstract that is also annotated would make the held-out figures look better than they are.
    annotated = {document.id for name in ANNOTATED for document in formats.read(CORPORA / f"abstracts/{name}.pubtator")}
    for name, stretch in (("elife.txt.xz", 60), ("abstracts.tsv.xz", 1)):
        remaining = (line for line in lines(CORPORA / "unlabelled" / name) if line.split("\t")[0] not in annotated)
        for number, text in enumerate(iter(lambda: "".join(islice(remaining, stretch)), "")):  # noqa: B023
            words = {word.strip("()[],.;:") for word in set(text.split())}
            counts.update(word for word in words if len(word) > 2 and not (word.isalpha() and word[1:].islower()))
            definitions |= {(text[a:b], text[c:d], f"{name}:{number}") for a, b, c, d in find_abbreviations(text)}
    return counts, sorted(definitions)


def defined_names(lexicon: Lexicon, definitions: list[tuple[str, str, str]]) -> list[tuple[str, int, str]]:
    """The definitions whose long form is a name of one human gene alone."""
    owners: dict[int, set[int]] = {}
    for key, group in lexicon.entries[["key", "group"]].tolist():
        if lexicon.groups[group][0].taxon == HUMAN:
            owners.setdefault(key, set()).add(group)
    meanings: dict[int, set[int]] = {}
    rows = entries_for([long for _, long, _ in definitions], Kind.FULL_NAME, range(len(definitions)))
    for key, number in rows[["key", "group"]].tolist():
        meanings.setdefault(number, set()).update(owners.get(key, ()))
    return [(definitions[n][0], min(groups), definitions[n][2]) for n, groups in meanings.items() if len(groups) == 1]


def popularity(lexicon: Lexicon, counts: Counter[str]) -> list[float]:
    """A word counts for the groups whose symbol it is, or else is shared among those that have it as a synonym."""
    owners: dict[int, dict[int, set[int]]] = {}
    symbols = lexicon.entries[lexicon.entries["kind"] <= Kind.SYNONYM]
    for key, kind, group in symbols[["key", "kind", "group"]].tolist():
        owners.setdefault(key, {}).setdefault(kind, set()).add(group)
    totals = [0.0] * len(lexicon.groups)
    words = list(counts)
    for key, place in entries_for(words, Kind.SYMBOL_OF_GENE, range(len(words)))[["key", "group"]].tolist():
        if key in owners:
            groups = owners[key][min(owners[key])]
            for group in groups:
                totals[group] += counts[words[place]] / len(groups)
    return totals


def make_trainer() -> Trainer:
    files = {CORPORA / f"lexicons/{name}.gene_info.gz": taxon for name, taxon in SPECIES.items()}
    genes = (gene for path, taxon in files.items() for gene in read_gene_info(path, {taxon}) if is_named(gene))
    lexicon = Lexicon(map(slimmed, genes))
    counts, definitions = read_unlabelled()
    return Trainer(lexicon, listed_names(), popularity(lexicon, counts), defined_names(lexicon, definitions))


def training_documents(corpus: str) -> list[Document]:
    documents = [d for d in formats.read(CORPORA / f"abstracts/{corpus}.pubtator") if not d.id.endswith("0")]
    if corpus == "gnormplus":  # older abstracts, nine in ten of whose genes are human
        for document in documents:
            document.meta[SPECIES_WEIGHT] = 0.4
    return documents


if __name__ == "__main__":
    index = make_trainer().train([document for corpus in ANNOTATED for document in training_documents(corpus)])
    output = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "gene-ids.model"
    write_model(output, KIND, index.settings, PROVENANCE, index.arrays)
