"""The three ways to score mentions: `spans`, `conll` and `bc2gm`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from genepipe.core import GIVEN, Document, Mention
from genepipe.errors import DataError
from genepipe.formats.bc2gm import Offsets, offsets_of
from genepipe.scoring.entity_types import TypeMap, check_types, choose_types, describe, listed
from genepipe.scoring.mentions import Pair, Score, key
from genepipe.scoring.pairing import absence_note, by_id, chosen, moved, no_shared_ids, pair_documents

OffsetsById = Mapping[str, Sequence[Offsets]]


def score_documents(
    predicted: Iterable[Document],
    gold: Iterable[Document] | None = None,
    *,
    scheme: str = "spans",
    types: TypeMap | None = None,
    ids: Collection[str] | None = None,
    complete: bool = True,
) -> Score:
    """Score the newest layer of `predicted` against the annotations of `gold`, or else against its own GIVEN layer.

    `spans` compares offsets in characters; `conll` first widens a prediction to the gold's words.
    `complete` says that `predicted` holds the documents without mentions too.
    """
    notes = []
    documents = list(predicted)
    if gold is None:
        wanted = None if ids is None else chosen(ids, [document.id for document in documents])
        rows = [(name, d, d.given, d.found) for name, d in by_id(documents).items() if not wanted or d.id in wanted]
    else:
        golds = list(gold)
        paired = pair_documents(golds, documents, ids)
        # A file with one set of annotations means that set, whichever layer its reader put it in.
        answers = attrgetter("given" if any(GIVEN in document.layers for document in golds) else "mentions")
        guesses = _predictions(documents)
        rows = [(name, d, answers(d), moved(guesses(p), p, d) if p else []) for name, d, p in paired]
        if complete and (absent := [name for name, _, system in paired if system is None]):
            notes.append(absence_note(absent))
    gold_types = {mention.type for row in rows for mention in row[2]}
    predicted_types = {mention.type for row in rows for mention in row[3]}
    if types is not None:
        check_types(types, gold_types, predicted_types)
    elif types := choose_types(gold_types, predicted_types, scheme):
        left_out = f", and left out {listed(gold_types - types.keys())}" if gold_types - types.keys() else ""
        if len(gold_types) > 1 or predicted_types - types.keys():
            scored = f"{listed(gold_types & types.keys())} as {listed(set(types.values()))}"
            notes.append(f"scored the gold's {scored}{left_out}; see --type")
    pairs = []
    for name, document, given, found in rows:
        if scheme == "conll":
            given, found = _widened(given, document), _widened(found, document)
        pairs.append(Pair(name, document.text, _distinct(given, types), _distinct(found, types)))
    return Score(scheme, pairs, describe(types), notes)


def _predictions(documents: Sequence[Document]) -> Callable[[Document], list[Mention]]:
    return attrgetter("found" if any(document.layers.keys() - {GIVEN} for document in documents) else "mentions")


def _widened(mentions: list[Mention], document: Document) -> list[Mention]:
    words = document.tokens if document.words is None else document.words
    if words is None:
        raise DataError(f"document {document.id}: the gold has no tokens for --scheme conll; use --scheme spans")
    firsts = np.searchsorted(words[:, 1], [mention.start for mention in mentions], side="right").tolist()
    afters = np.searchsorted(words[:, 0], [mention.end for mention in mentions]).tolist()
    widened = []
    for mention, first, after in zip(mentions, firsts, afters, strict=True):
        start, end = (int(words[first, 0]), int(words[after - 1, 1])) if first < after else key(mention)[:2]
        same = (start, end) == key(mention)[:2]
        widened.append(mention if same else replace(mention, start=start, end=end, text=document.text[start:end]))
    return widened


def _distinct(mentions: Iterable[Mention], types: TypeMap | None) -> list[Mention]:
    """The mentions of the scored types. One that is listed twice counts once, with the ids of both."""
    kept: dict[tuple[int, int, str], Mention] = {}
    for mention in mentions:
        if types is not None:
            if mention.type not in types:
                continue
            mention = replace(mention, type=types[mention.type])
        first = kept.get(key(mention))
        kept[key(mention)] = replace(first, ids=tuple(dict.fromkeys(first.ids + mention.ids))) if first else mention
    return list(kept.values())


def score_bc2gm(
    predicted: OffsetsById | Iterable[Document],
    gold: OffsetsById,
    alternatives: OffsetsById | None = None,
    *,
    ids: Collection[str] | None = None,
    texts: Mapping[str, str] | None = None,
) -> Score:
    """BioCreative II's official score, and exact matching as `.exact`. Types play no part, and repeats count.

    The mentions of the result are at offsets that skip white space, with an exclusive end.
    """
    texts = dict(texts or {})
    corpus = {*texts, *(ids or ())}
    notes = []
    if isinstance(predicted, Mapping):
        found = {name: _mentions(offsets) for name, offsets in predicted.items()}
    else:
        found = {}
        documents = list(predicted)
        guesses = _predictions(documents)
        for document in documents:
            if document.id in found:
                raise DataError(f"sentence {document.id} is predicted twice; give each sentence its own id")
            texts[document.id] = document.text
            found[document.id] = _squeezed(guesses(document), document.text)
    wanted = None if ids is None else chosen(ids, [*gold, *found])
    if gold and found and gold.keys().isdisjoint(found) and corpus.isdisjoint(found):
        raise no_shared_ids(gold, found)
    names = [name for name in {**texts, **gold, **found} if wanted is None or name in wanted]
    if not isinstance(predicted, Mapping) and (absent := [name for name in names if name not in found]):
        notes.append(absence_note(absent))
    others = alternatives or {}
    if gold and others and gold.keys().isdisjoint(others):
        raise DataError("the alternatives share no sentence id with the gold; check --alt")
    pairs = [
        Pair(n, texts.get(n, ""), _mentions(gold.get(n, ())), found.get(n, []), _mentions(others.get(n, ())))
        for n in names
    ]
    for pair in pairs:
        if pair.text and pair.gold and max(mention.end for mention in pair.gold) > len("".join(pair.text.split())):
            raise DataError(f"sentence {pair.id}: a gold mention lies outside it; check that the files match")
    return Score("bc2gm", pairs, notes=notes)


def _mentions(offsets: Iterable[Offsets]) -> list[Mention]:
    return [Mention(first, last + 1, "") for first, last in offsets]


def _squeezed(mentions: list[Mention], text: str) -> list[Mention]:
    return [
        Mention(first, last + 1, mention.text, score=mention.score)
        for mention, (first, last) in zip(mentions, offsets_of(text, mentions), strict=True)
    ]
