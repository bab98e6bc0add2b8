"""What an index learns from NCBI's tables, from lists of other names, and from text that nobody has annotated."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from genepipe.core.text._abbreviations import find_abbreviations
from genepipe.entities.gene import ID_PREFIX
from genepipe.entities.gene.organisms import HUMAN, ZEBRAFISH
from genepipe.linking._linking import Kind
from genepipe.linking.building import GeneCatalog
from genepipe.linking.entries import Entries, entries_for, run_starts, sorted_by
from genepipe.linking.training import Trainer
from genepipe.vocabulary.gene_info import Gene

# Loci that have only a serial number, and regions that are not genes.
UNNAMED = re.compile(r"LOC\d+|Gm\d+|trna.-.*|si:.*|n-T.*")
NUMBERED = re.compile(r"LINC\d+|.*-(?:AS\d*|DT|IT\d)|zgc:.*|.*Rik")


def trainer_for(genes: Iterable[Gene], listed: Entries, texts: Iterable[str]) -> Trainer:
    catalog = GeneCatalog(map(slimmed, filter(is_named, genes)))
    counts: Counter[str] = Counter()  # how many texts have each word that looks like a symbol
    definitions = set()
    for number, text in enumerate(texts):
        words = {word.strip("()[],.;:") for word in set(text.split())}
        counts.update(word for word in words if len(word) > 2 and not (word.isalpha() and word[1:].islower()))
        definitions |= {(text[a:b], text[c:d], f"text {number}") for a, b, c, d in find_abbreviations(text)}
    return Trainer(catalog, listed, popularity(catalog, counts), defined_names(catalog, sorted(definitions)))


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
    return gene._replace(id=ID_PREFIX + gene.id)


def listed_names(families: Sequence[str], foreign: Sequence[str], never: Sequence[str]) -> Entries:
    """Names that speak against an id."""
    kinds = (Kind.LISTED_FAMILY, Kind.FOREIGN_GENE, Kind.LISTED_FAMILY)
    lists = list(map(entries_for, (families, foreign, never), kinds))
    for rows, detail in zip(lists, (0, 0, 1), strict=True):
        rows["detail"] = detail
    rows = sorted_by(np.concatenate(lists), "key", "kind", "detail")
    return rows[run_starts(rows, "key", "kind", "detail")]


def defined_names(catalog: GeneCatalog, definitions: list[tuple[str, str, str]]) -> list[tuple[str, int, str]]:
    """The definitions whose long form is a name of one human gene alone."""
    owners: dict[int, set[int]] = {}
    for key, group in catalog.entries[["key", "group"]].tolist():
        if catalog.groups[group][0].taxon == HUMAN:
            owners.setdefault(key, set()).add(group)
    meanings: dict[int, set[int]] = {}
    rows = entries_for([long for _, long, _ in definitions], Kind.FULL_NAME, range(len(definitions)))
    for key, number in rows[["key", "group"]].tolist():
        meanings.setdefault(number, set()).update(owners.get(key, ()))
    return [(definitions[n][0], min(groups), definitions[n][2]) for n, groups in meanings.items() if len(groups) == 1]


def popularity(catalog: GeneCatalog, counts: Counter[str]) -> list[float]:
    """A word counts for the groups whose symbol it is, or else is shared among those that have it as a synonym."""
    owners: dict[int, dict[int, set[int]]] = {}
    symbols = catalog.entries[catalog.entries["kind"] <= Kind.SYNONYM]
    for key, kind, group in symbols[["key", "kind", "group"]].tolist():
        owners.setdefault(key, {}).setdefault(kind, set()).add(group)
    totals = [0.0] * len(catalog.groups)
    words = list(counts)
    for key, place in entries_for(words, Kind.SYMBOL_OF_GENE, range(len(words)))[["key", "group"]].tolist():
        if key in owners:
            groups = owners[key][min(owners[key])]
            for group in groups:
                totals[group] += counts[words[place]] / len(groups)
    return totals
