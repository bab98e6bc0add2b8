"""Concepts and all that their own records tell, as the arrays of an index."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from genepipe.core import Floats
from genepipe.core.model_file import Arrays, nested
from genepipe.entities.gene import GENE
from genepipe.entities.organisms import HUMAN, is_vertebrate
from genepipe.entities.spelling import Spelling
from genepipe.errors import DataError
from genepipe.linking._keys import Speller
from genepipe.linking._lookup import RARE_LETTERS, WORD_SALT, Kind, Trait
from genepipe.linking.entries import Entries, entries_for, entries_of, pack, run_starts
from genepipe.linking.index import LAYOUT, Index
from genepipe.linking.labels import Labels
from genepipe.linking.networks import feature_names
from genepipe.linking.orthologues import group_orthologues
from genepipe.vocabulary.terms import Term

MOST_MEANINGS = 12  # of an alias; the best known are kept
MOST_SPECIES = 65_535
MAJOR = "protein-coding"
_QUALIFIED, _WELL_KNOWN = re.compile(r".+ ([a-z]{5,} (?:[IVX]+|\d\d?|[A-Z]))"), 100
_LONG_WORD = re.compile(rf"\b[a-z]{{{RARE_LETTERS},}}\b")
# Accession numbers and clone names, which no author uses for a gene that has a better name.
_CLERICAL = re.compile(
    r"Dmel[\\_].*|(?:wu|si|im|sb|id|zgc|BcDNA|EG|BEST|anon)[:-].*|.*-P[A-Z]{1,2}|(?:A[A-Z]|B[BC])\d{6}|f[a-z]\d\d[a-h]\d\d"
    r"|\w{7}[A-Z]\d\dRik|(?:LOC|MGC|RGD|ECK|FLJ|DKFZ|OTT)\w*\d{4}\w*|.*pseudogene.*"
    r"|(?:uncharacterized|hypothetical|novel|predicted|expressed sequence|RIKEN cDNA|epididymis|LOW QUALITY) .*"
)


@dataclass
class Catalog:
    """A vocabulary before anything is learned about it. `arrays` and `settings` are those of an index."""

    settings: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    entries: Entries
    traits: NDArray[np.uint8]  # (groups, Trait)

    def index(
        self,
        learned: Entries,
        traits: NDArray[np.uint8],
        weights: Mapping[str, Floats],
        threshold: float,
        organisms: Arrays,
        bits: int | None = None,
    ) -> Index:
        kept = [trait for trait in Trait if traits[:, trait].any()]
        settings: dict[str, Any] = self.settings | {
            "layout": LAYOUT,
            "threshold": threshold,
            "traits": [trait.name.lower() for trait in kept],
            "features": {stage: feature_names(stage) for stage in weights},
        }
        entries = np.concatenate([self.entries, learned])
        if "known_bits" in settings:
            entries["key"] &= np.uint64(settings["known_bits"])
        arrays = self.arrays | pack(entries, 16 if "known_bits" in settings else bits) | nested("organisms", organisms)
        return Index(settings, arrays | nested("weights", weights) | {"traits": np.ascontiguousarray(traits[:, kept])})


def catalog_of(
    type: str,
    spelling: Spelling,
    groups: list[list[Term]],
    *,
    prefix: str = "",
    whole_names: bool = False,
    fuzzy: bool = False,
) -> Catalog:
    """With `whole_names`, no part of a name is ever matched. With `fuzzy`, its rare words are keys too."""
    terms = [term for group in groups for term in group]
    taxa = [taxon for taxon, _ in Counter(term.taxon for term in terms).most_common() if type == GENE]
    if len(taxa) > MOST_SPECIES:
        raise DataError(f"past the limit of {MOST_SPECIES:,} species in an index; choose some with --species")
    names, concepts, kinds = _names(groups, clean=type == GENE and not whole_names)
    group_of = np.arange(len(groups)).repeat([*map(len, groups)])
    owners, signatures = group_of[concepts], np.zeros(len(groups) * fuzzy, np.uint64)
    traits = np.zeros((len(groups), len(Trait)), np.uint8)
    traits[:, Trait.NAMES] = scaled_counts(np.bincount(owners, minlength=len(groups)))
    traits[:, Trait.CITED] = scaled_counts([max(term.citations for term in group) for group in groups])
    traits[:, Trait.MAJOR] = [group[0].type == MAJOR for group in groups]
    renown = traits[:, Trait.CITED].astype(np.int64) + traits[:, Trait.NAMES]
    entries = _pruned(entries_for(spelling, names, concepts, kinds)[0], group_of, renown)
    if not len(entries):
        raise DataError("found no names to index; give a gene_info file, an OBO file, or a table of ids and names")
    if type == GENE:
        traits[:, Trait.VERTEBRATE] = [is_vertebrate(group[0].taxon) for group in groups]
        stems = np.array([zlib.crc32(re.split("[^A-Z]", group[0].symbol.upper())[0][:4].encode()) for group in groups])
        traits[:, Trait.STEM], traits[:, Trait.STEM_MORE] = stems & 255, stems >> 8 & 255
    if fuzzy:
        np.bitwise_or.at(signatures, owners, Speller(spelling).keys(names)[:, 2])
        described = (kinds >= Kind.FULL_NAME) & (traits[owners, Trait.MAJOR] > 0) | (type != GENE)
        firsts = group_of.searchsorted(owners)
        entries = np.concatenate(
            [entries, _rare_words(spelling, ((names[i], firsts[i]) for i in described.nonzero()[0]))]
        )
    shared = commonprefix([term.id for term in terms]).rstrip("0123456789")  # noqa: RUF071
    labels = [(term.id.removeprefix(shared), term.symbol) for term in terms]
    places = {taxon: place for place, taxon in enumerate(taxa)}
    settings = {"type": type, "prefix": prefix + shared, "concepts": len(terms), "taxa": taxa}
    arrays: dict[str, NDArray[Any]] = {
        "sizes": np.array([*map(len, groups)] * (type == GENE), np.uint8),
        "species": np.array([places[term.taxon] for term in terms] if taxa else [], np.uint16),
        "signatures": signatures,
        **nested("labels", Labels.pack(labels, 32 if type == GENE else 96)),  # a text has many different genes
    }
    return Catalog(settings | {"spelling": spelling._asdict(), "whole_names": whole_names}, arrays, entries, traits)


def grouped(type: str, terms: Iterable[Term], orthologues: Iterable[tuple[str, str]] = ()) -> list[list[Term]]:
    """In the order of their symbols, in which their labels compress best."""
    ordered = sorted(terms, key=lambda term: term.symbol)
    return group_orthologues(ordered, orthologues) if type == GENE else [[term] for term in ordered]


def scaled_counts(counts: ArrayLike) -> NDArray[np.uint8]:
    return np.minimum(255, np.rint(16 * np.log1p(counts))).astype(np.uint8)  # type: ignore[no-any-return]


def _names(groups: list[list[Term]], clean: bool) -> tuple[list[str], NDArray[np.int64], NDArray[np.int64]]:
    """Every name, with its concept and kind. An orthologue with nothing but the group's symbol needs none."""
    names: list[str] = []
    meanings: list[int] = []
    concept, shortened = 0, _shortened(groups) if clean else {}
    for group in groups:
        for term in group:
            lists = [
                (term.symbol,),
                term.synonyms,
                (term.name,) * bool(term.name),
                (*term.designations, *shortened.get(term.id, ())),
            ]
            if term is group[0] or any(lists[1:]) or term.symbol.upper() != group[0].symbol.upper():
                for kind, own in enumerate(lists):
                    for name in own:
                        if not (clean and kind and _CLERICAL.fullmatch(name)):
                            names.append(name)
                            meanings += (concept, kind)
            concept += 1
    concepts, kinds = np.array(meanings, np.int64).reshape(-1, 2).T
    return names, concepts, kinds


