"""Mending a model's labels by rule, where its mistakes are systematic."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from genepipe.core import GIVEN, Document, Layer
from genepipe.core.settings import read_settings
from genepipe.errors import UsageError

NO_MENTION = "none"


def read_corrections(path: Path) -> dict[str, list[str]]:
    """For each type, and for NO_MENTION, a list of regular expressions."""
    rules = read_settings(path, dict[str, Annotated[list[str], Meta(min_length=1)]])
    try:
        _search(rules)
    except re.error as error:
        raise UsageError(f"{path}: bad regular expression ({error})") from None
    return rules


def _search(rules: Mapping[str, Sequence[str]]) -> re.Pattern[str]:
    groups = "|".join(f"(?P<kind{n}>{'|'.join(patterns)})" for n, patterns in enumerate(rules.values()))
    return re.compile(rf"(?<!\w)(?=\S)(?:{groups or '(?!)'})(?!\w)")


def correct(documents: Iterable[Document], rules: Mapping[str, Sequence[str]]) -> None:
    """A match of whole words takes the place of the mentions inside it, unless a likely one reaches beyond it."""
    search, kinds = _search(rules).finditer, list(rules)
    for document in documents:
        mentions = document.given
        for match in search(document.text):
            (start, end), kind = match.span(), kinds[int(str(match.lastgroup).removeprefix("kind"))]
            touched = [mention for mention in mentions if mention.start < end and start < mention.end]
            if not any((m.start < start or end < m.end) and (m.score or 1) > 0.5 for m in touched):
                mentions = [mention for mention in mentions if mention not in touched]
                mentions += [document.mention(start, end, kind)] if kind != NO_MENTION else []
        document.layers[GIVEN] = Layer(mentions)
