"""Accuracy and speed of linking: GENEPIPE_DATA=... python benchmarks/linking.py [accuracy] [folds] [speed]

accuracy  the shipped index on the development abstracts, with the annotators' spans and with the tagger's
folds     five-fold cross-validation on the other abstracts, which trains five indexes (two CPU minutes)
speed     the linker's share of the speed test
"""

import gc
import os
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from genepipe import Linker, Tagger, formats
from genepipe.core import FOUND, Document, Layer
from genepipe.entities.gene import bare_ids
from genepipe.linking.training import FOLDS, gene_mentions
from genepipe.pipeline.building import index_trainer, read_recipe
from genepipe.pipeline.examples import CORPUS
from genepipe.pipeline.recipe import IndexRecipe
from genepipe.scoring.counts import percent
from genepipe.vocabulary.gene_info import read_gene_info

CORPORA = Path(os.environ["GENEPIPE_DATA"]) / "corpora"
NAMES = ("nlm-gene", "biored", "gnormplus")
BATCH = 250
COLUMNS = "mentions  right  with families  precision  of other species, linked  documents' F"


def with_gold_spans(documents: list[Document]) -> None:
    for document in documents:
        document.set_layer(FOUND, Layer([document.mention(m.start, m.end) for m in gene_mentions(document)]))


def report(title: str, documents: Iterable[Document], known: set[str]) -> None:
    """Of the mentions with the annotators' exact span. Ids are right if the annotators gave every one of them."""
    n: Counter[str] = Counter()
    for document in documents:
        gold = {(mention.start, mention.end): mention for mention in gene_mentions(document)}
        for mention in document.found:
            if truth := gold.get((mention.start, mention.end)):
                ours, theirs = bare_ids(mention), bare_ids(truth)
                kind = (
                    ("family" if truth.type == "FamilyName" else "gene")
                    if theirs & known
                    else "other"
                    if theirs
                    else "no"
                )
                n.update({kind: 1, f"{kind} right": set() < ours <= theirs, f"{kind} linked": bool(ours)})
                n["linked"] += bool(ours)
        given = set().union(*map(bare_ids, document.found))
        wanted = set().union(*map(bare_ids, gold.values())) & known
        n.update(shared=len(given & wanted), listed=len(given) + len(wanted))
    right = n["gene right"] + n["family right"]
    print(
        f"{title:28}{n['gene']:8}{percent(n['gene right'], n['gene']):7.1f}"
        f"{percent(right, n['gene'] + n['family']):15.1f}{percent(right, n['linked']):11.1f}"
        f"{percent(n['other linked'], n['other']):26.1f}{percent(2 * n['shared'], n['listed']):14.1f}"
    )


def lexicon_ids() -> set[str]:
    """All that the four gene_info files hold, the loci that the index leaves out too."""
    return {gene.id for path in (CORPORA / "lexicons").glob("*.gene_info.gz") for gene in read_gene_info(path)}


def accuracy() -> None:
    linker, known = Linker(), lexicon_ids()
    finders: dict[str, Callable[[list[Document]], None]] = {
        "gold": with_gold_spans,
        "tagged": Tagger(link=False).annotate,
    }
    print(f"{'development':28}{COLUMNS}")
    for spans, find in finders.items():
        for name in NAMES:
            documents = [d for d in formats.read(CORPORA / f"abstracts/{name}.pubtator") if d.id.endswith("0")]
            find(documents)
            linker.annotate(documents)
            report(f"{name}, {spans} spans", documents, known)


def folds() -> None:
    recipe = read_recipe(Path(__file__).parents[1] / "models/recipes/gene-ids.toml")
    assert isinstance(recipe, IndexRecipe)
    trainer, everything = index_trainer(recipe)
    with_gold_spans(everything)
    for fold in range(FOLDS):  # by other digits than the trainer's own folds
        linker = Linker(trainer.train([d for d in everything if int(d.id) // 100 % FOLDS != fold]))
        linker.annotate(d for d in everything if int(d.id) // 100 % FOLDS == fold)
    known = lexicon_ids()
    print(f"{'cross-validation':28}{COLUMNS}")
    for name in NAMES:
        report(f"{name}, gold spans", (d for d in everything if d.meta[CORPUS] == name), known)


def speed() -> None:
    gc.set_threshold(200_000)  # as the commands do
    tagger, seconds, counts = Tagger(link=False), 0.0, Counter[str]()
    start = time.process_time()
    linker = Linker()
    print(f"opening the index: {time.process_time() - start:.3f} CPU s")
    documents = formats.read(CORPORA / "unlabelled/elife.txt.xz", "lines")
    while batch := list(islice(documents, BATCH)):
        tagged = tagger.pipeline.run(batch)
        start = time.process_time()
        linker.annotate(tagged)
        seconds += time.process_time() - start
        for document in tagged:
            counts.update(characters=len(document.text), mentions=len(document.mentions))
            counts["linked"] += sum(bool(mention.ids) for mention in document.mentions)
    print(", ".join(f"{count:,} {name}" for name, count in counts.items()))
    print(f"linking: {seconds:.2f} CPU s")
    print(f"peak memory, with the tagger: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["accuracy", "speed"]:
        {"accuracy": accuracy, "folds": folds, "speed": speed}[part]()
