"""The files that an index is built from: `gene_info` tables and users' lists, told apart by their first line."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain

from genepipe.entities.gene import ID_PREFIX
from genepipe.entities.gene.organisms import UNSPECIFIED, SpeciesChoice, parse_species, species_name
from genepipe.errors import DataError
from genepipe.formats.source import ReadOptions, open_source
from genepipe.linking.building import build_index
from genepipe.linking.gene_lists import read_gene_list
from genepipe.linking.index import MOST_GENES, Index
from genepipe.vocabulary.gene_info import Gene, is_gene_info, parse_gene_info


def index_from_files(
    paths: Iterable[str | os.PathLike[str]], species: SpeciesChoice = None, options: ReadOptions | None = None
) -> Index:
    """`species` keeps only some of the files' species. If it is one, it is also that of rows that state none."""
    chosen = parse_species(species)
    wanted = set().union(*chosen) if chosen else None
    genes: dict[str, Gene] = {}
    only_lists = True
    for path in paths:
        for gene, from_ncbi in _read(path, wanted, options):
            only_lists &= not from_ncbi
            if gene.taxon == UNSPECIFIED and len(chosen) == 1:
                gene = gene._replace(taxon=chosen[0][-1])
            if wanted is None or gene.taxon in wanted or gene.taxon == UNSPECIFIED:
                _add(genes, gene)
    for taxa in chosen:
        if not any(gene.taxon in taxa for gene in genes.values()):
            raise DataError(f"the files have no genes of the species {species_name(taxa[0])}; check --species")
    return build_index(list(genes.values()), own_list=only_lists)


def _read(
    path: str | os.PathLike[str], taxa: set[int] | None, options: ReadOptions | None
) -> Iterator[tuple[Gene, bool]]:
    with open_source(path, options) as source:
        lines = source.lines()
        first = next(lines, "")
        if is_gene_info(first):
            for gene in parse_gene_info(chain([first], lines), source, taxa):
                if gene.type != "biological-region":  # enhancers and the like, named after the genes that they lie near
                    yield gene._replace(id=ID_PREFIX + gene.id), True
        else:
            yield from ((gene, False) for gene in read_gene_list(source, chain([first], lines)))


def _add(genes: dict[str, Gene], gene: Gene) -> None:
    """A repeated id only adds names, so that a list can extend a gene_info file that comes before it."""
    known = genes.setdefault(gene.id, gene)
    if known is not gene:
        names = dict.fromkeys((*known.synonyms, gene.symbol, *gene.synonyms))
        genes[gene.id] = known._replace(synonyms=tuple(name for name in names if name != known.symbol))
    if len(genes) > MOST_GENES:
        raise DataError(f"past the limit of {MOST_GENES:,} genes in an index; choose some species with --species")
