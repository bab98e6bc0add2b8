"""What the parsers see of a word's spelling."""

import re

from genepipe.core.text.normalize import normalize
from genepipe.core.trees.tree import unescape

MAX_WORD_CHARS = 60
_QUOTES = {"``": '"', "''": '"', "`": "'"}
_DIGITS = re.compile(r"\d+")
_CLASSES = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", "A" * 26 + "a" * 26 + "0" * 10
)
_RUNS = re.compile(r"(.)(?=\1)")


def plain(word: str) -> str:
    """The word in the treebank's alphabet. A huge word keeps only its two ends."""
    if len(word) <= MAX_WORD_CHARS and word.isascii() and word.isalnum():
        return word
    if len(word) > MAX_WORD_CHARS:
        word = word[: MAX_WORD_CHARS // 2] + word[-MAX_WORD_CHARS // 2 :]
    word = "_".join(normalize(unescape(word)).split()) or "_"
    return _QUOTES.get(word, word)


def folded(word: str) -> str:
    return _DIGITS.sub("0", word.lower())


def shape(word: str) -> str:
    """`NF-kappaB` is `A-aA`."""
    brief = _RUNS.sub("", word.translate(_CLASSES))
    return brief if len(brief) <= 5 else f"{brief[:2]}~{brief[-2:]}"


def last_part(word: str) -> str:
    """What decides the tag of a compound: `induced` in `IL-2-induced`."""
    return word.rpartition("-")[2] or word
