"""Examples that annotated abstracts lack: their sentences, with something joined to a name or another in its place."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct, field

from genepipe.core import GIVEN, Document, Layer, Mention, as_spans
from genepipe.core.batch import tokenize
from genepipe.core.settings import read_settings
from genepipe.pipeline.recipe import Count, Glue, NameTable, Swaps
from genepipe.vocabulary.tables import read_table_names

_SYMBOL = re.compile("[A-Z][A-Za-z0-9]{2,7}")
_SLOT = re.compile(r"\{([^{}]*)\}")
_MENTION = re.compile(r"\[([^\]=]+)(?:=(\w+))?\]")


class Forms(Struct, frozen=True):
    """In a form, `{a|b}` is one of its choices, `{1-9}` a number and `{symbol}` an item of that list.

    `[...]` is a mention, and `[...=chemical]` one of another type.
    """

    names: list[str]  # each takes the place of a mention
    sentences: list[str] = field(default_factory=list)  # each is a document of its own
    repeats: Count = 10  # of each sentence
    lists: dict[str, str | NameTable] = field(default_factory=dict)  # a string is split at white space; `_` is a space


def swapped(documents: Sequence[Document], rules: Swaps) -> list[Document]:
    forms, chance = read_settings(rules.forms, Forms), random.Random(0)
    lists = {name: _items(own) for name, own in forms.lists.items()}

    def choice(slot: re.Match[str]) -> str:
        if numbers := re.fullmatch(r"(\d+)-(\d+)", slot[1]):
            return str(chance.randint(int(numbers[1]), int(numbers[2])))
        return chance.choice(lists.get(slot[1]) or slot[1].split("|"))

    def filled(form: str) -> tuple[str, list[Mention]]:
        while _SLOT.search(form):
            form = _SLOT.sub(choice, form)
        mentions = []
        while own := _MENTION.search(form):
            mentions.append(Mention(own.start(), own.start() + len(own[1]), own[1], own[2] or rules.type))
            form = form[: own.start()] + own[1] + form[own.end() :]
        return form, mentions

    places = [place for place in _places(documents, rules.type) if _stands_alone(*place)]
    chosen = chance.choices(places, k=rules.count) if places and forms.names else []
    made = [_sentence_with(*place, *filled(chance.choice(forms.names))) for place in chosen]
    for number, (text, mentions) in enumerate(map(filled, forms.sentences * forms.repeats)):
        made.append(Document(f"{rules.forms.stem} {number}.", text, layers={GIVEN: Layer(mentions)}))
    return made


def _stands_alone(document: Document, mention: Mention) -> bool:
    before, after = document.text[mention.start - 1 : mention.start], document.text[mention.end : mention.end + 1]
    return before in ("", " ") and after in (" ", ".", ",")


def _items(source: str | NameTable) -> list[str]:
    """Of a table's name, the first group of its pattern if that has one."""
    if isinstance(source, str):
        return [item.replace("_", " ") for item in source.split()]
    matches = map(re.compile(source.names).fullmatch, read_table_names(source.file, source.columns, source.where))
    return [match[match.re.groups and 1] for match in matches if match]


def glued(documents: Sequence[Document], rules: Glue) -> list[Document]:
    """Each is one sentence, with the id of its document."""
    places = [(document, name) for document, name in _places(documents, rules.type) if _SYMBOL.fullmatch(name.text)]
    additions = [(text, "", "") for text in rules.before] + [("", text, "") for text in rules.after]
    additions += [("", text, kind) for kind, texts in rules.mentions.items() for text in texts]
    chance = random.Random(0)
    return [_with(*place, *chance.choice(additions)) for place in chance.sample(places, min(rules.count, len(places)))]


def _with(document: Document, name: Mention, before: str, after: str, kind: str) -> Document:
    middle, end = len(before), len(before) + len(name.text)
    mentions = [replace(name, start=middle, end=end), *[Mention(end, end + len(after), after, kind)] * bool(kind)]
    return _sentence_with(document, name, before + name.text + after, mentions)


def _places(documents: Sequence[Document], kind: str) -> list[tuple[Document, Mention]]:
    tokenize(documents)
    return [(document, mention) for document in documents for mention in document.given if mention.type == kind]


def _sentence_with(document: Document, name: Mention, new: str, inside: Sequence[Mention]) -> Document:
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
