"""What tagged, unlabelled text says of each name: how often it is used, and what for."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from genepipe.core import Document
from genepipe.core.text.abbreviations import Abbreviations
from genepipe.linking._lookup import WELL_CITED, Kind, Note, Trait, candidates
from genepipe.linking.index import Index

Stretch = Sequence[Document]  # an abstract, or some paragraphs in a row
Counts = Counter[tuple[str, int]]  # documents, for a name and a concept or `Note`


class Match(NamedTuple):
    """A candidate, as the kernel gives it. All but the first are bits; see _lookup.pxd."""

    group: int
    ways: int
    kinds: int
    bearers: int
    same_case: int
    official: int


class Usage(NamedTuple):
    counts: dict[Kind, Counts]
    in_text: Counter[int]  # for each group


def matches_of(index: Index, name: str) -> list[Match]:
    """Those of the whole name."""
    return [Match(*own) for own in candidates(index.lookup.read(name, False), safe=True)]


def study(index: Index, literature: Iterable[Stretch]) -> Usage:
    """A document tells what an alias means where it defines it, or names the same concept in another way too."""
    matches, usage = (
        cache(partial(matches_of, index)),
        Usage({kind: Counter() for kind in (Kind.DEFINED, Kind.CONFIRMED, Kind.NOTE)}, Counter()),
    )

    @cache
    def plain_meanings(name: str) -> set[int]:
        official = {match.group for match in matches(name) if match.official}
        return official or {match.group for match in matches(name) if len(matches(name)) == 1}

    for stretch in literature:
        mentions = {(mention.text, mention.type == index.type) for document in stretch for mention in document.mentions}
        own = {name for name, is_own in mentions if is_own}
        notes = {(name, Note.USED if is_own else Note.OTHER_TYPE) for name, is_own in mentions if matches(name)}
        witnesses: dict[int, set[str]] = {}
        for name in own:
            for group in plain_meanings(name):
                witnesses.setdefault(group, set()).add(letters(name))
        confirmed = {
            (name, match.group)
            for name in own
            for match in matches(name)
            if any(
                letters(name) not in other and other not in letters(name) for other in witnesses.get(match.group, ())
            )
        }
        defined = set()
        for document in stretch:
            for start, end, long_start, long_end in Abbreviations.of([document.text]).forms.tolist():
                short, long = document.text[start:end], document.text[long_start:long_end]
                meanings = {match.group for match in matches(long)}
                if agreed := meanings & {match.group for match in matches(short)} or (
                    long in own and plain_meanings(long)
                ):
                    defined |= {(short, group) for group in agreed}
                elif matches(short) and long not in own:
                    notes.add((short, Note.OTHER_DEFINITION))
        usage.in_text.update(witnesses.keys())
        usage.counts[Kind.NOTE].update(notes)
        for kind, pairs in ((Kind.DEFINED, defined), (Kind.CONFIRMED, confirmed)):
            usage.counts[kind].update((name, index.members(group)[0]) for name, group in pairs)
    return usage


def viral_notes(
    index: Index, listed: Iterable[str], literature: Iterable[Stretch], with_virus: Iterable[bool]
) -> Counts:
    """1 for a name that is a virus's where one is named, and more for a name that hardly occurs elsewhere."""
    uses: dict[str, list[bool]] = defaultdict(list)
    for stretch, has_virus in zip(literature, with_virus, strict=True):
        for name in {letters(m.text) for own in stretch for m in own.mentions if m.type == index.type}:
            uses[name].append(has_virus)
    known, notes = set(map(letters, listed)), Counts()
    for name in sorted({*known, *uses} - {""}):
        share = (sum(uses[name]) + 1) / (len(uses[name]) + 2)
        if share >= (0.5 if name in known else 0.8):
            symbols = [
                index.trait(match.group, Trait.CITED) for match in matches_of(index, name.upper()) if match.official
            ]
            if max(symbols, default=0) <= WELL_CITED if name in known else not symbols and _is_short_alias(index, name):
                notes[name, Note.VIRAL] = 5 if share >= 0.8 and name in known else 1
    return notes


def _is_short_alias(index: Index, name: str) -> bool:
    return len(name) < 6 and bool(matches_of(index, name))


def letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
