"""A trained span network as a parser: the tree whose brackets are expected to score best."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np

from genepipe.core import Floats
from genepipe.core.memory import keep_freed_memory
from genepipe.core.model_file import Arrays, ModelFile, checked
from genepipe.core.trees.tree import Bracket, Tree
from genepipe.nn.layers import PANEL, Indices, Layers, Layout, Weights, softmax
from genepipe.parsing.neural import _spans
from genepipe.parsing.neural.inputs import WordInputs
from genepipe.parsing.neural.network import Scores, Sizes
from genepipe.parsing.sentence import Sentence, check_labels, pack_names, unpack_names

MAX_WORDS = 300
# A bracket raises the expected F if its posterior is above about half of that F.
THRESHOLD = 0.4
_BATCH_WORDS = 1_000
_FORBIDDEN = -1e4


class SpanModel:
    max_words = MAX_WORDS

    def __init__(
        self, sizes: Sizes, weights: Weights, inputs: WordInputs, tags: Sequence[str], chains: Sequence[Sequence[str]]
    ) -> None:
        self.sizes, self.inputs, self.tags, self.chains = sizes, inputs, tags, chains
        self._layers = Layers(weights)
        keep_freed_memory()
        # The second NP over a span is another bracket than the first.
        brackets = [{(label, chain[:place].count(label)) for place, label in enumerate(chain)} for chain in chains]
        kinds = sorted(set().union(*brackets))
        self._has_bracket = np.array([[kind in own for kind in kinds] for own in brackets], np.float32)

    def __str__(self) -> str:
        return f"{len(self.tags)} tags and {len(self.chains)} chains of labels"

    def parse(self, sentences: Sequence[Sentence]) -> list[Tree]:
        trees: dict[int, Tree] = {}
        for batch in _batches([len(sentence.words) for sentence in sentences]):
            trees.update(zip(batch, self._parse_batch([sentences[number] for number in batch]), strict=True))
        return [trees[number] for number in range(len(sentences))]

    def _embed(self, words: list[str]) -> Floats:
        types: dict[str, int] = {}
        numbers = [types.setdefault(word, len(types)) for word in words]
        features, vectors = self.inputs.rows(list(types))
        embedded = self._layers.product("vectors", self.inputs.vectors[vectors].reshape(len(types), -1))
        for rows in features.T:
            embedded += self._layers.weights["features"].take(rows, axis=0)
        return embedded[numbers]

    def _parse_batch(self, sentences: list[Sentence]) -> Iterator[Tree]:
        words = [word for sentence in sentences for word in sentence.words]
        layout = Layout([len(sentence.words) for sentence in sentences])
        scores = Scores(self._layers, self.sizes, self._embed(words), layout)
        tags = scores.tags.argmax(axis=1).tolist()
        leaves = [Tree(self.tags[tag], word=word) for tag, word in zip(tags, words, strict=True)]
        likely = [_likely_spans(scores.spans(number), sentence) for number, sentence in enumerate(sentences)]
        counts = [len(posteriors) for _, _, posteriors in likely]
        starts, ends, posteriors = map(np.concatenate, zip(*likely, strict=True))
        shift = np.repeat(layout.fences[:-1], counts)
        chains, gains = self._label(scores.chains(starts + shift, ends + shift), posteriors)
        for (first, after), own in zip(pairwise(layout.words), pairwise(np.cumsum([0, *counts])), strict=True):
            mine = slice(*own)
            yield self._decode(leaves[first:after], starts[mine], ends[mine], chains[mine], gains[mine])

    def _label(self, logits: Floats, posteriors: Floats) -> tuple[Indices, Floats]:
        """Each span's best chain of labels, and its gain: Σ (posterior − THRESHOLD) over the chain's brackets."""
        expected = self._layers.dots(softmax(logits), self._has_bracket.T) * posteriors[:, None]
        gains = self._layers.dots(expected - np.float32(THRESHOLD), self._has_bracket)
        return gains.argmax(axis=1), gains.max(axis=1)

    def _decode(self, leaves: list[Tree], starts: Indices, ends: Indices, chains: Indices, gains: Floats) -> Tree:
        chart = np.zeros((len(leaves) + 1,) * 2, np.float32)
        chart[starts, ends] = gains
        if chart[0, -1] < 0:
            chart[0, -1] = 1  # a doubtful label on the whole sentence serves a reader better than none
        chain_of = dict(zip(zip(starts.tolist(), ends.tolist(), strict=True), chains.tolist(), strict=True))
        brackets = [Bracket(*span, label) for span in _spans.best_spans(chart) for label in self.chains[chain_of[span]]]
        return Tree.from_brackets(leaves, brackets)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """The settings and arrays of a model file. Matrices take a byte for each weight, and a scale for each row."""
        arrays: dict[str, Any] = {
            "feature_names": pack_names(list(self.inputs.features)),
            "word_names": pack_names(list(self.inputs.words)),
        }
        for name, array in (self._layers.weights | {"words": self.inputs.vectors}).items():
            arrays[name] = array
            if array.ndim == 2:
                scale = np.maximum(np.abs(array).max(axis=1, keepdims=True), np.float32(1e-20)) / 127
                arrays |= {name: np.rint(array / scale).astype(np.int8), f"{name}.scale": scale}
        return {"method": "neural", "sizes": asdict(self.sizes), "tags": self.tags, "chains": self.chains}, arrays

    @classmethod
    def load(cls, file: ModelFile) -> SpanModel:
        arrays, sizes = file.arrays, Sizes(**file.settings["sizes"])
        tags, chains = list(file.settings["tags"]), [tuple(chain) for chain in file.settings["chains"]]
        features, words = unpack_names(arrays, "feature_names"), unpack_names(arrays, "word_names")
        check_labels([*tags, *(label for chain in chains for label in chain)])
        if (sizes.features, sizes.tags, sizes.chains) != (len(features) + 1, len(tags), len(chains)):
            raise ValueError("its names and sizes disagree")
        if min(asdict(sizes).values()) < 1 or sizes.hidden % PANEL or sizes.layers > len(arrays) or not all(chains):
            raise ValueError("it has an impossible size")
        weights: Weights = {}
        for name, shape in (sizes.shapes() | {"words": (len(words) + 1, sizes.vector)}).items():
            weights[name] = checked(arrays, name, np.int8 if len(shape) == 2 else np.float32, *shape)
            if len(shape) == 2:
                weights[name] = weights[name] * checked(arrays, f"{name}.scale", np.float32, shape[0], 1)
            if not np.isfinite(weights[name]).all():
                raise ValueError(f"array {name} is not finite")
        return cls(sizes, weights, WordInputs(features, words, weights.pop("words")), tags, chains)


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Sentences of like length, few enough for their activations to stay in the cache."""
    batch: list[int] = []
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and len(batch) * lengths[number] >= _BATCH_WORDS:
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch


def _likely_spans(scores: Floats, sentence: Sentence) -> tuple[Indices, Indices, Floats]:
    if sentence.chunks:
        scores[:, 0][~sentence.allowed()] = _FORBIDDEN
    posteriors = _spans.marginals(scores)[1][:, 0]
    starts, ends = np.nonzero(posteriors > THRESHOLD)
    return starts, ends, posteriors[starts, ends]
