"""The network: a BiLSTM over words, a biaffine score for each span, and classifiers for labels and tags."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from genepipe.core import Floats
from genepipe.nn.layers import Indices, Layers, Layout, sum_rows

NEAR = 8  # spans of up to this many words get scores and label vectors for their width


@dataclass(frozen=True)
class Sizes:
    features: int
    vector: int
    tags: int
    chains: int
    word: int = 128
    hidden: int = 160
    layers: int = 3
    span: int = 160

    def shapes(self) -> dict[str, tuple[int, ...]]:
        both = 2 * self.hidden
        affine = {
            "vectors": (2 * self.vector, self.word),
            "edges": (both, 4 * self.span),
            "queries": (self.span, 2 * self.span + 2 * NEAR),
            "chains": (self.span, self.chains),
            "tags": (both, self.tags),
        }
        shapes: dict[str, tuple[int, ...]] = {"features": (self.features, self.word), "widths": (NEAR, self.span)}
        for layer in range(self.layers):
            for direction in range(2):
                affine[f"lstm{layer}.{direction}"] = (both if layer else self.word, 4 * self.hidden)
                shapes[f"lstm{layer}.{direction}.loop"] = (self.hidden, 4 * self.hidden)
        return shapes | affine | {f"{name}.bias": shape[1:] for name, shape in affine.items()}


def encode(layers: Layers, depth: int, words: Floats, layout: Layout) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Each word in its context: [words, 2 · hidden]. Layers past the first add to their input."""
    tape = []
    states = words
    for layer in range(depth):
        inputs, undrop = layers.dropout(states)
        (ahead, back_ahead), (behind, back_behind) = (
            layers.lstm(f"lstm{layer}.{direction}", inputs, layout, direction) for direction in range(2)
        )
        both = np.hstack([ahead, behind])
        states = np.add(states, both, out=both) if layer else both
        tape.append((layer, undrop, back_ahead, back_behind))
    states, undrop_last = layers.dropout(states)

    def backward(gradient: Floats) -> Floats:
        gradient = undrop_last(gradient)
        half = gradient.shape[1] // 2
        for layer, undrop, back_ahead, back_behind in reversed(tape):
            below = undrop(back_ahead(gradient[:, :half]) + back_behind(gradient[:, half:]))
            gradient = gradient + below if layer else below
        return gradient

    return states, backward


class Scores:
    """The scores of a batch. After the `learn_*` methods have had their gradients, `backward` gives the words'."""

    def __init__(self, layers: Layers, sizes: Sizes, words: Floats, layout: Layout) -> None:
        self._layers, self._layout, self._hidden, self._span = layers, layout, sizes.hidden, sizes.span
        states, self._unencode = encode(layers, sizes.layers, words, layout)
        self.tags, self._untag = layers.affine("tags", states)
        # A fencepost is the forward state of the word before it and the backward state of the word after it.
        fences = np.zeros((layout.fences[-1], 2 * sizes.hidden), np.float32)
        fences[layout.fence_before + 1, : sizes.hidden] = states[:, : sizes.hidden]
        fences[layout.fence_before, sizes.hidden :] = states[:, sizes.hidden :]
        edges, self._unedge = layers.affine("edges", fences)
        starts, ends, self._label_starts, self._label_ends = np.hsplit(edges, 4)
        starts, self._unstart = layers.rectify(starts)
        self._keys, self._unend = layers.rectify(ends)
        self._keys[:, 0] = 1  # lets a start have a score of its own
        queries, self._unquery = layers.affine("queries", starts)
        self._queries = queries[:, : 2 * sizes.span].reshape(-1, 2, sizes.span)
        self._near = queries[:, 2 * sizes.span :].reshape(-1, 2, NEAR)
        self._span_gradients: list[tuple[Floats, Floats, Floats]] = []

    def _fences(self, sentence: int) -> slice:
        return slice(*self._layout.fences[sentence : sentence + 2])

    def spans(self, sentence: int) -> Floats:
        """[start, kind, end], as `_spans.marginals` takes them."""
        own = self._fences(sentence)
        keys = self._keys[own]
        scores = self._layers.dots(self._queries[own].reshape(-1, self._span), keys).reshape(len(keys), 2, -1)
        starts, widths = _near_spans(len(keys))
        scores[starts, :, starts + widths + 1] += self._near[own][starts, :, widths]
        return scores

    def learn_spans(self, sentence: int, gradient: Floats) -> None:
        """To be called for every sentence in turn."""
        own = self._fences(sentence)
        flat = gradient.reshape(-1, len(gradient))
        near = np.zeros((len(gradient), 2, NEAR), np.float32)
        starts, widths = _near_spans(len(gradient))
        near[starts, :, widths] = gradient[starts, :, starts + widths + 1]
        keys = flat.T @ self._queries[own].reshape(-1, self._span)
        self._span_gradients.append(
            ((flat @ self._keys[own]).reshape(len(near), -1), near.reshape(len(near), -1), keys)
        )

    def chains(self, starts: Indices, ends: Indices) -> Floats:
        """The label scores of some spans, given as fenceposts of the batch."""
        widths = np.minimum(ends - starts, NEAR) - 1
        summed = self._label_starts[starts] + self._label_ends[ends] + self._layers.weights["widths"][widths]
        hidden, unrectify = self._layers.rectify(summed)
        logits, unlabel = self._layers.affine("chains", hidden)
        self._labelled = starts, ends, widths, unrectify, unlabel
        return logits

    def backward(self, chain_gradient: Floats, tag_gradient: Floats) -> Floats:
        starts, ends, widths, unrectify, unlabel = self._labelled
        summed = unrectify(unlabel(chain_gradient))
        self._layers.learn("widths", sum_rows(summed, widths[:, None], NEAR))
        queries, near, keys = map(np.concatenate, zip(*self._span_gradients, strict=True))
        keys[:, 0] = 0
        edges = [self._unstart(self._unquery(np.hstack([queries, near]))), self._unend(keys)]
        edges += [sum_rows(summed, places[:, None], len(keys)) for places in (starts, ends)]
        fences = self._unedge(np.hstack(edges))
        states = self._untag(tag_gradient)
        states[:, : self._hidden] += fences[self._layout.fence_before + 1, : self._hidden]
        states[:, self._hidden :] += fences[self._layout.fence_before, self._hidden :]
        return self._unencode(states)


@lru_cache(maxsize=512)
def _near_spans(fences: int) -> tuple[Indices, ...]:
    """The start, and the width less one, of each short span."""
    return np.nonzero(np.add.outer(np.arange(fences), np.arange(NEAR)) + 1 < fences)
