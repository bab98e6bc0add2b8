from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core.trees.tree import Bracket, Tree
from genepipe.nn._bytes import ByteMatrix
from genepipe.nn.layers import Layers, Layout, TrainingLayers
from genepipe.parsing import Parser
from genepipe.parsing.neural import _spans
from genepipe.parsing.neural.training import Schedule, Trainer, tails
from genepipe.parsing.training import train_parser, vectors_of

SEEDS = st.integers(0, 2**32 - 1)


def every_bracketing(size):
    spans, found = list(combinations(range(size + 1), 2)), [[]]
    for start, end in spans:
        found += [[*old, (start, end)] for old in found if not any(a < start < b < end for a, b in old)]
    return found


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_inside_outside_equals_a_sum_over_all_trees(size):
    scores = np.random.default_rng(size).normal(0, 2, (size + 1, 2, size + 1)).astype(np.float32)
    total, expected = 0, np.zeros(scores.shape)
    for spans in every_bracketing(size):
        tree = Tree.from_brackets([Tree("T", word="w") for _ in range(size)], [Bracket(*span, "X") for span in spans])
        used = [(start, 0, end) for start, end in spans] + [(start, 1, end) for start, end in tails(tree)]
        weight = np.exp(sum(float(scores[place]) for place in used))
        total += weight
        for place in used:
            expected[place] += weight
    log_total, posteriors = _spans.marginals(scores)
    assert log_total == pytest.approx(np.log(total), abs=1e-4)
    assert posteriors == pytest.approx(expected / total, abs=1e-4)


@given(st.integers(1, 4), SEEDS)
def test_cky_finds_the_best_of_all_bracketings(size, seed):
    gains = np.random.default_rng(seed).normal(size=(size + 1, size + 1)).astype(np.float32)
    best = max(every_bracketing(size), key=lambda spans: sum(float(gains[span]) for span in spans))
    assert sorted(_spans.best_spans(gains)) == best


@given(st.lists(st.integers(1, 6), min_size=1, max_size=6), SEEDS)
def test_the_packed_lstm_equals_a_plain_loop(lengths, seed):
    random, layout = np.random.default_rng(seed), Layout(lengths)
    shapes = {"x": (5, 64), "x.bias": (64,), "x.loop": (16, 64)}
    weights = {name: random.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}
    inputs = random.normal(0, 2, (sum(lengths), 5)).astype(np.float32)
    trained = ByteMatrix(weights["x"], weights["x.bias"]).apply, ByteMatrix(weights["x.loop"], 0).apply
    exact = (lambda x: x @ weights["x"] + weights["x.bias"]), (lambda h: h @ weights["x.loop"])
    twins = [(Layers(weights), *trained), (TrainingLayers(weights, None, random), *exact)]
    for (layers, first, loop), direction, sentence in product(twins, (0, 1), range(len(lengths))):
        found = layers.lstm("x", inputs, layout, direction)[0]
        hidden = cell = np.zeros(16, np.float32)
        for word in range(*layout.words[sentence : sentence + 2])[:: -1 if direction else 1]:
            gates = (first(inputs[word][None]) + loop(hidden[None])).reshape(4, 16)
            enter, keep, show = 1 / (1 + np.exp(-gates[:3]))
            cell = keep * cell + enter * np.tanh(gates[3])
            hidden = found[word]
            assert hidden == pytest.approx(show * np.tanh(cell), abs=2e-3)


@given(st.integers(1, 12), st.integers(1, 100), st.integers(1, 40), st.sampled_from([0, 100, -100]), SEEDS)
def test_the_8_bit_product_is_near_the_true_one_and_the_same_on_any_cpu(rows, depth, width, shift, seed):
    random = np.random.default_rng(seed)  # a shift gives all terms one sign and full size, so that sums could overflow
    inputs, matrix, bias = (
        random.normal(mean, size=shape).astype(np.float32)
        for mean, shape in [(abs(shift), (rows, depth)), (shift, (depth, width)), (0, width)]
    )
    found = ByteMatrix(matrix, bias).apply(inputs)
    assert all(np.array_equal(found, ByteMatrix(matrix, bias, rank).apply(inputs)) for rank in (1, 2))
    assert np.array_equal(found[-1:], ByteMatrix(matrix, bias).apply(inputs[-1:]))
    norms = np.outer(np.linalg.norm(inputs, axis=1), np.linalg.norm(matrix, axis=0))
    assert (np.abs(found - inputs @ matrix - bias) <= 0.04 * norms + 1e-6).all()


def test_gradients_equal_finite_differences(trees):
    vectors = (["the", "of"], np.random.default_rng(0).normal(size=(2, 8)).astype(np.float32))
    trainer = Trainer(trees, vectors, Schedule(), word=16, hidden=16, span=16)

    def evaluate():
        trainer._random = np.random.default_rng(1)  # the same dropout each time
        return trainer.gradients(trainer.examples)

    _, gradients, rows = evaluate()
    table = np.zeros_like(trainer.weights["features"])
    table[rows] = gradients["features"]
    assert gradients.keys() == trainer.weights.keys()
    for name, gradient in (gradients | {"features": table}).items():
        weights, norm, losses = trainer.weights[name], np.linalg.norm(gradient), []
        for step in (0.003, -0.003, 0):
            trainer.weights[name] = weights + step * gradient / norm
            losses.append(evaluate()[0])
        assert (losses[0] - losses[1]) / 0.006 == pytest.approx(norm, rel=0.05), name


def test_a_trained_model_parses_its_own_treebank_from_the_file(tmp_path, trees):
    train_parser(tmp_path / "m", trees, Schedule(epochs=60))
    assert Parser(tmp_path / "m").parse_words([tree.words() for tree in trees]) == trees


def test_words_with_the_same_neighbours_get_like_vectors():
    text = [[a, verb, b, "."] for a, verb, b in product(["cats", "Dogs"], ["chase", "see"], ["mice", "birds"])] * 2
    words, vectors = vectors_of(text)
    likeness = dict(zip(words, vectors @ vectors[words.index("cats")], strict=True))
    assert likeness["dogs"] > 2 * max(likeness["see"], likeness["mice"])
