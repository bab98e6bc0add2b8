"""The columns that only the two papers' feature sets use."""

from collections.abc import Callable

from genepipe.records import Column
from genepipe.text.tokenizer import TokenBatch

WORD_ATTRIBUTES: dict[str, Callable[[list[str]], list[str]]] = {}
POSITION_ATTRIBUTES: dict[str, Callable[[TokenBatch], Column]] = {}
