"""`network`: a window network under a CRF, trained by Adam. decoding/network.py says what it computes.

It learns from corpora that each annotate only some types: the likelihood sums over all that the other types could be.
A corpus with conventions of its own has a correction to the output layer, which is thrown away afterwards.
"""

from itertools import pairwise
from typing import cast

import numpy as np
from scipy import sparse

from genepipe.core import Floats, Indices
from genepipe.core.memory import aligned_empty
from genepipe.errors import UsageError
from genepipe.nn.adam import Adam
from genepipe.nn.layers import Weights
from genepipe.tagging.decoding.lattice import Lattice
from genepipe.tagging.decoding.network import OFFSETS, NetworkDecoder, score_columns
from genepipe.tagging.decoding.states import PLAIN, States
from genepipe.tagging.learners.design import Design
from genepipe.tagging.learners.interface import Annotation, Fitted, Options, Problem, Progress, Report
from genepipe.tagging.learners.window import Hidden

_FURTHER_PASSES = 6  # when it goes on from another network
_STEP_TOKENS, _LEAST_STEPS = 4000, 30  # a small corpus takes smaller steps, so that a pass has this many
_ADDED_UNITS = 32
_EFFECT = np.float32(1 / 32)  # of a squared weight, beside one of a chain model; chosen on BC2GM's folds
_MASKS = 1 << 22
_FORBIDDEN = np.float32(-100)
_DENSE = ("window", "offsets", "layer", "biases")


def fit(problem: Problem, options: Options, report: Report) -> Fitted:
    own = options.own
    if problem.scheme not in (None, "bioes") or own["hidden"] % 8 or not 0 < own["hidden"] <= 1024:
        raise UsageError("network takes no --scheme, and its hidden units come in eights, up to 1,024")
    if max(own["dropout"], own["hidden_dropout"]) >= 1:
        raise UsageError("a dropout is a share, and must be below 1")
    trainer = _Trainer(problem, own, np.random.default_rng(options.seed % 2**32))
    passes = _FURTHER_PASSES if problem.start and not options.iterations else options.limit
    for number in range(passes):
        steps = trainer.plan_pass()
        loss = sum(trainer.step(step, (number + (n + 0.5) / len(steps)) / passes) for n, step in enumerate(steps))
        if report(Progress(number + 1, loss, trainer.fitted)):
            break
    return trainer.fitted()


