"""A variant's normal form, and the rs number and the gene that its document gives it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from genepipe.core import Indices
from genepipe.core.batch import Batch
from genepipe.core.mentions import Concept, MentionTable
from genepipe.entities import ENTITY_TYPES, VARIANT, linked_type
from genepipe.entities.gene import GENE
from genepipe.entities.hgvs import Form, normal_form
from genepipe.linking.resolver import Links

# About how often each kind of answer agrees with the annotators of tmVar's and BioRED's training parts.
_RS_ITSELF, _NOTATION, _PROSE, _GUESSED_LEVEL, _RS_BESIDE = 0.99, 0.97, 0.8, 0.9, 0.95
_RS = re.compile(r"(?i)rs[ #:-]{0,2}(\d+)")
_SYNONYM_GAP = re.compile(r" ?(?:(?:polymorphism|variant|SNP|mutation) )?[(\[](?:SNP |dbSNP:? )?")
_INNER_GAP = re.compile(r"[,;:/]? ?")
_OWNER_BEFORE = re.compile(r"(?: gene)?[ :(,-]{0,3}")
_OWNER_AFTER = re.compile(r"\)? ?(?:(?:mutations?|variants?|polymorphisms?|mutant|allele) )?(?:(?:in|of) (?:the )?)?|-")
_OF_DNA = re.compile(r"(?i)polymorphi|\bSNPs?\b|nucleotide (?:change|subst|posit|\d)|transition|transversion")
_OF_GENETICS = re.compile(r"(?i)\bexons?\b|genotyp|sequencing|\balleles?\b|\bmtDNA")
_MITOCHONDRIAL = re.compile(r"\bmtDNA|itochondrial (?:DNA|genome|tRNA|1[26]S)")
_normal_form = lru_cache(1 << 12)(normal_form)


class _Span(NamedTuple):
    start: int
    end: int
    what: str  # a variant's text, or a gene's id


def link_variants(batch: Batch, table: MentionTable, rows: Indices, others: MentionTable, threshold: float) -> Links:
    """`rows` are in text order, and the genes among `others` have their ids."""
    is_gene = [linked_type(name) == GENE for name in others.type_names]
    edges, tokens = rows.searchsorted(table.bounds).tolist(), batch.tokens
    found: list[tuple[Concept, float]] = []
    for number in np.diff(edges).nonzero()[0].tolist():
        own = slice(*others.bounds[number : number + 2])
        labels = zip(
            others.spans[own].tolist(), map(others.labels.__getitem__, others.concepts[own].tolist()), strict=True
        )
        genes = [_Span(a, b, label.ids[0]) for (a, b, kind), label in labels if is_gene[kind] and len(label.ids) == 1]
        places = rows[edges[number] : edges[number + 1]].tolist()
        variants = [_Span(table.spans.item(row, 0), table.spans.item(row, 1), table.names[row]) for row in places]
        sentences = tokens.sentences[slice(*tokens.document_sentences[number : number + 2]), 0].tolist()
        found += _of_document(table.texts[number], variants, sorted(genes), sentences)
    kept = [place for place, (concept, score) in enumerate(found) if score >= threshold and any(concept)]
    scores = np.array([score if concept.ids or concept.symbol else np.nan for concept, score in found])
    return Links(rows[kept], np.array(kept, np.int32), [concept for concept, _ in found], scores[kept])


def _of_document(
    text: str, variants: list[_Span], genes: list[_Span], sentences: list[int]
) -> Iterator[tuple[Concept, float]]:
    forms = _forms(text, [variant.what for variant in variants])
    numbers = [f"{ENTITY_TYPES[VARIANT].id_prefix}rs{rs[1]}" if (rs := _RS.match(own.what)) else "" for own in variants]
    names = [number or name or own.what for number, (name, _), own in zip(numbers, forms, variants, strict=True)]
    rs_of: dict[str, set[str]] = defaultdict(set)
    for run in _synonym_runs(text, variants):
        if len(given := {numbers[place] for place in run} - {""}) == 1:
            for place in run:
                rs_of[names[place]] |= given if forms[place][0] else set()
    ids = [
        number or (min(rs_of[name]) if len(rs_of[name]) == 1 else "")
        for number, name in zip(numbers, names, strict=True)
    ]
    neighbours = [_neighbour(text, variant, genes, sentences) for variant in variants]
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for id, name, (gene, is_attached) in zip(ids, names, neighbours, strict=True):
        votes[id or name].update({gene: 1 + 3 * is_attached} if gene else {})
    subject = next((id for id, n in Counter(gene.what for gene in genes).most_common(1) if 2 * n > len(genes)), None)
    for own in votes.values() if subject else ():
        own[subject or ""] += 1
    owners = {key: max(own, key=own.__getitem__, default=None) for key, own in votes.items()}
    rows = zip(ids, numbers, names, forms, neighbours, strict=True)
    for id, number, name, (symbol, score), (gene, is_attached) in rows:
        owner = gene if is_attached else owners[id or name]
        yield Concept((id,) * bool(id), symbol, gene=owner), _RS_ITSELF if number else _RS_BESIDE if id else score


def _forms(text: str, mentions: list[str]) -> list[tuple[str | None, float]]:
    """C677T may be of bases or of residues. The document's other variants tell which, or else its words."""
    forms = [*map(_normal_form, mentions)]
    sure = {form.name for form in forms if form and not form.as_dna}
    guesses = any(form and form.as_dna for form in forms)
    least = 1000 if not guesses else 30 if _OF_DNA.search(text) else 200 if _OF_GENETICS.search(text) else 1000
    level = "m." if guesses and _MITOCHONDRIAL.search(text) else "c."

    def settled(form: Form) -> tuple[str, float]:
        if not form.as_dna or form.name in sure or form.as_dna in sure:
            return form.as_dna if form.as_dna in sure else form.name, _NOTATION if form.is_plain else _PROSE
        is_dna = int(re.findall(r"\d{1,9}", form.name)[0]) >= least
        return level + form.as_dna[2:] if is_dna else form.name, _GUESSED_LEVEL

    return [settled(form) if form else (None, 1.0) for form in forms]


