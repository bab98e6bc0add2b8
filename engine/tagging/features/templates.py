"""A template says which cells around a token make one of its features."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from genepipe.core import _hashing

OPERATORS = ("", "each", "vector", "ngrams")
ON_MOVES = "B:"  # before a template whose features score the move between two labels, like CRF++'s B lines
Parts = tuple[NDArray[np.int32], NDArray[np.uint64], NDArray[np.float32]]  # each part's cell, hash and value


@dataclass(frozen=True)
class Window:
    """One column's cell, or its parts, at some offsets. Several offsets share their weights, as a bag."""

    column: str
    offsets: tuple[int, ...]
    operator: str = ""
    sizes: tuple[int, int] = (2, 4)  # of n-grams
    on_moves: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def __str__(self) -> str:
        first, last = self.offsets[0], self.offsets[-1]
        sizes = f", {self.sizes[0]}..{self.sizes[1]}" if self.operator == "ngrams" else ""
        text = f"{self.operator}({self.column}[{first}]{sizes})" if self.operator else f"{self.column}[{first}]"
        return ON_MOVES * self.on_moves + (f"bag({self.column}[{first}..{last}])" if first != last else text)

    @property
    def reading(self) -> tuple[str, int, tuple[int, int]]:
        """Equal for templates whose `parts` are equal."""
        return self.column, OPERATORS.index(self.operator), self.sizes

    def parts(self, cells: list[str]) -> Parts:
        return _hashing.parts_of(cells, OPERATORS.index(self.operator), *self.sizes)


@dataclass(frozen=True)
class Conjunction:
    """Several cells taken together. A cell beyond the sentence has the hash 0."""

    terms: tuple[tuple[str, int], ...]  # column, offset
    on_moves: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for column, _ in self.terms)

    def __str__(self) -> str:
        return ON_MOVES * self.on_moves + "/".join(f"{column}[{offset}]" for column, offset in self.terms)


Template = Window | Conjunction


def seeds(templates: list[Template]) -> NDArray[np.uint64]:
    """A feature's key is its template's seed, combined with the hash of each cell or part in turn."""
    return _hashing.hash_cells([str(template) for template in templates])