class _FittedNetwork(Fitted):
    def scores(self, design: Design) -> Floats:
        weights, filled = {"table": self.weights, **self.decoder.arrays}, np.flatnonzero(np.diff(design.bounds))
        scores = np.empty((design.bounds[-1], self.decoder.width), np.float32)
        for sentences in filter(len, np.array_split(filled.astype(np.int32), len(scores) // (4 * _STEP_TOKENS) + 1)):
            hidden = Hidden(design, sentences, weights)
            scores[hidden.tokens] = np.maximum(hidden.sums, 0) @ weights["layer"] + weights["biases"]
        return scores

    def effects(self) -> Floats:
        return super().effects() * _EFFECT


class _Trainer:
    def __init__(self, problem: Problem, settings: dict[str, float], random: np.random.Generator) -> None:
        self._problem, self._random = problem, random
        self._design = problem.design if settings["context"] else problem.design.central_only
        self._states = States.of(PLAIN if problem.plain else "bioes", problem.types)
        self._sizes, count = np.diff(self._design.bounds), len(self._design.bounds) - 1
        whole = Annotation(np.ones((count, len(problem.types)), np.bool_), np.ones(count), np.zeros(count, np.int32))
        self._annotation = problem.annotation or whole
        self._absent = np.array(~self._annotation.known.any(axis=0) & bool(problem.start))  # of the types that it had
        self._weights = self._initial(int(settings["hidden"]))
        self._decoder = cast(NetworkDecoder, self.fitted().decoder)
        self._targets = _targets(problem, self._states)
        self._optimiser = Adam(self._weights, settings["rate"], 0 if self._absent.any() else settings["decay"])
        # A random stretch of one long mask costs far less than fresh random numbers.
        rates = settings["dropout"], settings["hidden_dropout"]
        self._masks = [
            np.divide(random.random(_MASKS, np.float32) >= rate, 1 - rate, dtype=np.float32) for rate in rates
        ]

    def _initial(self, hidden: int) -> Weights:
        start, (columns, width) = self._problem.start, score_columns(self._states)
        hidden = start.decoder.outputs + _ADDED_UNITS * any(self._absent) if start else hidden
        weights = {
            "window": self._random.normal(0, (len(OFFSETS) * hidden) ** -0.5, (len(OFFSETS), hidden, hidden)),
            "offsets": np.full(hidden, 0.1),
            "layer": self._random.normal(0, 0.1, (hidden, width)),
            "biases": np.full(width, -3.0),
            "corrections": np.zeros((self._annotation.conventions.max(initial=0) + 1, hidden + 1, width)),
        }
        table = aligned_empty((self._design.features, hidden), np.float32)
        table[:] = 0
        if start:
            old = cast(NetworkDecoder, start.decoder)
            units, sources = slice(old.outputs), old.columns[old.columns >= 0]
            places = columns[[self._states.names.index(name) for name in old.chain.states.names]][old.columns >= 0]
            weights["window"][:, :, units] = weights["layer"][units] = weights["layer"][:, places] = 0
            weights["window"][:, units, units], weights["offsets"][units] = old.window, old.offsets
            weights["layer"][units, places], weights["biases"][places] = old.layer[:, sources], old.biases[sources]
            table[:, units] = start.weights
        return {name: np.array(array, np.float32) for name, array in weights.items()} | {"table": table}

    def _spare_absent_types(self, gradients: Weights) -> None:
        """Nothing would keep them from fading. So the old units and their scores stay, and added units do the work."""
        assert self._problem.start
        kinds, columns = self._states.type_of, self._decoder.columns
        for name in ("table", "window", "offsets"):
            gradients[name][..., : self._problem.start.decoder.outputs] = 0
        for name in ("layer", "biases"):
            gradients[name][..., columns[(kinds >= 0) & self._absent[kinds]]] = 0

    def fitted(self) -> Fitted:
        settings = {"scheme": self._states.scheme, "types": self._problem.types, "backward": self._problem.backward}
        arrays = {name: self._weights[name].copy() for name in _DENSE}
        return _FittedNetwork(self._weights["table"], NetworkDecoder(settings, arrays))

    def plan_pass(self) -> list[Indices]:
        """The sentences of each step, in order of their conventions."""
        repeats = (self._annotation.weights + self._random.random(len(self._sizes))).astype(int) * (self._sizes > 0)
        order = self._random.permutation(np.repeat(np.arange(len(repeats), dtype=np.int32), repeats))
        ends = self._sizes[order].cumsum()
        size = min(_STEP_TOKENS, ends.max(initial=0) // _LEAST_STEPS + 1)
        steps = np.split(order, np.flatnonzero(np.diff(ends // size)) + 1)
        return [step[self._annotation.conventions[step].argsort(kind="stable")] for step in steps if len(step)]

    def step(self, sentences: Indices, done: float) -> float:
        weights, shifts = self._weights, self._random.integers(_MASKS // 2, size=2)
        hidden = Hidden(self._design, sentences, weights, self._masks[0][shifts[0] :])
        kept = np.resize(self._masks[1][shifts[1] : shifts[1] + hidden.sums.size], hidden.sums.shape)
        gate = (hidden.sums > 0) * kept
        units = hidden.sums * gate
        conventions = self._annotation.conventions[sentences]
        edges = hidden.bounds[conventions.searchsorted(np.arange(len(weights["corrections"]) + 1))]
        parts = [slice(*edge) for edge in pairwise(edges)]
        layers = np.vstack([weights["layer"], weights["biases"]]) + weights["corrections"]
        scores = np.vstack([units[part] @ layer[:-1] + layer[-1] for part, layer in zip(parts, layers, strict=True)])
        loss, slope = self._slope(scores, hidden, sentences)
        corrections = np.array([np.vstack([units[part].T @ slope[part], slope[part].sum(axis=0)]) for part in parts])
        back = np.vstack([slope[part] @ layer[:-1].T for part, layer in zip(parts, layers, strict=True)])
        back *= gate
        total = corrections.sum(axis=0)
        corrections[0] = 0
        gradients = hidden.gradients(back) | {"layer": total[:-1], "biases": total[-1], "corrections": corrections}
        if self._absent.any():
            self._spare_absent_types(gradients)
        self._optimiser.step(gradients, done, 1, {"table": hidden.features})
        return loss

    def _slope(self, scores: Floats, hidden: Hidden, sentences: Indices) -> tuple[float, Floats]:
        """The loss, and its gradient: each state's marginal, less its marginal given what the annotations say."""
        lattice, kinds = self._decoder.lattice(scores, hidden.bounds), self._states.type_of
        free, wanted = lattice.expectations(), self._targets[hidden.tokens].toarray()
        if not (known := self._annotation.known[sentences]).all():
            unknown = np.repeat(~np.pad(known, ((0, 0), (0, 1)))[:, kinds], np.diff(hidden.bounds), axis=0)
            partial, marked = unknown[:, kinds >= 0].any(axis=1), wanted.any(axis=1)
            allowed = np.where(marked[:, None], wanted > 0, unknown)
            given = Lattice(lattice.chain, np.where(allowed, lattice.emissions, _FORBIDDEN), hidden.bounds)
            wanted[partial] = given.expectations().marginals[partial]
        residuals, slope = free.marginals - wanted, np.zeros_like(scores)
        residuals[np.abs(residuals) < 1e-7] = 0  # subnormal numbers are slow
        slope[:, self._decoder.columns[kinds >= 0]] = residuals[:, kinds >= 0]
        return float(free.totals.sum() - np.vdot(wanted, lattice.emissions)), slope


def _targets(problem: Problem, states: States) -> sparse.csr_array:
    """tokens × states: the probability of each state but O."""
    spans, bounds = problem.spans, problem.design.bounds
    sizes, path = spans[:, 1] - spans[:, 0], states.encode(spans, bounds)
    tokens = np.repeat(spans[:, 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum())
    shares = np.ones(len(tokens), np.float32) if problem.shares is None else np.repeat(problem.shares, sizes)
    return sparse.csr_array((shares, (tokens, path[tokens])), (bounds[-1], len(states)))
