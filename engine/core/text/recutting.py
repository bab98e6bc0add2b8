"""Finer and coarser tokens than the tokenizer's: `siSTAT3` is two, and a word broken at a line's end is one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from genepipe.core import _hashing
from genepipe.core.key_index import KeyIndex
from genepipe.core.text import _tokens
from genepipe.core.text.normalize import LINE_BREAK
from genepipe.core.text.tokenizer import Tokens

_MOST_CUTS, _LONGEST_WORD = 2, 40
_MAY_BE_BROKEN = re.compile(r"\n(?<=[-\u2010\u00ad \r]\n)")  # far quicker to find than LINE_BREAK


class Recutter:
    """A word is cut where a match of a pattern ends, unless it is a number or small letters, or `is_name` as it is.

    A broken word is joined if `known` has it, in lower case.
    """

    def __init__(
        self, patterns: Sequence[str], known: KeyIndex | None, is_name: Callable[[list[str]], NDArray[np.bool_]] | None
    ) -> None:
        self.patterns, self.known, self._is_name = list(patterns), known, is_name
        self._pattern = re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)")

    def __call__(self, tokens: Tokens) -> Tokens:
        cuts = tokens.word_types.table(self, lambda new: self._cuts(tokens.word_types.words(new)))
        if not (recut := _tokens.recut(tokens, cuts, self._broken_words(tokens, self.known) if self.known else {})):
            return tokens
        spans, types, sentence_bounds = recut
        return replace(tokens, spans=spans, types=types, sentence_bounds=sentence_bounds)

    def _cuts(self, words: list[str]) -> NDArray[np.uint8]:
        cuts, search, capitalised = np.zeros((len(words), _MOST_CUTS), np.uint8), self._pattern.search, []
        for row, word in enumerate(words):
            is_plain = (word.islower() and word.isalpha()) or word.isdigit()
            if not is_plain and len(word) <= _LONGEST_WORD and search(word) and word.isprintable():
                ends = sorted({match.end() for match in self._pattern.finditer(word)} - {0, len(word)})[:_MOST_CUTS]
                cuts[row, : len(ends)] = ends
                if not word[0].islower():  # not pERK, which spells PERK
                    capitalised.append(row)
        if self._is_name and capitalised:
            cuts[np.compress(self._is_name([words[row] for row in capitalised]), capitalised)] = 0
        return cuts

    def _broken_words(self, tokens: Tokens, known: KeyIndex) -> dict[int, int]:
        """For the first token of each, how many of the next ones belong to it."""
        joined: dict[int, int] = {}
        for number, text in enumerate(tokens.texts):
            if "\n" not in text or not tokens.were_cut[number] or not _MAY_BE_BROKEN.search(text):
                continue
            if not (breaks := list(LINE_BREAK.finditer(text))):
                continue
            first, after = tokens.document_bounds[number : number + 2]
            spans = tokens.spans[first:after]
            heads = spans[:, 0].searchsorted([match.start() for match in breaks]) - 1
            tails = np.minimum(spans[:, 0].searchsorted([match.end() for match in breaks]), len(spans) - 1)
            pairs = zip(spans[heads].tolist(), spans[tails].tolist(), breaks, strict=True)
            words = [(text[a:b] + text[c:d]).lower() * ((b, c) == match.span()) for (a, b), (c, d), match in pairs]
            sentences = [tokens.sentence_bounds.searchsorted(first + edge, "right") for edge in (heads, tails)]
            found = (known.find(_hashing.hash_cells(words)) >= 0) & (sentences[0] == sentences[1]) & (heads >= 0)
            joined.update(zip((first + heads[found]).tolist(), (tails - heads)[found].tolist(), strict=True))
        return joined