def _synonym_runs(text: str, variants: list[_Span]) -> Iterator[range]:
    """As in `V600E (c.1799T>A; rs113488022)`, `(V600E, rs113488022)` and `rs1800629 -308G>A`, but not in a list."""
    first, is_inside = 0, False
    for place in range(1, len(variants) + 1):
        end, start = variants[place - 1].end, variants[place].start if place < len(variants) else -1
        opens = start >= end and _SYNONYM_GAP.fullmatch(text, end, start)
        is_inside = is_inside or text[variants[first].start - 1 : variants[first].start] == "("
        if opens or (
            start >= end and (text[end:start] == " " or (is_inside and _INNER_GAP.fullmatch(text, end, start)))
        ):
            is_inside = is_inside or bool(opens)
        else:
            if place - first < 4:
                yield range(first, place)
            first, is_inside = place, False


def _neighbour(text: str, variant: _Span, genes: list[_Span], sentences: list[int]) -> tuple[str | None, bool]:
    """The gene that a variant's sentence suggests, and whether the two are written together."""
    place, sentence = bisect_left(genes, (variant.start,)), bisect_right(sentences, variant.start)
    before, after = (
        genes[own] if 0 <= own < len(genes) and bisect_right(sentences, genes[own].start) == sentence else None
        for own in (place - 1, place)
    )
    if before and _OWNER_BEFORE.fullmatch(text, before.end, max(variant.start, before.end)):
        return before.what, True
    if after and _OWNER_AFTER.fullmatch(text, variant.end, max(after.start, variant.end)):
        return after.what, True
    nearest = before or after
    return nearest and nearest.what, False
