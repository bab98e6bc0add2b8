"""Examples of names inside words. Full text is full of them, and annotated abstracts have few."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from genepipe.core import GIVEN, Document, Layer, Mention, as_spans
from genepipe.core.batch import tokenize
from genepipe.pipeline.recipe import Glue

_SYMBOL = re.compile("[A-Z][A-Za-z0-9]{2,7}")


def glued(documents: Sequence[Document], rules: Glue) -> list[Document]:
    """Each is one sentence, with the id of its document."""
    tokenize(documents)
    places = [
        (document, mention)
        for document in documents
        for mention in document.given
        if mention.type == rules.type and _SYMBOL.fullmatch(mention.text)
    ]
    additions = [(text, "", "") for text in rules.before] + [("", text, "") for text in rules.after]
    additions += [("", text, kind) for kind, texts in rules.mentions.items() for text in texts]
    chance = random.Random(0)
    return [_with(*place, *chance.choice(additions)) for place in chance.sample(places, min(rules.count, len(places)))]


def _with(document: Document, name: Mention, before: str, after: str, kind: str) -> Document:
    middle, end = len(before), len(before) + len(name.text)
    mentions = [replace(name, start=middle, end=end), *[Mention(end, end + len(after), after, kind)] * bool(kind)]
    return sentence_with(document, name, before + name.text + after, mentions)


def sentence_with(document: Document, name: Mention, new: str, inside: Sequence[Mention]) -> Document:
    """The sentence of a mention, with a new text in its place, and the mentions inside that."""
    assert document.sentences is not None
    start, end = document.sentences[document.sentences[:, 0].searchsorted(name.start, "right") - 1].tolist()
    text = document.text[start : name.start] + new + document.text[name.end : end]
    shifted = [
        *((m, -start) for m in document.given if start <= m.start and m.end <= name.start),
        *((m, name.start - start) for m in inside),
        *((m, len(new) - len(name.text) - start) for m in document.given if name.end <= m.start and m.end <= end),
    ]
    mentions = [replace(m, start=m.start + shift, end=m.end + shift) for m, shift in shifted]
    return Document(document.id, text, sentences=as_spans([0, len(text)]), layers={GIVEN: Layer(mentions)})
