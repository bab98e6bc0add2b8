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
    assert document.sentences is not None
    start, end = document.sentences[document.sentences[:, 0].searchsorted(name.start, "right") - 1].tolist()
    text = document.text[start : name.start] + before + name.text + after + document.text[name.end : end]
    mentions = []
    for mention in document.given:
        if start <= mention.start < mention.end <= end:
            shift = len(before) * (mention.start >= name.start) + len(after) * (mention.start >= name.end) - start
            mentions.append(replace(mention, start=mention.start + shift, end=mention.end + shift))
    if kind:
        first = name.end + len(before) - start
        mentions.append(Mention(first, first + len(after), after, kind))
    return Document(document.id, text, sentences=as_spans([0, len(text)]), layers={GIVEN: Layer(mentions)})