def _shortened(groups: list[list[Term]]) -> dict[str, list[str]]:
    """`coagulation factor XI` is `factor XI` too, if no other gene's name ends so."""
    owners: dict[str, list[Term]] = {}
    for gene, *_ in groups:
        for tail in {match[1] for name in (gene.name, *gene.designations) if (match := _QUALIFIED.fullmatch(name))}:
            owners.setdefault(tail, []).extend([gene] * (gene.taxon == HUMAN))
    tails: dict[str, list[str]] = {}
    for tail, genes in owners.items():
        if len(genes) == 1 and genes[0].citations >= _WELL_KNOWN:
            tails.setdefault(genes[0].id, []).append(tail)
    return tails


def _rare_words(spelling: Spelling, names: Iterable[tuple[str, int]]) -> Entries:
    """Entries for the words that few groups' names have, by which a reworded name can still be found."""
    uses = list({(word, concept) for name, concept in names for word in _LONG_WORD.findall(name.lower())})
    bags = Speller(spelling).keys([word for word, _ in uses])[:, 1]
    rows = np.unique(
        entries_of(bags ^ np.uint64(WORD_SALT), [concept for _, concept in uses], Kind.RARE_WORD)[bags > 0]
    )
    runs = np.cumsum(run_starts(rows, "key")) - 1
    return np.extract(np.bincount(runs)[runs] <= MOST_MEANINGS // 2, rows)


def _pruned(rows: Entries, group_of: NDArray[np.intp], renown: NDArray[np.int64]) -> Entries:
    """Without repeats and overused aliases. A full name that orthologues share becomes one entry of their group."""
    is_full = rows["kind"] >= Kind.FULL_NAME
    # What sets apart the entries of one key and group.
    apart = np.where(is_full, 0, (rows["concept"].astype(np.int64) << 2 | rows["detail"] & 3) + 1)
    groups = group_of[rows["concept"]]
    order = np.lexsort((rows["kind"], apart, groups, -renown[groups], rows["key"]))
    rows, apart, is_full = rows[order], apart[order], is_full[order]
    new_key = run_starts(rows, "key")
    new_group = new_key | (np.diff(group_of[rows["concept"]], prepend=-1) != 0)
    starts = new_group | (np.diff(apart, prepend=-1) != 0)
    runs, keys = starts.cumsum() - 1, new_key.cumsum() - 1
    rows["detail"] += is_full & (np.bincount(runs, rows["concept"] != rows["concept"][starts][runs]) > 0)[runs]
    ranks = new_group.cumsum() - new_group.cumsum()[new_key][keys]
    return np.extract(starts & ((ranks < MOST_MEANINGS) | (rows["kind"] == Kind.SYMBOL)), rows)
