"""Mending a model's labels by rule, where its mistakes are systematic."""

import re
from collections.abc import Iterable, Mapping, Sequence

from genepipe.core import GIVEN, Document, Layer

NO_MENTION = "none"


def correct(documents: Iterable[Document], rules: Mapping[str, Sequence[str]]) -> None:
    """A match of whole words takes the place of the mentions inside it, unless a likely one reaches beyond it."""
    groups = "|".join(f"(?P<kind{n}>{'|'.join(patterns)})" for n, patterns in enumerate(rules.values()))
    search, kinds = re.compile(rf"(?<!\w)(?=[\w\[])(?:{groups})(?!\w)").finditer, list(rules)
    for document in documents:
        mentions = document.given
        for match in search(document.text):
            (start, end), kind = match.span(), kinds[int(str(match.lastgroup).removeprefix("kind"))]
            touched = [mention for mention in mentions if mention.start < end and start < mention.end]
            if not any((m.start < start or end < m.end) and (m.score or 1) > 0.5 for m in touched):
                mentions = [mention for mention in mentions if mention not in touched]
                mentions += [document.mention(start, end, kind)] if kind != NO_MENTION else []
        document.layers[GIVEN] = Layer(mentions)
