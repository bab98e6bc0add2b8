"""Repairing a mention's edges: Chang et al.'s procedure for an unpaired bracket, and cutting off a citation's number.

The mention is extended to the missing partner, and on to the nearest stop word or bracket beyond it. The paper
leaves open what to do if the sentence has no partner: a stray bracket at the edge is cut off, and any other such
mention is dropped.
"""

import re
from bisect import bisect_right
from dataclasses import replace

from genepipe.core import FOUND, GIVEN, Document, Layer, Mention, _spans
from genepipe.core.batch import Batch, LayerTable
from genepipe.core.text.brackets import OPENER_OF, unpaired
from genepipe.core.text.stop_words import STOP_WORDS
from genepipe.core.text.tokenizer import sentence_spans

REACH = 200  # characters that a repair may add on either side
_WORD = re.compile(r"\S+")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SUSPECT = "()[]" + _RAISED
# As in PTEN¹² or TP53¹⁻³, and not after the raised letters of p27ᴷⁱᵖ¹.
_CITATION = re.compile(rf"(?<=[A-Za-z0-9Α-ω)\]])[ ,.]?[{_RAISED}][{_RAISED},˒⁻–-]{{0,40}}$")


def repair(batch: Batch) -> None:
    """Repair the newest layer. The input's own annotations stay as they are, and their repair is a new layer."""
    table = batch.mentions
    if not (broken := [row for row in _spans.holding(table.names, _SUSPECT) if _is_broken(table.names[row])]):
        return
    if FOUND in batch.layers and table.is_plain:  # objects are made only for the few documents that need them
        numbers = set((table.bounds.searchsorted(broken, "right") - 1).tolist())
        mended = {n: _repaired(batch.records[n], [*map(_uncited, table.objects_of(n))]) for n in numbers}
        batch.add_layer(FOUND, LayerTable(lambda: table.replaced(mended)))
        return
    for document in batch:
        if any(_is_broken(mention.text) for mention in document.mentions):
            name, layer = document.newest, document.layers[document.newest]
            repaired = _repaired(document, list(map(_uncited, layer.mentions)))
            document.set_layer(
                *((FOUND, Layer(repaired)) if name == GIVEN else (name, replace(layer, mentions=repaired)))
            )


def _is_broken(name: str) -> bool:
    return bool(unpaired(name) or (not name.isascii() and _CITATION.search(name)))


def _uncited(mention: Mention) -> Mention:
    if not (citation := _CITATION.search(mention.text)):
        return mention
    return replace(mention, end=mention.start + citation.start(), text=mention.text[: citation.start()])


def _repaired(document: Document, mentions: list[Mention]) -> list[Mention]:
    text, edges = document.text, [0, *sentence_spans(document).ravel().tolist(), len(document.text)]
    results: list[tuple[Mention, bool]] = []
    for mention in mentions:
        if not unpaired(mention.text):
            results.append((mention, False))
            continue
        low = max(edges[bisect_right(edges, mention.start) - 1], mention.start - REACH)
        high = min(edges[bisect_right(edges, mention.end - 1)], mention.end + REACH)
        if span := _extended(text, mention.start, mention.end, low, high) or _trimmed(mention):
            results.append((replace(mention, start=span[0], end=span[1], text=text[span[0] : span[1]]), True))
    kept, covered = [], -1
    for mention, grown in sorted(results, key=lambda result: (result[0].start, -result[0].end, not result[1])):
        if mention.end > covered:  # a repaired mention takes in those that it now holds
            kept.append(mention)
            covered = mention.end if grown else covered
    return sorted(kept, key=lambda mention: (mention.start, mention.end))


def _extended(text: str, start: int, end: int, low: int, high: int) -> tuple[int, int] | None:
    strays = [text[start + place] for place in unpaired(text[start:end])]
    closing = sum(bracket in OPENER_OF for bracket in strays)
    opening = len(strays) - closing
    before = [low + place for place in unpaired(text[low:start]) if text[low + place] not in OPENER_OF]
    after = [end + place for place in unpaired(text[end:high]) if text[end + place] in OPENER_OF]
    if len(before) < closing or len(after) < opening:
        return None
    if closing:
        start = before[-closing] - _run_length(text[low : before[-closing]], backward=True)
    if opening:
        end = after[opening - 1] + 1 + _run_length(text[after[opening - 1] + 1 : high], backward=False)
    return None if unpaired(text[start:end]) else (start, end)


def _run_length(stretch: str, backward: bool) -> int:
    """How many characters of `stretch` come before its first stop word, bracket or clause mark, from one end."""
    text = stretch[::-1] if backward else stretch
    stop = re.search(r"[()\[\]]|^[,;:.!?]|\s[,;:.!?]" if backward else r"[()\[\]]|[,;:.!?](\s|$)", text)
    length = 0
    for word in _WORD.finditer(text, 0, stop.start() if stop else len(text)):
        spelling = word[0][::-1] if backward else word[0]
        if spelling in STOP_WORDS or (len(spelling) > 1 and spelling.istitle() and spelling.lower() in STOP_WORDS):
            break
        length = word.end()
    return length


def _trimmed(mention: Mention) -> tuple[int, int] | None:
    strays = unpaired(mention.text)
    first, after = int(0 in strays), len(mention.text) - (len(mention.text) - 1 in strays)
    inner = mention.text[first:after]
    if not inner.strip() or unpaired(inner):
        return None
    start = mention.start + first + len(inner) - len(inner.lstrip())
    return start, start + len(inner.strip())
