"""`bc2gm`: BioCreative II sentences in, and its `id|first last|text` mention lines in or out.

The challenge counts characters other than spaces, from 0, and its end is inclusive.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from genepipe.core import Document, Mention, as_spans
from genepipe.errors import DataError
from genepipe.formats.limits import Tally
from genepipe.formats.source import Source
from genepipe.formats.writer import DocumentWriter, flat

_MENTION = re.compile(r"([^|\s]+)\|\s*(\d{1,9})\s+(\d{1,9})\s*(\|.*)?")

Offsets = tuple[int, int]


def read(source: Source) -> Iterator[Document]:
    for number, line in source.numbered_lines():
        if _MENTION.fullmatch(line):
            raise source.error("this is a mention line; --from bc2gm reads the sentences, as in train.in", number)
        if fields := line.lstrip("\ufeff").split(maxsplit=1):
            text = "".join(fields[1:])
            yield Document(fields[0], text, sentences=as_spans([0, len(text.rstrip())] if text else []))


def read_offsets(source: Source) -> dict[str, list[Offsets]]:
    """A GENE.eval or ALTGENE.eval file, by sentence id. Repeated lines are kept."""
    offsets: dict[str, list[Offsets]] = {}
    tallies: dict[str, Tally] = defaultdict(lambda: Tally(source.error))
    for number, line in source.numbered_lines():
        if not line.strip():
            continue
        if not (match := _MENTION.fullmatch(line.strip())):
            raise source.error("expected a mention as id|first last|text", number)
        tallies[match[1]].allow(int(match[3]), number)
        tallies[match[1]].add(len(line), number)
        offsets.setdefault(match[1], []).append((int(match[2]), int(match[3])))
    return offsets


def mentions_at(document: Document, offsets: Iterable[Offsets]) -> list[Mention]:
    places = [place for place, character in enumerate(document.text) if not character.isspace()]
    mentions = []
    for first, last in offsets:
        if not first <= last < len(places):
            raise DataError(f"sentence {document.id}: mention {first} {last} lies outside it; do the files match?")
        mentions.append(document.mention(places[first], places[last] + 1))
    return mentions


def offsets_of(text: str, mentions: Sequence[Mention]) -> list[Offsets]:
    if not mentions:
        return []
    before = list(accumulate((not character.isspace() for character in text), initial=0))
    return [(before[mention.start], before[mention.end] - 1) for mention in mentions]


class Writer(DocumentWriter):
    def format(self, document: Document) -> str:
        name, mentions = re.sub(r"[|\s]", "_", flat(document.id)), document.mentions
        rows = zip(mentions, offsets_of(document.text, mentions), strict=True)
        return "".join(f"{name}|{first} {last}|{' '.join(flat(m.text).split())}\n" for m, (first, last) in rows)
