"""`train --config` for an index: from public vocabularies, tagged literature and annotated corpora."""

import math
import os
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec import Struct, field

from genepipe.core import GIVEN, Document, Layer, Mention
from genepipe.core._hashing import hash_cells
from genepipe.entities import ENTITY_TYPES, bare_id, spelling_of
from genepipe.entities.gene import GENE
from genepipe.entities.organisms import VIRUSES
from genepipe.linking import organism_words
from genepipe.linking._lookup import Kind, Note, Trait
from genepipe.linking.catalog import catalog_of, grouped, scaled_counts
from genepipe.linking.definitions import definitions
from genepipe.linking.entries import ENTRY, counted
from genepipe.linking.literature import Stretch, letters, matches_of, study, viral_notes
from genepipe.linking.organisms import STUDIED
from genepipe.linking.training import SPECIES_WEIGHT, WEIGHT, Trainer
from genepipe.pipeline.corpus_files import read_corpora
from genepipe.pipeline.examples import CORPUS
from genepipe.pipeline.recipe import CorpusFiles, Count, NameTable, Share, Text
from genepipe.pipeline.tagger import Tagger
from genepipe.pipeline.texts import read_text
from genepipe.vocabulary.mesh_proteins import add_protein_names, viral_names
from genepipe.vocabulary.names import read_names
from genepipe.vocabulary.tables import TermTable, read_rows, read_table_names, read_terms
from genepipe.vocabulary.terms import Term, others

_HINTED, _HINTED_WEIGHT = 150, 0.25  # paragraphs for each organism, and how much each teaches
_CLONE = re.compile(r"[A-Z]+\d{6,}\.\d|(?:LOC|MGC|RGD|NEWGENE_)\d+|")


class Unlabelled(Text, frozen=True):
    stretch: Count = 1  # how many of its documents count as one


class GeneSources(Struct, frozen=True):
    orthologues: Path | None = None
    proteins: list[Path] = field(default_factory=list)  # MeSH's supplementary records first
    families: Path | None = None
    taxonomy: Path | None = None
    cell_lines: Path | None = None


class IndexRecipe(Struct, frozen=True):
    kind: str = "index"
    vocabulary: list[TermTable] = field(default_factory=list)
    corpus: list[CorpusFiles] = field(default_factory=list)
    type: str = GENE
    include: list[Path] = field(default_factory=list)
    model_labelled: list[CorpusFiles] = field(default_factory=list)
    unlabelled: list[Unlabelled] = field(default_factory=list)
    other_types: list[NameTable] = field(default_factory=list)
    genes: GeneSources = field(default_factory=GeneSources)
    never: str = ""  # names that get no id, split at white space
    meanings: dict[str, str] = field(default_factory=dict)
    fuzzy: bool = False
    symbols_from_text: bool = False
    threshold: Share = 0.5
    credit: dict[str, str] = field(default_factory=dict)


def build_index(recipe: IndexRecipe, output: str | os.PathLike[str]) -> None:
    trainer, hinted = prepare(recipe, tagged(recipe.unlabelled))
    trainer.train(annotated(recipe.corpus)[0], hinted).save(output, recipe.credit)


def tagged(texts: Sequence[Unlabelled]) -> list[Stretch]:
    tagger, stretches = Tagger(link=False, types="all"), list[Stretch]()
    for own in texts:
        documents = tagger.pipe(read_text([own]))
        while stretch := list(islice(documents, own.stretch)):
            stretches.append(stretch)
    return stretches


def annotated(corpora: Sequence[CorpusFiles]) -> tuple[list[Document], list[Document]]:
    training, development = read_corpora(corpora)
    weights = {corpus.name: {WEIGHT: corpus.weight, SPECIES_WEIGHT: corpus.species_weight} for corpus in corpora}
    for document in training:
        document.meta |= weights[document.meta[CORPUS]]
    return training, development


