"""Pieces of full articles that hold no mention, chosen by rule. Abstracts have no citations or panels."""

import random
import re
from collections import defaultdict
from collections.abc import Container, Iterable

from genepipe.core import Document, as_spans
from genepipe.core.text.stop_words import STOP_WORDS
from genepipe.pipeline.recipe import Pieces

_PATTERNS_EVERY, _TERMS_EVERY = 12, 3  # of the paragraphs: these give far more matches than are kept


def pick_pieces(paragraphs: Iterable[Document], rules: Pieces) -> list[Document]:
    terms, neutral = set(rules.terms.split()), STOP_WORDS | set(rules.neutral.split())
    patterns = {re.compile(pattern): most for pattern, most in rules.patterns.items()}
    found: dict[object, set[str]] = defaultdict(set)
    for number, text in enumerate(paragraph.text for paragraph in paragraphs):
        for pattern in patterns if number % _PATTERNS_EVERY == 0 else ():
            found[pattern].update(_with_neighbours(text, *match.span(), neutral) for match in pattern.finditer(text))
        for term in terms.intersection(text.split()) if number % _TERMS_EVERY == 0 else ():
            if (place := text.find(f" {term} ")) >= 0:
                found[term].add(_with_neighbours(text, place + 1, place + 1 + len(term), neutral))
    chance = random.Random(0)
    quotas: list[tuple[object, int]] = [*patterns.items(), *((term, rules.per_term) for term in sorted(terms))]
    pieces = [piece for key, most in quotas for piece in chance.sample(sorted(found[key]), min(most, len(found[key])))]
    return [Document(f"negative{n}", piece, sentences=as_spans([0, len(piece)])) for n, piece in enumerate(pieces)]


def _with_neighbours(text: str, start: int, end: int, neutral: Container[str]) -> str:
    """The match, with up to two words on each side as long as those cannot be mentions either."""
    before, after = text[max(0, start - 40) : start].split(" "), text[end : end + 40].split(" ")
    for word in before[-2:-4:-1] if before[-1] == "" else []:
        if word not in neutral and not word.isdigit():
            break
        start -= len(word) + 1
    for word in after[1:3] if after[0] == "" else []:
        if word not in neutral and not word.isdigit():
            break
        end += len(word) + 1
    return text[start:end]
