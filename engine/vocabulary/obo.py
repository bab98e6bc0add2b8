"""Ontologies in the OBO flat file format, versions 1.2 and 1.4."""

import re
from collections.abc import Iterable, Iterator

from genepipe.formats.source import Source
from genepipe.vocabulary.terms import Term, others

_OPENING = re.compile(r"^\s*(?:format-version:|\[Term\]\s*$)", re.MULTILINE)
_VALUE = re.compile(
    r"((?:\\.|[^\\!])*?)(?:\s+\{(?:\\.|[^\\}])*=(?:\\.|[^\\}])*\})?\s*(?:!.*)?"
)  # less {modifiers} ! comment
_SYNONYM = re.compile(r'"((?:\\.|[^\\"])*)"\s*([A-Z]*)')
_ESCAPE = re.compile(r"\\(.)")


def is_obo(opening: str) -> bool:
    return bool(_OPENING.search(opening))


def read_obo(source: Source, lines: Iterable[str]) -> Iterator[Term]:
    """Obsolete terms are left out. So are synonyms that are not EXACT, since they name something else."""
    for number, tags in _stanzas(lines):
        values = {tag: _plain(match[1]) for tag, value in reversed(tags) if (match := _VALUE.fullmatch(value))}
        if not values.get("id"):
            raise source.error("the term has no id; give it one, or remove it", number)
        if values.get("name") and values.get("is_obsolete") != "true":
            quoted = ((tag, _SYNONYM.match(value)) for tag, value in tags if tag in ("synonym", "exact_synonym"))
            synonyms = (_plain(own[1]) for tag, own in quoted if own and (own[2] == "EXACT" or tag != "synonym"))
            yield Term(0, values["id"], values["name"], others(values["name"], synonyms))


def _stanzas(lines: Iterable[str]) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each [Term], with the number of its line."""
    opening = 0
    tags: list[tuple[str, str]] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("["):
            if opening:
                yield opening, tags
            opening, tags = number * line.startswith("[Term]"), []
        elif opening:
            tag, _, value = line.partition(":")
            tags.append((tag, " ".join(value[:2000].split())))
    if opening:
        yield opening, tags


def _plain(text: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], text).strip()
