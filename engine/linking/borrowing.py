"""A user's index needs no training: a list is trusted, and NCBI's genes borrow what the shipped index knows."""

import numpy as np

from genepipe.core.model_file import part
from genepipe.entities.gene import GENE
from genepipe.linking._lookup import Kind, Note, Trait
from genepipe.linking.catalog import Catalog
from genepipe.linking.entries import ENTRY, Entries, unpack
from genepipe.linking.index import Index, shipped_index
from genepipe.linking.networks import MEANING, linear

# One match is as good as certain. Of two, a preferred name beats a synonym, and a long form its short form.
_TRUSTING = {"match: safe": 8, "short: safe": 5, "match: symbol": 2, "match: same_case": 1, "group: log_fit": 1}
_LIST_THRESHOLD = 0.5


def finished(catalog: Catalog) -> Index:
    trusting, nothing = {MEANING: linear(MEANING, _TRUSTING)}, np.zeros(0, ENTRY)
    if catalog.settings["type"] != GENE:
        return catalog.index(nothing, catalog.traits, trusting, _LIST_THRESHOLD, {})
    shipped = shipped_index(GENE)
    organisms = part("organisms", shipped.arrays)
    if catalog.settings["whole_names"]:
        return catalog.index(nothing, catalog.traits, shipped.weights | trusting, shipped.threshold, organisms)
    rows, traits = unpack(shipped), catalog.traits.copy()
    counterparts = _counterparts(shipped, rows, catalog)
    found = counterparts >= 0
    firsts = np.concatenate([[0], catalog.arrays["sizes"].cumsum(dtype=np.int64)])
    for trait in {Trait.IN_TEXT, Trait.IN_CORPORA, Trait.CITED, Trait.NAMES} & set(shipped.traits):
        own = shipped.arrays["traits"][found, shipped.traits.index(trait)]
        np.maximum.at(traits[:, trait], counterparts[found], own)
    notes, usage = rows[rows["kind"] == Kind.NOTE], rows[(rows["kind"] >= Kind.ANNOTATED) & (rows["kind"] < Kind.NOTE)]
    usage = usage[found[shipped.groups[usage["concept"]]]]
    usage["concept"] = firsts[counterparts[shipped.groups[usage["concept"]]]]
    if not np.isin(catalog.settings["taxa"], shipped.taxa).any():  # it may be an index of viruses
        notes = notes[notes["concept"] != Note.VIRAL]
    bits = 64 - shipped.keys.shift  # of each borrowed key, no more are known
    return catalog.index(np.concatenate([usage, notes]), traits, shipped.weights, shipped.threshold, organisms, bits)


def _counterparts(shipped: Index, rows: Entries, catalog: Catalog) -> np.typing.NDArray[np.int64]:
    """For each group of `shipped`, that of `catalog` with one of its symbols in the same line of descent, or −1."""
    sides = []
    mask = np.uint64(catalog.settings.get("known_bits", 2**64 - 1))
    for entries, arrays, taxa, vertebrate in (
        (rows, shipped.arrays, shipped.taxa, shipped.arrays["traits"][:, shipped.traits.index(Trait.VERTEBRATE)]),
        (catalog.entries, catalog.arrays, catalog.settings["taxa"], catalog.traits[:, Trait.VERTEBRATE]),
    ):
        symbols = entries[entries["kind"] == Kind.SYMBOL]
        groups = np.arange(len(arrays["sizes"])).repeat(arrays["sizes"])[symbols["concept"]]
        lines = np.array(taxa, np.uint64)[arrays["species"][symbols["concept"]]] * (vertebrate[groups] == 0)
        sides.append(((shipped.keys.known_bits(symbols["key"]) & mask) + lines, groups))
    _, theirs, ours = np.intersect1d(sides[0][0], sides[1][0], return_indices=True)
    counterparts = np.full(len(shipped.arrays["sizes"]), -1)
    counterparts[sides[0][1][theirs]] = sides[1][1][ours]
    return counterparts
