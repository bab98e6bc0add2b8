"""Making an index from genes and their names."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genepipe.entities.gene import ID_PREFIX
from genepipe.entities.gene.organisms import BY_TAXON, HUMAN
from genepipe.errors import DataError
from genepipe.linking._linking import RARE_LETTERS, RARE_SALT, Kind, Trait, keys_of
from genepipe.linking.entries import (
    ENTRY,
    KEY_BITS,
    WHOLE_GROUP,
    Entries,
    entries_for,
    pack,
    run_starts,
    sorted_by,
    unpack,
)
from genepipe.linking.index import LAYOUT, Index, Rules
from genepipe.linking.orthologues import group_orthologues, shared_symbol
from genepipe.vocabulary.gene_info import Gene

MOST_MEANINGS = 12  # an alias of more groups than this names none of them
MOST_SPECIES = 65_535
# A user's own list is short and wanted whole: its names are trusted, and a part of one proves nothing.
LIST_RULES = Rules(least_certainty=0.0, least_for_family=0.0, whole_names=True)
_LONG_WORD = re.compile(rf"\b[a-z]{{{RARE_LETTERS},}}\b")
# Accession numbers and clone names, which no author uses for a gene that has a better name.
_CLERICAL = re.compile(
    r"Dmel[\\_].*|(?:wu|si|im|sb|id|zgc|BcDNA|EG|BEST|anon)[:-].*|.*-P[A-Z]{1,2}|(?:A[A-Z]|B[BC])\d{6}|f[a-z]\d\d[a-h]\d\d|\d{7}[A-Z]\d\dRik"
    r"|(?:uncharacterized|hypothetical|novel|predicted|expressed sequence|RIKEN cDNA|epididymis|LOW QUALITY) .*"
)


class GeneCatalog:
    """Genes in their groups, with all that their own records tell."""

    def __init__(self, genes: Iterable[Gene], *, own_list: bool = False) -> None:
        self.own_list = own_list
        self.groups = group_orthologues(genes)
        self.genes = [gene for group in self.groups for gene in group]
        self.taxa = list(dict.fromkeys(gene.taxon for gene in self.genes))
        if len(self.taxa) > MOST_SPECIES:
            raise DataError(f"past the limit of {MOST_SPECIES:,} species in an index; choose some with --species")
        self.entries, self.signatures, self.traits = self._read_names()
        if not len(self.entries):
            raise DataError("found no gene names to index; give a gene_info file, or a table of ids and names")
        self._prefix = ID_PREFIX if all(gene.id.startswith(ID_PREFIX) for gene in self.genes) else ""
        labels = [f"{gene.id.removeprefix(self._prefix)}\t{gene.symbol}".encode() for gene in self.genes]
        places = {taxon: place for place, taxon in enumerate(self.taxa)}
        self._gene_arrays: dict[str, NDArray[Any]] = {
            "members": _edges(map(len, self.groups)),
            "species": np.array([places[gene.taxon] for gene in self.genes], np.uint16),
            "labels": np.frombuffer(b"".join(labels), np.uint8),
            "label_ends": _edges(map(len, labels)),
        }

    def index(self, learned: Entries, traits: NDArray[np.uint8], weights: NDArray[np.float32], rules: Rules) -> Index:
        settings = {"layout": LAYOUT, "prefix": self._prefix, "taxa": self.taxa, "rules": rules._asdict()}
        arrays = dict(self._gene_arrays, signatures=self.signatures, traits=traits, weights=weights)
        return Index(settings, arrays | pack(np.concatenate([self.entries, learned])))

    def _read_names(self) -> tuple[Entries, NDArray[np.uint64], NDArray[np.uint8]]:
        names: list[str] = []
        meanings: list[int] = []  # kind, group, member
        traits = np.zeros((len(self.groups), len(Trait)), np.uint8)
        for number, group in enumerate(self.groups):
            for member, gene in enumerate(group):
                for kind, aliases in enumerate([(gene.symbol,), gene.synonyms, (gene.name,), gene.designations]):
                    for name in aliases:
                        if name and (kind == Kind.SYMBOL_OF_GENE or self.own_list or not _CLERICAL.fullmatch(name)):
                            names.append(name)
                            meanings += (kind, number, member)
            head = group[0]
            stem = zlib.crc32(re.split(r"[^A-Z]", head.symbol.upper())[0][:4].encode())
            traits[number, [Trait.STEM, Trait.STEM_MORE]] = stem & 255, stem >> 8 & 255
            traits[number, Trait.CODING] = head.type == "protein-coding"
            traits[number, Trait.PSEUDO] = head.type == "pseudo"
            traits[number, Trait.MEDICAL] = any(reference.startswith("MIM:") for reference in head.references)
        kinds, groups, members = np.array(meanings, np.int64).reshape(-1, 3).T
        signatures = np.zeros(len(self.groups), np.uint64)
        np.bitwise_or.at(signatures, groups, keys_of(names)[:, 2])
        traits[:, Trait.NAMES] = scaled_counts(np.bincount(groups, minlength=len(self.groups)))
        described = np.flatnonzero((kinds >= Kind.FULL_NAME) & (traits[groups, Trait.CODING] > 0))
        words = _rare_words(zip((names[i] for i in described), groups[described].tolist(), strict=True))
        return np.concatenate([_pruned(entries_for(names, kinds, groups, members)), words]), signatures, traits


def build_index(genes: Iterable[Gene], *, own_list: bool = False) -> Index:
    """An index that borrows the shipped one's networks, and what it learned of genes with the same symbols."""
    catalog, shipped = GeneCatalog(genes, own_list=own_list), Index.open()
    counterparts = _counterparts(shipped, catalog)
    found = counterparts >= 0
    traits = catalog.traits.copy()
    for trait in (Trait.IN_TEXT, Trait.ANNOTATED):
        np.maximum.at(traits[:, trait], counterparts[found], shipped.arrays["traits"][found, trait])
    rows = unpack(shipped.arrays)
    seen = rows[(rows["kind"] == Kind.SEEN) & found[rows["group"]]]
    seen["group"] = counterparts[seen["group"]]
    warnings = [] if own_list else [Kind.SEEN_FAMILY, Kind.LISTED_FAMILY]
    if HUMAN in catalog.taxa and not set(BY_TAXON[4932].taxa) & set(catalog.taxa):
        warnings.append(Kind.FOREIGN_GENE)
    symbols = catalog.entries["key"][catalog.entries["kind"] == Kind.SYMBOL_OF_GENE]
    is_gene_here = (rows["kind"] == Kind.LISTED_FAMILY) & np.isin(rows["key"], symbols)  # as GAL4 is in yeast
    learned = np.concatenate([seen, rows[np.isin(rows["kind"], warnings) & ~is_gene_here]])
    return catalog.index(learned, traits, shipped.arrays["weights"], LIST_RULES if own_list else shipped.rules)


