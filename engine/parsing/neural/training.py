"""Training the span network: Adam on the likelihood of each tree's brackets, labels and tags."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genepipe.core import Floats
from genepipe.core.trees.spelling import plain
from genepipe.core.trees.tree import Tree
from genepipe.nn.adam import Adam
from genepipe.nn.layers import Indices, Layout, TrainingLayers, Weights, softmax, sum_rows
from genepipe.parsing.neural import _spans
from genepipe.parsing.neural.inputs import ABSENT, WordInputs
from genepipe.parsing.neural.model import SpanModel
from genepipe.parsing.neural.network import Scores, Sizes

_MAX_GRADIENT_NORM = 1.0  # per word
_FEATURE_DROPOUT = 0.1


@dataclass(frozen=True)
class Schedule:
    epochs: int = 20
    batch_words: int = 700
    rate: float = 0.003
    decay: float = 0.1
    dropout: float = 0.28
    seed: int = 0


class Example(NamedTuple):
    words: Indices  # word types
    tags: Indices
    phrases: Indices  # [phrases, 3]: start, end, chain of labels
    tails: Indices  # [tails, 2]: start and end of the last two or more children of a phrase


def phrase_chains(tree: Tree) -> dict[tuple[int, int], tuple[str, ...]]:
    """The labels over each span, inner ones first."""
    chains: dict[tuple[int, int], tuple[str, ...]] = {}
    for start, end, label in tree.brackets():
        chains[start, end] = (*chains.get((start, end), ()), label)
    return chains


def tails(tree: Tree) -> list[tuple[int, int]]:
    spans = tree.spans()
    starts = {id(node): start for node, start, _ in spans}
    # A root with several children is all tail, having no phrase of its own.
    return [(starts[id(child)], end) for node, _, end in spans for child in node.children[node is not tree : -1]]


class Trainer:
    def __init__(
        self, trees: Sequence[Tree], vectors: tuple[Sequence[str], Floats], schedule: Schedule, **sizes: int
    ) -> None:
        self.schedule = schedule
        self._random = np.random.default_rng(schedule.seed)
        sentences = [[plain(word) for word in tree.words()] for tree in trees]
        counts = Counter(word for sentence in sentences for word in sentence)
        self.inputs = WordInputs.of(counts, *vectors)
        self._features, self._vectors = self.inputs.rows(list(counts))
        # Rare words are often hidden, so that the network learns to parse unknown ones from their spelling.
        frequency = np.bincount(self._features[:, 0], np.array(list(counts.values())))[self._features[:, 0]]
        self._hiding = _FEATURE_DROPOUT + 0.8 / (1 + frequency)
        chains = [phrase_chains(tree) for tree in trees]
        self.tags = sorted({leaf.label for tree in trees for leaf in tree.leaves()})
        self.chains = sorted({chain for own in chains for chain in own.values()})
        word_ids, tag_ids, chain_ids = ({x: n for n, x in enumerate(xs)} for xs in (counts, self.tags, self.chains))
        self.examples = [
            Example(
                np.array([word_ids[word] for word in sentence]),
                np.array([tag_ids[leaf.label] for leaf in tree.leaves()]),
                np.array([(*span, chain_ids[chain]) for span, chain in own.items()], np.int64).reshape(-1, 3),
                np.array(tails(tree), np.int64).reshape(-1, 2),
            )
            for tree, sentence, own in zip(trees, sentences, chains, strict=True)
        ]
        self.sizes = Sizes(
            len(self.inputs.features) + 1, vectors[1].shape[1], len(self.tags), len(self.chains), **sizes
        )
        self.weights = {name: self._initial(name, shape) for name, shape in self.sizes.shapes().items()}
        self._optimiser = Adam(self.weights, schedule.rate, schedule.decay)
        widest = max(self.sizes.word, 2 * self.sizes.hidden, self.sizes.span)
        most_rows = 2 * (schedule.batch_words + max(map(len, sentences)))
        kept = self._random.random(2 * most_rows * widest) >= schedule.dropout
        self._masks = (kept / (1 - schedule.dropout)).astype(np.float32)

    def _initial(self, name: str, shape: tuple[int, ...]) -> Floats:
        if name.endswith(".bias"):
            bias = np.zeros(shape, np.float32)
            if name.startswith("lstm"):
                bias[self.sizes.hidden : 2 * self.sizes.hidden] = 1  # remember by default
            return bias
        spread = {"features": 0.1, "widths": 0.1, "queries": 0.01}.get(name, shape[0] ** -0.5)
        weights = self._random.normal(0, spread, shape).astype(np.float32)
        if name == "features":
            weights[ABSENT] = 0
        return weights

    def train(self, advance: Callable[[int], object]) -> SpanModel:
        for epoch in range(self.schedule.epochs):
            for number, batch in enumerate(batches := self._batches()):
                done = (epoch + (number + 0.5) / len(batches)) / self.schedule.epochs
                _, gradients, rows = self.gradients(batch)
                norm = sum(float(np.vdot(gradient, gradient)) for gradient in gradients.values()) ** 0.5
                scale = 1 / max(sum(len(example.words) for example in batch), norm / _MAX_GRADIENT_NORM)
                self._optimiser.step(gradients, done, scale, {"features": rows})
            advance(1)
        return SpanModel(self.sizes, self.weights, self.inputs, self.tags, self.chains)

    def _batches(self) -> list[list[Example]]:
        """Sentences of roughly equal length keep the recurrent steps full."""
        lengths = np.array([len(example.words) for example in self.examples])
        order = np.argsort(lengths * self._random.uniform(0.7, 1.3, len(lengths)))
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // self.schedule.batch_words)) + 1
        batches = [[self.examples[number] for number in part] for part in np.split(order, cuts)]
        return [batches[number] for number in self._random.permutation(len(batches))]

    def _inputs(self, words: Indices) -> tuple[Indices, Floats]:
        features, vectors = self._features[words], self._vectors[words]
        features[self._random.random(features.shape) < _FEATURE_DROPOUT] = ABSENT
        features[self._random.random(len(words)) < self._hiding[words], 0] = ABSENT
        vectors[self._random.random(len(words)) < _FEATURE_DROPOUT] = ABSENT
        return features, self.inputs.vectors[vectors].reshape(len(words), -1)

    def gradients(self, batch: Sequence[Example]) -> tuple[float, Weights, Indices]:
        """The batch's loss, its gradients, and the rows of the feature table that its gradient is for."""
        layout = Layout([len(example.words) for example in batch])
        layers = TrainingLayers(self.weights, self._masks, self._random)
        features, vectors = self._inputs(np.concatenate([example.words for example in batch]))
        projected, unproject = layers.affine("vectors", vectors)
        scores = Scores(layers, self.sizes, projected + self.weights["features"][features].sum(axis=1), layout)
        loss = 0.0
        for number, example in enumerate(batch):
            spans = scores.spans(number)
            log_total, gradient = _spans.marginals(spans)
            loss += log_total
            for kind, gold in enumerate((example.phrases, example.tails)):
                loss -= float(spans[gold[:, 0], kind, gold[:, 1]].sum())
                gradient[gold[:, 0], kind, gold[:, 1]] -= 1
            gradient[np.abs(gradient) < 1e-10] = 0  # subnormal numbers are slow
            scores.learn_spans(number, gradient)
        shifted = zip(batch, layout.fences, strict=False)
        starts, ends, chains = np.concatenate([e.phrases + np.array([at, at, 0]) for e, at in shifted]).T
        chain_loss, chain_gradient = _cross_entropy(scores.chains(starts, ends), chains)
        tag_loss, tag_gradient = _cross_entropy(scores.tags, np.concatenate([example.tags for example in batch]))
        word_gradient = scores.backward(chain_gradient, tag_gradient)
        unproject(word_gradient)
        rows, places = np.unique(features, return_inverse=True)
        table_gradient = sum_rows(word_gradient, places.reshape(features.shape), len(rows))
        table_gradient[rows == ABSENT] = 0
        return loss + chain_loss + tag_loss, layers.gradients | {"features": table_gradient}, rows


def _cross_entropy(logits: Floats, truth: Indices) -> tuple[float, Floats]:
    gradient, rows = softmax(logits), np.arange(len(truth))
    loss = -float(np.log(gradient[rows, truth]).sum())
    gradient[rows, truth] -= 1
    return loss, gradient
