"""Finding each gold document's predictions, and refusing files that do not belong together."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import eq

from genepipe.errors import DataError
from genepipe.formats.bc2gm import mentions_at, offsets_of
from genepipe.records import Document, Mention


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
    """By order if the texts are the same throughout, and otherwise by id."""
    golds, systems = by_id(gold), by_id(predicted)
    if (
        golds.keys() != systems.keys()
        and len(gold) == len(predicted)
        and all(squeezed(one.text) == squeezed(other.text) for one, other in zip(gold, predicted, strict=True))
    ):
        systems = dict(zip(golds, predicted, strict=True))
    if golds and systems and golds.keys().isdisjoint(systems):
        raise no_shared_ids(golds, systems)
    wanted = None if ids is None else chosen(ids, golds)
    for name in systems:
        if name not in golds and (wanted is None or name in wanted):
            raise DataError(f"document {name} is predicted but has no gold; check --gold, or choose with --ids")
    return [(name, one, systems.get(name)) for name, one in golds.items() if wanted is None or one.id in wanted]


def moved(mentions: list[Mention], origin: Document, gold: Document) -> list[Mention]:
    """Predicted mentions at their offsets in the gold's text, which may be spaced differently."""
    if origin.text == gold.text:
        return mentions
    if not origin.text:  # a table of mentions gives no more than their own words
        check_words(mentions, gold)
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
