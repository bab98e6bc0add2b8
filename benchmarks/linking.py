"""Accuracy of ids, from text to ids: GENEPIPE_DATA=... python benchmarks/linking.py [PART...]

development  the shipped indexes on the documents whose id ends in 0
folds        five-fold cross-validation of the gene index on the others (five CPU minutes); the tagger has seen them
variants     normal forms and genes of tmVar's own mentions
test         BioRED's test part, for final figures alone
"""

import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from genepipe import Document, Linker, Mention, Tagger, formats
from genepipe.core import FOUND, Layer
from genepipe.entities import VARIANT, bare_id, bare_ids, canonical
from genepipe.entities.hgvs import normal_form
from genepipe.linking.index import shipped_index, shipped_name
from genepipe.linking.linker import SHIPPED_TYPES
from genepipe.linking.training import FOLDS
from genepipe.pipeline import index_building
from genepipe.pipeline.building import read_recipe
from genepipe.pipeline.examples import CORPUS
from genepipe.scoring.counts import percent
from genepipe.scoring.links import score_links
from genepipe.scoring.mentions import Pair

ENTITIES = Path(os.environ["GENEPIPE_DATA"]) / "corpora/entities"
RELEASED_SPECIES = (9606, 10090, 7227, 7955)
HEADER = "| Type | Corpus | P | R | F | Right, of linked mentions | Calibration error |\n|---|---|---|---|---|---|---|"


def recipe_of(type: str) -> index_building.IndexRecipe:
    recipe = read_recipe(Path(__file__).parents[1] / f"models/recipes/{shipped_name(type)}.toml")
    assert isinstance(recipe, index_building.IndexRecipe)
    return recipe


def by_corpus(documents: Iterable[Document]) -> dict[str, list[Document]]:
    corpora = defaultdict(list)
    for document in documents:
        corpora[document.meta[CORPUS]].append(document)
    return corpora


def report(type: str, corpus: str, documents: Sequence[Document]) -> None:
    pairs = [
        Pair(d.id, d.text, [replace(m, type=canonical(m.type) or m.type) for m in d.given], d.found) for d in documents
    ]
    if score := score_links(pairs, type):
        rates = score.by_document.precision, score.by_document.recall, score.by_document.f1, score.precision
        print(f"| {type} | {corpus} |", *(f"{rate:.1f} |" for rate in rates), f"{score.ece:.3f} |")


def report_other_species(documents: Sequence[Document]) -> None:
    """Of the gold's genes that are not of human, mouse, fly or zebrafish, or that the index lacks."""
    index, counts = shipped_index("gene"), Counter[str]()
    usual = {
        bare_id(id)
        for id, own in zip(index.ids(), index.species, strict=True)
        if index.organisms[own] in RELEASED_SPECIES
    }
    for document in documents:
        found = {(m.start, m.end): bare_ids(m) for m in document.found if m.type == "gene"}
        for gold in document.given:
            wanted, given = bare_ids(gold), found.get((gold.start, gold.end))
            if canonical(gold.type) == "gene" and wanted and not wanted & usual and given is not None:
                counts["none" if not given else "right" if given & wanted else "wrong"] += 1
    shares = (f"{percent(count, counts.total()):.1f}% {name}" for name, count in counts.most_common())
    print(f"{counts.total()} mentions of other species' genes:", ", ".join(shares))


def development() -> None:
    print(HEADER)
    for type in reversed(SHIPPED_TYPES):
        documents = index_building.annotated(recipe_of(type).corpus)[1]
        Tagger(types=type).annotate(documents)
        for corpus, own in by_corpus(documents).items():
            report(type, corpus, own)
    report_other_species(documents)


def folds() -> None:
    recipe = recipe_of("gene")
    trainer, hinted = index_building.prepare(recipe, index_building.tagged(recipe.unlabelled))
    documents = index_building.annotated(recipe.corpus)[0]
    for fold in range(FOLDS):  # by other digits than the trainer's own folds
        index = trainer.train([own for own in documents if int(own.id) // 100 % FOLDS != fold], hinted)
        Tagger(index=index).annotate([own for own in documents if int(own.id) // 100 % FOLDS == fold])
    print(HEADER)
    for corpus, own in by_corpus(documents).items():
        report("gene", corpus, own)
    report_other_species(documents)


def tmvar_form(mention: Mention) -> tuple[str, str | None] | None:
    """The annotators' substitution, deletion or insertion, in our notation if it has a position; and its gene."""
    fields = re.match(r"(\w?)\|(SUB|DEL|INS)\|([^|;]*)\|([^|;]*)\|?([^|;]*)", "".join(mention.ids))
    if not fields:
        return None
    level, change, *parts = fields.groups()
    gene = re.search(r"Gene:(\d+)", mention.ids[0])
    if change == "SUB":
        written = f"p.{''.join(parts)}" if level == "p" else f"c.{parts[1]}{parts[0]}>{parts[2]}"
    else:
        written = (
            f"p.{parts[1] * (change == 'DEL')}{parts[0]}{change.lower()}"
            if level == "p"
            else f"c.{parts[0]}{change.lower()}{parts[1]}"
        )
    form = normal_form(written) if parts[change == "SUB"] else None
    return form.name if form else "", gene and gene[1]


def variants() -> None:
    """The levels c., g., m. and r. count as one, since tmVar's annotators took those from databases."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    tagger, linker = Tagger(), Linker()
    for document in formats.read(ENTITIES / "tmvar.pubtator.xz"):
        gold = [m for m in document.given if canonical(m.type) == VARIANT]
        genes = [
            m for m in tagger.tag(document.text) if not any(m.start < own.end and own.start < m.end for own in gold)
        ]
        found = [document.mention(m.start, m.end, VARIANT) for m in gold]
        document.set_layer(FOUND, Layer([*found, *genes]))
        linker.annotate([document])
        own = counts["development" if document.id.endswith("0") else "training"]
        for ours, theirs in zip(found, map(tmvar_form, gold), strict=True):
            if theirs:
                agree = re.sub("^[gmnr]", "c", ours.symbol or "") == theirs[0]
                own.update(all=1, placed=bool(theirs[0]), right=agree and bool(theirs[0]), named=bool(ours.symbol))
                own.update(owned=bool(theirs[1]), owner=bare_id(ours.gene or "") == theirs[1])
    for part, n in counts.items():
        print(f"{part}: {n['all']} mentions, {n['placed']} with a position; {n['right']} of {n['named']} forms right")
        print(f"{part}: the gene is right for {n['owner']} of {n['owned']}")


def test() -> None:
    documents = list(formats.read(ENTITIES / "biored-test.pubtator.xz"))
    Tagger(types="all").annotate(documents)
    print(HEADER)
    for type in SHIPPED_TYPES:
        report(type, "biored-test", documents)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["development", "variants"]:
        {"development": development, "folds": folds, "variants": variants, "test": test}[part]()
