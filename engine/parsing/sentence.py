"""What a parsing model is given, and what it must offer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from genepipe.core.model_file import Arrays
from genepipe.core.trees.tree import Tree

KIND = "parser"


class Sentence(NamedTuple):
    words: Sequence[str]
    chunks: Sequence[tuple[int, int]] = ()  # ranges of words, in order and apart, that no phrase may cross

    def allowed(self) -> NDArray[np.bool_]:
        """[start, end]: whether a phrase over these words would cross no chunk."""
        allowed = np.ones((len(self.words) + 1,) * 2, np.bool_)
        for start, end in self.chunks:
            allowed[:start, start + 1 : end] = allowed[start + 1 : end, end + 1 :] = False
        return allowed


class Model(Protocol):
    @property
    def max_words(self) -> int: ...

    def parse(self, sentences: Sequence[Sentence]) -> list[Tree]:
        """A tree for each sentence of 1 to `max_words` words. Where there is no parse, it is a fallback tree."""


def pack_names(names: Sequence[str]) -> NDArray[np.uint8]:
    """Strings without line breaks, as an array of a model file."""
    return np.frombuffer("".join(f"{name}\n" for name in names).encode(errors="surrogatepass"), np.uint8)


def unpack_names(arrays: Arrays, name: str) -> list[str]:
    return arrays[name].tobytes().decode(errors="surrogatepass").split("\n")[:-1]


def check_labels(labels: Sequence[str]) -> None:
    """A label that could not be written in brackets would corrupt every tree that had it."""
    for label in labels:
        if label.split() != [label] or "(" in label or ")" in label:
            raise ValueError(f"{label!r} cannot be a label")