def prepare(recipe: IndexRecipe, literature: Sequence[Stretch]) -> tuple[Trainer, list[Document]]:
    """All that owes nothing to the annotated corpora, and paragraphs whose organism the text around them tells."""
    terms = {bare_id(id): term._replace(id=bare_id(id)) for id, term in read_terms(recipe.vocabulary).items()}
    spelling, sources = spelling_of(recipe.type), recipe.genes
    if sources.proteins:
        add_protein_names(terms, sources.proteins[0])
    if recipe.symbols_from_text:
        _respell(terms, recipe.type, literature)
    columns = ("entrez", "symbol", "human_entrez", "support_n")
    rows = [*read_rows(sources.orthologues, columns, {})] if sources.orthologues else []
    for row in rows:  # some lists give a rat's gene the name of a clone, though its committee has named it
        if (term := terms.get(row["entrez"])) and _CLONE.fullmatch(term.symbol) and not _CLONE.fullmatch(row["symbol"]):
            terms[term.id] = term._replace(symbol=row["symbol"], synonyms=others(row["symbol"], term.synonyms))
    ranked = (
        (float(row["support_n"] or 0) * math.log(2 + terms[human].citations), row["entrez"], human)
        for row in rows
        if (human := row["human_entrez"]) in terms
    )
    pairs = [(gene, human) for _, gene, human in sorted(ranked, reverse=True)]
    groups = grouped(recipe.type, terms.values(), pairs)
    prefix = ENTITY_TYPES[recipe.type].id_prefix if recipe.type in ENTITY_TYPES else ""
    catalog = catalog_of(recipe.type, spelling, groups, prefix=prefix, fuzzy=recipe.fuzzy)
    trainer = Trainer(catalog, groups, np.zeros(0, ENTRY), catalog.traits.copy(), {}, recipe.threshold, recipe.meanings)
    hinted, with_virus = _learn_organisms(trainer, sources, literature) if recipe.type == GENE else ([], [])
    index = trainer.blank_index()
    usage, matches = study(index, literature), partial(matches_of, index)
    usage.counts[Kind.MODEL_LABELLED] = trainer.names_in_use(annotated(recipe.model_labelled)[0])[0]
    listed = {
        Note.LISTED_FAMILY: read_names(sources.families) if sources.families else [],
        Note.NEVER: recipe.never.split(),
        Note.OTHER_VOCABULARY: (
            name for own in recipe.other_types for name in read_table_names(own.file, own.columns, own.where)
            if len(name) < 12 and matches(name)
        ),
    }  # fmt: skip
    usage.counts[Kind.NOTE] |= Counter({(name, int(note)): 1 for note, names in listed.items() for name in names})
    if recipe.type == GENE:
        usage.counts[Kind.NOTE] |= viral_notes(index, viral_names(sources.proteins), literature, with_virus)
        hinted += definitions(index, groups, literature)
    trainer.known = np.concatenate([counted(spelling, counts, kind) for kind, counts in usage.counts.items()])
    trainer.traits[list(usage.in_text), Trait.IN_TEXT] = scaled_counts([*usage.in_text.values()])
    return trainer, hinted


def _respell(terms: dict[str, Term], type: str, literature: Sequence[Stretch]) -> None:
    """Of a concept's names, the one that authors use most becomes its symbol, as they spell it."""
    uses = Counter(m.text for stretch in literature for own in stretch for m in own.mentions if m.type == type)
    usual = {letters(name): (count, name) for name, count in reversed(uses.most_common()) if name.isascii()}
    for id, term in terms.items():
        names = (term.symbol, *term.synonyms)
        symbol = max(usual.get(letters(name), (0, "")) for name in names)[1] or min(
            names, key=lambda name: (" " in name, len(name) < 4)
        )
        terms[id] = term._replace(symbol=symbol, synonyms=names)


def _learn_organisms(
    trainer: Trainer, sources: GeneSources, literature: Sequence[Stretch]
) -> tuple[list[Document], list[bool]]:
    """Every fourth run of stretches gives no topics, so that the networks see how these fare on new text."""
    phrases = organism_words.find_phrases(sources.taxonomy, sources.cell_lines, literature)
    paragraphs: dict[int, list[Document]] = {}
    topical, with_virus = [], []
    for number, (batch, cues) in enumerate(organism_words.cues_of(phrases, literature)):
        with_virus.append(any(cue.taxon == VIRUSES for own in cues for cue in own))
        if taxon := organism_words.dominant(cues, 6 if len(batch) > 1 else 2):
            if len(batch) == 1 or number // 20 % 4:
                topical.append((np.unique(batch.tokens.word_types.facts(hash_cells)[batch.tokens.types]), taxon))
            else:
                paragraphs.setdefault(taxon if taxon in STUDIED else 0, []).extend(_hinted(batch.records, taxon))
    trainer.organisms = organism_words.packed(phrases, organism_words.learn_topics(topical))
    return [
        own for some in paragraphs.values() for own in random.Random(0).sample(some, min(len(some), _HINTED))
    ], with_virus


def _hinted(stretch: Stretch, taxon: int) -> Iterator[Document]:
    for own in stretch:
        if genes := [Mention(m.start, m.end, m.text, taxon=taxon) for m in own.mentions if m.type == GENE]:
            meta = dict.fromkeys((WEIGHT, SPECIES_WEIGHT), _HINTED_WEIGHT)
            yield Document(f"hinted {own.id}", own.text, layers={GIVEN: Layer(genes)}, meta=meta)
