"""Token labels to spans and back. Reading follows conlleval, so IOB1, IOB2, IOE and IOBES all work."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from genepipe.core import _spans
from genepipe.core.document import Mention, Spans

BARE_TYPE = "gene"  # the type of a bare B or I
_CONTROL = re.compile(r"(?!\s)[\0-\x1f\x7f-\x9f]")
SPAN_LABEL = re.compile(r"O|[BIESLU](-\S+)?")


def spans_from_labels(labels: Sequence[str]) -> list[tuple[int, int, str]]:
    """(first token, token after the last, type) for each chunk of one sentence."""
    spans: list[tuple[int, int, str]] = []
    open_type = None
    for position, label in enumerate(labels):
        role, kind = label[0], label[2:] or BARE_TYPE
        if role in "IEL" and kind == open_type:
            spans[-1] = (spans[-1][0], position + 1, kind)
        elif role != "O":
            spans.append((position, position + 1, kind))
        open_type = kind if role in "BI" else None
    return spans


def token_spans(tokens: Spans, mentions: Iterable[Mention]) -> list[tuple[int, int, str]]:
    """The tokens that each mention touches. Of mentions that share a token, the first and longest stays."""
    return _spans.on_tokens(tokens, [(mention.start, -mention.end, mention.type) for mention in mentions])


def inner_labels(spans: Iterable[tuple[int, int, str]]) -> list[tuple[int, str]]:
    """Each token that lies in one of these spans of tokens, with its IOB2 label."""
    return [(token, labels_of(kind)[token > first]) for first, after, kind in spans for token in range(first, after)]


def iob2_labels(tokens: Spans, mentions: Iterable[Mention]) -> list[str]:
    labels = ["O"] * len(tokens)
    for token, label in inner_labels(token_spans(tokens, mentions)):
        labels[token] = label
    return labels


@lru_cache(1024)
def labels_of(kind: str) -> tuple[str, str]:
    name = "_".join(_CONTROL.sub("_", kind).split())
    return f"B-{name}", f"I-{name}"