def scaled_counts(counts: ArrayLike) -> NDArray[np.uint8]:
    return np.minimum(255, np.rint(16 * np.log1p(counts))).astype(np.uint8)  # type: ignore[no-any-return]


def _counterparts(shipped: Index, catalog: GeneCatalog) -> NDArray[np.int64]:
    """For each group of `shipped`, the group of `catalog` with one of its symbols, or -1."""
    places = {shared_symbol(g.taxon, g.symbol): number for number, group in enumerate(catalog.groups) for g in group}
    sizes = np.diff(shipped.arrays["members"])
    owners = np.repeat(np.arange(len(sizes)), sizes).tolist()
    counterparts = np.full(len(sizes), -1)
    for gene, species in reversed(list(enumerate(shipped.arrays["species"].tolist()))):
        place = places.get(shared_symbol(shipped.taxa[species], shipped.label(gene)[1]))
        if place is not None:
            counterparts[owners[gene]] = place
    return counterparts


def _rare_words(names: Iterable[tuple[str, int]]) -> Entries:
    """Entries for the words that few groups' full names have, by which a reworded name can still be found."""
    uses = sorted({(word, group) for name, group in names for word in _LONG_WORD.findall(name.lower())})
    rows = np.zeros(len(uses), ENTRY)
    rows["key"] = (keys_of([word for word, _ in uses])[:, 1] ^ np.uint64(RARE_SALT)) & KEY_BITS
    rows["group"], rows["kind"], rows["member"] = [group for _, group in uses], Kind.DESIGNATION, WHOLE_GROUP
    rows = sorted_by(rows, "key", "group")
    rows = rows[run_starts(rows, "key", "group")]
    runs = np.cumsum(run_starts(rows, "key")) - 1
    return np.extract(np.bincount(runs)[runs] <= MOST_MEANINGS, rows)


def _pruned(rows: Entries) -> Entries:
    """Without repeats and overused aliases. A full name that orthologues share becomes one entry of their group."""
    is_full = rows["kind"] >= Kind.FULL_NAME
    symbols = sorted_by(rows[~is_full], "key", "group", "member", "style", "kind")
    full = sorted_by(rows[is_full], "key", "group", "kind", "member")
    starts = run_starts(full, "key", "group")
    runs = np.cumsum(starts) - 1
    shared = np.bincount(runs, full["member"] != full["member"][starts][runs]) > 0
    full = full[starts]
    full["member"][shared] = WHOLE_GROUP
    rows = np.concatenate([symbols[run_starts(symbols, "key", "group", "member", "style")], full])
    rows = sorted_by(rows, "key", "group")
    runs = np.cumsum(run_starts(rows, "key")) - 1
    meanings = np.bincount(runs, run_starts(rows, "key", "group"))
    return sorted_by(rows[(meanings[runs] <= MOST_MEANINGS) | (rows["kind"] == Kind.SYMBOL_OF_GENE)], "key", "kind")


def _edges(sizes: Iterable[int]) -> NDArray[Any]:
    return np.cumsum([0, *sizes]).astype(np.uint32)
