"""Treebank-style words: `IL-2`, `NF-kappa` and `Ro(SSA)` are whole, and punctuation at a word's edge is cut off."""

import re
from itertools import pairwise

from genepipe.core import Document
from genepipe.core.text import brackets
from genepipe.core.text.tokenizer import sentence_spans

_CHUNK = re.compile(r"[^\s\u200b\ufeff—―]+|[—―]")
_PLAIN = re.compile(r"\w+(?:[-/.]\w+)*(?<!annot)([,;:.]?)")
_INNER_WORD = re.compile(r"(?<=[^\W\d])--(?=[^\W\d])|(?<=\w)[<=≤≥](?=[\d.])|(?<=[a-z]{3}\()s(?=\))")
_CLITIC = re.compile(r"(?<=\w)(?:['’]s|n['’]t)$|(?<=\b[Cc]an)not$")
_HYPHENS = tuple("-‐‑–/")
_OPENING = frozenset("\"'`“‘<>=≤≥$")
_CLOSING = frozenset(',;:?!%"”(')
_AFTER_STOP = " \t\r\n)]}\"'”’"


def sentence_words(document: Document) -> list[list[tuple[int, int]]]:
    """The offsets of each sentence's words: the input's own if it came tokenized. No sentence is empty."""
    sentences = sentence_spans(document)
    if document.words is None:
        found = [cut_words(document.text, start, end) for start, end in sentences.tolist()]
    else:
        words = [(start, end) for start, end in document.words.tolist()]
        firsts = document.words[:, 0].searchsorted(sentences[1:, 0]).tolist()
        found = [words[first:after] for first, after in pairwise([0, *firsts, len(words)])]
    return [sentence for sentence in found if sentence]


def cut_words(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The offsets of the words of the sentence `text[start:end]`."""
    stop = start + len(text[start:end].rstrip(_AFTER_STOP))  # only here is a full stop not an abbreviation's
    words: list[tuple[int, int]] = []
    for chunk in _CHUNK.finditer(text, start, end):
        first, last = chunk.span()
        if chunk[0].isalnum() and not chunk[0].endswith("annot"):
            words.append((first, last))
            continue
        if plain := _PLAIN.fullmatch(chunk[0]):  # most of the rest
            cut = last - len(plain[1]) if plain[1] != "." or last == stop else last
            words += [(first, cut), (cut, last)] if cut < last else [(first, last)]
            continue
        partners = brackets.partners(text, first, last, brackets.ANY_BRACKET)
        cuts = {edge for inner in _INNER_WORD.finditer(text, first, last) for edge in inner.span()}
        # `interleukin (IL)-2`: the bracket closes an aside, and the rest belongs to the word before it.
        for place in (bracket.start() for bracket in brackets.ANY_BRACKET.finditer(text, first, last)):
            if (
                text[place] == ")"
                and partners.get(place, first) == first
                and text.startswith(_HYPHENS, place + 1, last)
            ):
                cuts.add(place + 1)
        for cut in sorted({*cuts, last}):
            words += _peel(text, first, cut, stop, partners)
            first = cut
    return words


def _peel(text: str, start: int, end: int, stop: int, partners: dict[int, int]) -> list[tuple[int, int]]:
    before: list[tuple[int, int]] = []
    after: list[tuple[int, int]] = []
    while end - start > 1:
        first, last = text[start], text[end - 1]
        if last in _CLOSING or (last == "." and end == stop):
            loose = True
        elif last in "'’":
            loose = not text[end - 2].isdigit()  # 5' is a word
        else:
            loose = last in brackets.OPENER_OF and not start < partners.get(end - 1, -1)
        if loose:
            end -= 1
            after.append((end, end + 1))
        elif first in _OPENING or (first in "([{)" and not start < partners.get(start, end) < end):
            before.append((start, start + 1))
            start += 1
        else:
            break
    clitic = _CLITIC.search(text, max(start + 1, end - 3), end)
    if clitic:
        after.append(clitic.span())
    return [*before, (start, clitic.start() if clitic else end), *reversed(after)]
