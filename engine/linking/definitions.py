"""Examples that teach a ranker to trust a definition. Annotated abstracts have few in which the short form misleads."""

import random
from collections.abc import Iterator, Sequence

from genepipe.core import GIVEN, Document, Layer, Mention
from genepipe.core.text.abbreviations import Abbreviations
from genepipe.entities.organisms import HUMAN, is_vertebrate
from genepipe.linking._lookup import Kind
from genepipe.linking.index import Index
from genepipe.linking.literature import Stretch, matches_of
from genepipe.linking.training import SPECIES_WEIGHT, WEIGHT
from genepipe.vocabulary.terms import Term

_EXAMPLES, _WEIGHT = 1200, 0.4  # of each kind
_CITED = 30


def definitions(index: Index, groups: Sequence[Sequence[Term]], literature: Sequence[Stretch]) -> list[Document]:
    chance, made = random.Random(0), []
    for kind in (
        _of_genes(index, groups, chance, True),
        _of_genes(index, groups, chance, False),
        _of_others(index, literature),
    ):
        found = sorted(set(kind))
        made += chance.sample(found, min(len(found), _EXAMPLES))
    return [_document(f"definition {number}", index.type, *own) for number, own in enumerate(made)]


def _of_genes(
    index: Index, groups: Sequence[Sequence[Term]], chance: random.Random, defined: bool
) -> Iterator[tuple[str, str, str]]:
    """A name that one gene of the vertebrates alone has, with or without a short form that others have too."""
    for number, (gene, *_) in enumerate(groups):
        names = [name for name in (gene.name, *gene.designations) if " " in name and "," not in name]
        if names and (gene.citations >= _CITED or (not defined and gene.taxon == HUMAN and number % 2)):
            name = chance.choice(names)
            listed = (match.group for match in matches_of(index, name) if match.kinds >> Kind.SYMBOL & 15)
            if [group for group in listed if is_vertebrate(groups[group][0].taxon)] != [number]:
                continue
            shared = (short for short in gene.synonyms if len(short) < 6 and len(matches_of(index, short)) > 1)
            for short in shared if defined else [""]:
                if not defined or len(Abbreviations.of([f"{name} ({short})"]).forms):
                    yield name, short, gene.id


def _of_others(index: Index, literature: Sequence[Stretch]) -> Iterator[tuple[str, str, str]]:
    """Model-labelled: a long form in which the tagger sees nothing of this type, and that no concept has."""
    for document in (own for stretch in literature for own in stretch):
        spans = [(m.start, m.end) for m in document.mentions if m.type == index.type]
        for start, end, first, last in Abbreviations.of([document.text]).forms.tolist():
            short, long = document.text[start:end], document.text[first:last]
            if (
                not any(a < last and first < b for a, b in spans)
                and matches_of(index, short)
                and not matches_of(index, long)
            ):
                yield long, short, ""


def _document(id: str, type: str, long: str, short: str, concept: str) -> Document:
    text, ids = f"{long} ({short})" if short else long, (concept,) * bool(concept)
    is_tagged = bool(concept) and (not short or len(long) % 3 > 0)  # a tagger misses some long forms
    spans = [(0, len(long))] * is_tagged + [(len(long) + 2, len(text) - 1)] * bool(short)
    mentions = [Mention(start, end, text[start:end], type, ids=ids) for start, end in spans]
    return Document(id, text, layers={GIVEN: Layer(mentions)}, meta={WEIGHT: _WEIGHT, SPECIES_WEIGHT: 0.0})
