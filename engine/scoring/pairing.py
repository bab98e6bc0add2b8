"""Finding each gold document's predictions, and refusing files that do not belong together."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile
from operator import eq

from genepipe.core import Document, Layer, Mention
from genepipe.errors import DataError
from genepipe.formats.bc2gm import mentions_at, offsets_of


def squeezed(text: str) -> str:
    return "".join(text.split())


def by_id(documents: Iterable[Document]) -> dict[str, Document]:
    """A repeated id gets its number, so that repeats pair up in their order."""
    seen: Counter[str] = Counter()
    named = {}
    for document in documents:
        seen[document.id] += 1
        named[document.id if seen[document.id] == 1 else f"{document.id} ({seen[document.id]})"] = document
    return named


def no_shared_ids(gold: Iterable[str], predicted: Iterable[str]) -> DataError:
    return DataError(
        f"the gold and the predictions share no document id (the first are {next(iter(gold))!r} and "
        f"{next(iter(predicted))!r}); check that they are of the same corpus"
    )


def chosen(ids: Collection[str], known: Collection[str]) -> set[str]:
    if known and not set(ids) & set(known):
        raise DataError(f"none of the chosen ids is in the gold, whose first is {next(iter(known))!r}; check --ids")
    return set(ids)


def absence_note(absent: Sequence[str]) -> str:
    return (
        f"the predictions lack {len(absent):,} of the gold's documents, such as {absent[0]}; "
        "their mentions count as missed unless --ids leaves them out"
    )


def pair_documents(
    gold: Sequence[Document], predicted: Sequence[Document], ids: Collection[str] | None
) -> list[tuple[str, Document, Document | None]]:
    """By id, unless both sides hold the same text from start to end under other ids or in other pieces."""
    golds, systems = by_id(gold), by_id(predicted)
    if golds.keys() != systems.keys() and _whole_text(gold) == _whole_text(predicted) != "":
        systems = dict(zip(golds, _regrouped(predicted, gold), strict=True))
    if golds and systems and golds.keys().isdisjoint(systems):
        raise no_shared_ids(golds, systems)
    wanted = None if ids is None else chosen(ids, golds)
    for name in systems:
        if name not in golds and (wanted is None or name in wanted):
            raise DataError(f"document {name} is predicted but has no gold; check --gold, or choose with --ids")
    return [(name, one, systems.get(name)) for name, one in golds.items() if wanted is None or one.id in wanted]


def _whole_text(documents: Iterable[Document]) -> str:
    return "".join(squeezed(document.text) for document in documents)


def _regrouped(predicted: Sequence[Document], gold: Sequence[Document]) -> list[Document]:
    """The predictions, cut into the gold's documents. One that runs past a document's end stops there."""
    regrouped = [Document(document.id, squeezed(document.text)) for document in gold]
    starts = list(accumulate((len(document.text) for document in regrouped), initial=0))
    done = 0
    for document in predicted:
        for name, layer in document.layers.items():
            for mention, (first, last) in zip(layer.mentions, offsets_of(document.text, layer.mentions), strict=True):
                place = min(bisect_right(starts, done + first), len(gold)) - 1
                target, shift = regrouped[place], done - starts[place]
                moved_mention = replace(mention, start=first + shift, end=min(last + 1 + shift, len(target.text)))
                target.layers.setdefault(name, Layer()).mentions.append(moved_mention)
        done += len(squeezed(document.text))
    return regrouped


def moved(mentions: list[Mention], origin: Document, gold: Document) -> list[Mention]:
    """Predicted mentions at their offsets in the gold's text, which may be spaced differently."""
    if not origin.text:  # a table of mentions gives no more than their own words
        check_words(mentions, gold)
    if origin.text in ("", gold.text):
        return [replace(mention, text=gold.text[mention.start : mention.end]) for mention in mentions]
    ours, theirs = squeezed(origin.text), squeezed(gold.text)
    if ours != theirs:
        same = sum(1 for _ in takewhile(bool, map(eq, ours, theirs)))
        at = max(same - 10, 0)
        raise DataError(
            f"document {gold.id}: the gold's text has {theirs[at : at + 30]!r} where the predictions' has "
            f"{ours[at : at + 30]!r}; check that they are of the same corpus"
        )
    places = mentions_at(gold, offsets_of(origin.text, mentions))
    return [replace(m, start=to.start, end=to.end, text=to.text) for m, to in zip(mentions, places, strict=True)]


def check_words(mentions: Iterable[Mention], document: Document) -> None:
    for mention in mentions:
        there = document.text[mention.start : mention.end]
        # A leading apostrophe is what keeps a cell from being a formula.
        if mention.end > len(document.text) or squeezed(there).lstrip("'") != squeezed(mention.text).lstrip("'"):
            raise DataError(
                f"document {document.id}: the prediction at {mention.start} is {mention.text[:40]!r}, but the gold's "
                f"text has {there[:40]!r}; check that they are of the same text"
            )
