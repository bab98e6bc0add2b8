"""Examples of the kinds of name that annotated abstracts lack, made from forms.

In a form, `{a|b}` is one of its choices, `{1-9}` a number and `{symbol}` an item of that list. `[...]` is a mention,
and `[...=chemical]` one of another type.
"""

import random
import re
from collections.abc import Sequence

from msgspec import Struct, field

from genepipe.core import GIVEN, Document, Layer, Mention
from genepipe.core.batch import tokenize
from genepipe.core.settings import read_settings
from genepipe.pipeline.glue import sentence_with
from genepipe.pipeline.recipe import Count, NameTable, Swaps
from genepipe.vocabulary.tables import read_table_names

_SLOT = re.compile(r"\{([^{}]*)\}")
_MENTION = re.compile(r"\[([^\]=]+)(?:=(\w+))?\]")


class Forms(Struct, frozen=True):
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

    tokenize(documents)
    places = [(own, m) for own in documents for m in own.given if m.type == rules.type and _stands_alone(own, m)]
    chosen = chance.choices(places, k=rules.count) if places and forms.names else []
    made = [sentence_with(*place, *filled(chance.choice(forms.names))) for place in chosen]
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
