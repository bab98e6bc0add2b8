"""The files that `build-index` reads: `gene_info` tables, OBO ontologies and users' lists."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from genepipe.entities import canonical, spelling_of
from genepipe.entities.gene import GENE, ID_PREFIX
from genepipe.entities.organisms import UNSPECIFIED, SpeciesChoice, parse_species, species_name
from genepipe.errors import DataError, UsageError
from genepipe.formats.source import ReadOptions, open_source
from genepipe.linking.borrowing import finished
from genepipe.linking.catalog import catalog_of, grouped
from genepipe.linking.index import MOST_CONCEPTS, Index
from genepipe.vocabulary.gene_info import is_gene_info, parse_gene_info
from genepipe.vocabulary.lists import read_list
from genepipe.vocabulary.obo import is_obo, read_obo
from genepipe.vocabulary.terms import Term


def index_from_files(
    paths: Iterable[str | os.PathLike[str]],
    species: SpeciesChoice = None,
    options: ReadOptions | None = None,
    type: str = GENE,
) -> Index:
    """`species` keeps only some of the files' species. If it is one, it is also that of rows that state none."""
    type, chosen = canonical(type) or type, parse_species(species)
    if chosen and type != GENE:
        raise UsageError(f"only genes belong to a species; leave out --species for the type {type}")
    wanted = set().union(*chosen) if chosen else None
    terms: dict[str, Term] = {}
    only_lists = True
    for path in paths:
        for term, from_ncbi in _read(path, wanted, options):
            if from_ncbi and type != GENE:
                raise UsageError(f"{path} is a gene_info file, which is for --type gene")
            only_lists &= not from_ncbi
            if term.taxon == UNSPECIFIED and len(chosen) == 1:
                term = term._replace(taxon=chosen[0][-1])
            if wanted is None or term.taxon in wanted or term.taxon == UNSPECIFIED:
                terms[term.id] = terms[term.id].extended(term) if term.id in terms else term
            if len(terms) > MOST_CONCEPTS:
                raise DataError(f"past the limit of {MOST_CONCEPTS:,} ids in an index; split it, or choose --species")
    for taxa in chosen:
        if not any(term.taxon in taxa for term in terms.values()):
            raise DataError(f"the files have no genes of the species {species_name(taxa[0])}; check --species")
    groups = grouped(type, terms.values())
    return finished(catalog_of(type, spelling_of(type), groups, whole_names=only_lists, fuzzy=not only_lists))


def _read(
    path: str | os.PathLike[str], taxa: set[int] | None, options: ReadOptions | None
) -> Iterator[tuple[Term, bool]]:
    with open_source(path, options) as source:
        lines = source.lines()
        opening = list(islice(lines, 20))
        lines = chain(opening, lines)
        if opening and is_gene_info(opening[0]):
            for gene in parse_gene_info(lines, source, taxa):
                if gene.type != "biological-region":  # enhancers and the like, named after the genes that they lie near
                    yield gene._replace(id=ID_PREFIX + gene.id), True
        else:
            read = read_obo if is_obo("\n".join(opening)) else read_list
            yield from ((term, False) for term in read(source, lines))
