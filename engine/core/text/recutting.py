"""Finer and coarser tokens than the tokenizer's: `siSTAT3` is two, and a word broken at a line's end is one."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Indices, _hashing
from genepipe.core.key_index import KeyIndex
from genepipe.core.text import _tokens
from genepipe.core.text.normalize import LINE_BREAK
from genepipe.core.text.tokenizer import Tokens
from genepipe.core.text.type_cache import Tables, TypeCache

_MOST_CUTS, _LONGEST_WORD = 2, 40
_CACHE_BYTES = 24 << 20
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")  # a type's hash ignores them


class Recutter:
    """A word is cut where a match of a pattern ends, unless it is a number or small letters, or `is_name` as it is.

    A broken word is joined if `known` has it, in lower case.
    """

    def __init__(
        self, patterns: Sequence[str], known: KeyIndex | None, is_name: Callable[[list[str]], NDArray[np.bool_]] | None
    ) -> None:
        self.patterns, self.known, self._is_name = list(patterns), known, is_name
        self._pattern = re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)")
        self._cache = TypeCache(_CACHE_BYTES)

    def __call__(self, tokens: Tokens) -> Tokens:
        rows, tables = self._cache.of_keys(tokens.type_keys, lambda new: self._cuts(tokens.spellings(new)))
        cuts, joined = tables["cuts"].take(rows, axis=0), self._broken_words(tokens)
        if not (joined.any() or cuts.any()):
            return tokens
        spans, types, keys, firsts, bounds = _tokens.recut(tokens, cuts, joined)
        of_documents = bounds[tokens.document_sentences]
        return Tokens(
            tokens.texts,
            spans,
            types,
            keys,
            firsts,
            tokens.sentences,
            bounds,
            of_documents,
            tokens.document_sentences,
            tokens.were_cut,
        )

    def _cuts(self, words: list[str]) -> Tables:
        cuts = np.zeros((len(words), _MOST_CUTS), np.uint8)
        tried = [
            row
            for row, word in enumerate(words)
            if not (word.islower() and word.isalpha()) and not word.isdigit() and len(word) <= _LONGEST_WORD
        ]
        for row in tried:
            word = words[row] if words[row].isascii() else _INVISIBLE.sub("", words[row])
            if self._pattern.search(word):
                ends = sorted({match.end() for match in self._pattern.finditer(word)} - {0, len(word)})[:_MOST_CUTS]
                cuts[row, : len(ends)] = ends
        if self._is_name and (rows := [row for row in cuts[:, 0].nonzero()[0] if not words[row][0].islower()]):
            cuts[np.compress(self._is_name([words[row] for row in rows]), rows)] = 0  # not pERK, which spells PERK
        return {"cuts": cuts}

    def _broken_words(self, tokens: Tokens) -> Indices:
        """For each token, how many of the next ones belong to it."""
        joined = np.zeros(len(tokens), np.int32)
        if not self.known:
            return joined
        for number, text in enumerate(tokens.texts):
            if "\n" not in text or not tokens.were_cut[number] or not (breaks := list(LINE_BREAK.finditer(text))):
                continue
            first, after = tokens.document_bounds[number : number + 2]
            spans = tokens.spans[first:after]
            heads = spans[:, 0].searchsorted([match.start() for match in breaks]) - 1
            tails = np.minimum(spans[:, 0].searchsorted([match.end() for match in breaks]), len(spans) - 1)
            pairs = zip(spans[heads].tolist(), spans[tails].tolist(), breaks, strict=True)
            words = [(text[a:b] + text[c:d]).lower() * ((b, c) == match.span()) for (a, b), (c, d), match in pairs]
            sentences = [tokens.sentence_bounds.searchsorted(first + edge, "right") for edge in (heads, tails)]
            found = (self.known.find(_hashing.hash_cells(words)) >= 0) & (sentences[0] == sentences[1]) & (heads >= 0)
            joined[first + heads[found]] = (tails - heads)[found]
        return joined
