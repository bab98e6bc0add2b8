"""Making the columns that a feature set reads."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from genepipe.core import Column, _columns
from genepipe.core.batch import Batch
from genepipe.core.columns import SEPARATOR, StoredColumn, compact, sharing_codes, unpacked
from genepipe.core.model_file import Arrays, Stored, nested, part
from genepipe.core.text.normalize import normalize_all
from genepipe.core.text.tokenizer import Tokens
from genepipe.tagging.features.context_attributes import CONTEXT_ATTRIBUTES, ContextAttribute
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.word_attributes import WORD_ATTRIBUTES, WordAttribute, matching

WORD = "word"  # the normalised word; in a stream it is the column `norm`, beside the word as written
_RESOURCE_CLASSES = {
    "Lexicon": "genepipe.tagging.features.lexicon",
    "WordTable": "genepipe.tagging.features.word_table",
    "LabelColumn": "genepipe.tagging.label_column",
}


class Resource(Protocol):
    """Data that is stored in a model and gives columns: a lexicon, word vectors, or another tagger."""

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None: ...
    @property
    def settings(self) -> dict[str, Any]: ...
    @property
    def arrays(self) -> Arrays: ...
    @property
    def word_attributes(self) -> Mapping[str, WordAttribute]: ...
    @property
    def context_attributes(self) -> Mapping[str, ContextAttribute]: ...


def columns_of(resource: Resource) -> set[str]:
    return {*resource.word_attributes, *resource.context_attributes}


class Featurizer:
    NO_INPUT_COLUMN = "it is no built-in column, so it must come with the input, or the feature file has a typing error"

    def __init__(self, features: FeatureSet, resources: Sequence[Resource] = ()) -> None:
        self.features = features
        names = features.columns
        self.resources = [resource for resource in resources if columns_of(resource) & set(names)]
        by_word = {**WORD_ATTRIBUTES, WORD: WORD_ATTRIBUTES["norm"]}
        by_context = dict(CONTEXT_ATTRIBUTES)
        for resource in self.resources:
            by_word |= resource.word_attributes
            by_context |= resource.context_attributes
        by_word |= {name: matching(pattern) for name, pattern in features.patterns.items()}
        self.word_attributes = {name: by_word[name] for name in names if name in by_word}
        self.context_attributes = {name: by_context[name] for name in names if name in by_context.keys() - by_word}
        self.input_columns = [name for name in names if name not in by_word and name not in by_context]

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: Arrays) -> Featurizer:
        resources = [
            getattr(import_module(_RESOURCE_CLASSES[kind]), kind)(own, part(str(number), arrays))
            for number, (kind, own) in enumerate(settings["resources"])
        ]
        return cls(FeatureSet.restore(settings), resources)

    def stored(self) -> Stored:
        resources = [[type(resource).__name__, resource.settings] for resource in self.resources]
        arrays = {k: v for n, resource in enumerate(self.resources) for k, v in nested(str(n), resource.arrays).items()}
        return {**self.features.settings(), "resources": resources}, arrays

    def word_cells(self, plain: list[str]) -> dict[str, list[str]]:
        """All that is worked out once for each normalised word."""
        return {name: [*attribute(plain)] for name, attribute in self.word_attributes.items()}

    def context_columns(self, tokens: Tokens) -> dict[str, Column]:
        return {name: attribute(tokens) for name, attribute in self.context_attributes.items()}

    def columns(self, tokens: Tokens) -> dict[str, Column]:
        """Every column that does not have to come with the input."""
        words, types = tokens.words()
        by_word = {name: Column(own, types) for name, own in self.word_cells(normalize_all(words)).items()}
        return by_word | {name: compact(own) for name, own in self.context_columns(tokens).items()}

    def given_columns(self, batch: Batch) -> dict[str, Column]:
        return {name: unpacked(own) for name, own in batch.columns(self.input_columns, self.NO_INPUT_COLUMN).items()}

    def stream_columns(self, tokens: Tokens) -> dict[str, StoredColumn]:
        """`columns`, packed. A word type's cells are spelled once, and kept as one row of bytes."""
        used, types = _columns.renumbered(tokens.types, tokens.word_types.numbering.count)
        rows = tokens.word_types.facts(self._spell).take(used).tolist()
        columns: Mapping[str, StoredColumn]
        if not rows or not all(rows):
            columns = self.columns(tokens)
        else:
            packed = _columns.columns_of(*_columns.end_to_end(rows), len(self.word_attributes), ord(SEPARATOR))
            by_word = {name: (own, types) for name, own in zip(self.word_attributes, packed, strict=True)}
            columns = {**by_word, **sharing_codes(self.context_columns(tokens))}
        return {self.stream_names[name]: column for name, column in columns.items()}

    def _spell(self, words: list[str]) -> NDArray[Any]:
        """A row is empty if a cell holds the separator."""
        cells = self.word_cells(words)
        rows = [SEPARATOR.join(row).encode() for row in zip(*cells.values(), [""] * len(words), strict=True)]
        return np.array([row * (row.count(0) == len(cells)) for row in rows], object)

    def read_columns(self, batch: Batch) -> dict[str, StoredColumn]:
        """The columns as a stream has them."""
        stored = batch.columns(self.stream_names.values(), "run featurize with the same --model before this stage")
        return {name: stored[own] for name, own in self.stream_names.items()}

    @cached_property
    def stream_names(self) -> dict[str, str]:
        """A resource's columns carry its checksum, so that one model never reads another's lexicon matches."""
        names = {name: "norm" if name == WORD else name for name in self.features.columns}
        for resource in self.resources:
            checksum = 0
            for array in resource.arrays.values():
                checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
            names |= {name: f"{name}.{checksum:08x}" for name in names if name in columns_of(resource)}
        return names
