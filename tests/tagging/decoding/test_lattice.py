"""Every kind of inference, against the enumeration of all paths."""

from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.tagging.decoding.lattice import Chain, Lattice
from genepipe.tagging.decoding.states import PLAIN, SCHEMES, States


def bounds_of(*sizes):
    return np.cumsum([0, *sizes], dtype=np.int32)


@st.composite
def lattices(draw):
    scheme = draw(st.sampled_from([*SCHEMES, PLAIN]))
    states = States.of(scheme, ["x", "y"][: draw(st.integers(1, 2))], draw(st.booleans()))
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    length = draw(st.integers(1, 4 if len(states) < 9 else 3 if len(states) < 12 else 2))
    transitions = random.normal(size=states.allowed.shape).astype(np.float32)
    emissions = 2 * random.normal(size=(length, len(states))).astype(np.float32)
    return Lattice(Chain(states, transitions), emissions, bounds_of(length))


def all_paths(lattice):
    """Each legal path's probability, and log Z."""
    length, size = lattice.emissions.shape
    moves, emissions = lattice.chain.transitions.tolist(), lattice.emissions.tolist()
    scores = {
        path: sum(moves[a][b] for a, b in pairwise((size, *path, size))) + sum(map(list.__getitem__, emissions, path))
        for path in product(range(size), repeat=length)
    }
    log_z = np.logaddexp.reduce(list(scores.values()))
    return {path: np.exp(score - log_z) for path, score in scores.items() if score > -np.inf}, log_z


@given(lattices())
def test_viterbi_and_nbest(lattice):
    paths, _ = all_paths(lattice)
    ranked = sorted(paths, key=paths.get, reverse=True)[:6]
    found, costs = lattice.nbest(6)
    assert tuple(lattice.viterbi()) == ranked[0]
    assert list(map(tuple, found[: len(ranked)])) == ranked
    assert costs[: len(ranked), 0] == pytest.approx([-np.log(paths[path]) for path in ranked], abs=1e-4)
    assert np.isinf(costs[len(ranked) :]).all()


@given(lattices())
def test_expectations(lattice):
    paths, log_z = all_paths(lattice)
    length, size = lattice.emissions.shape
    marginals, moves = np.zeros((length, size)), np.zeros((size + 1, size + 1))
    for path, probability in paths.items():
        marginals[range(length), path] += probability
        np.add.at(moves, ((size, *path), (*path, size)), probability)
    found = lattice.expectations()
    assert found.totals[0] == pytest.approx(log_z, abs=1e-4)
    assert found.marginals == pytest.approx(marginals, abs=1e-5)
    assert found.transitions == pytest.approx(moves, abs=1e-5)


@given(lattices())
def test_span_posteriors(lattice):
    expected = defaultdict(float)
    for path, probability in all_paths(lattice)[0].items():
        for span in lattice.chain.states.spans(np.array(path, np.int32), lattice.bounds).tolist():
            expected[tuple(span)] += probability
    spans, posteriors = lattice.span_posteriors(0.001)
    found = dict(zip(map(tuple, spans.tolist()), posteriors.tolist(), strict=True))
    assert found == pytest.approx({span: p for span, p in expected.items() if p >= 0.001}, abs=1e-5)


@given(
    st.sampled_from(list(SCHEMES)), st.booleans(), st.lists(st.lists(st.tuples(st.integers(1, 3), st.integers(-1, 1))))
)
def test_spans_survive_every_scheme_along_legal_moves(scheme, backward, sentences):
    states, spans, sizes, at = States.of(scheme, ["x", "y"], backward), [], [], 0
    for pieces in sentences:
        for length, kind in pieces:
            spans += [[at, at + length, kind]] if kind >= 0 else []
            at += length
        sizes.append(sum(length for length, _ in pieces))
    bounds = bounds_of(*sizes)
    path = states.encode(np.array(spans, np.int32).reshape(-1, 3), bounds)
    assert states.spans(path, bounds).tolist() == spans
    for first, after in pairwise(bounds):
        if first < after:
            assert all(states.allowed[move] for move in pairwise([len(states), *path[first:after], len(states)]))


def test_the_backward_scheme_is_not_the_forward_one_in_disguise():
    spans, bounds = np.array([[1, 2, 0]], np.int32), bounds_of(3)
    forward, backward = (States.of("edges", ["x"], direction) for direction in (False, True))
    assert [forward.names[s] for s in forward.encode(spans, bounds)] == ["O", "S-x", "A"]
    assert [backward.names[s] for s in backward.encode(spans, bounds)] == ["A", "S-x", "O"]


def test_extreme_scores_on_a_long_sentence_still_give_probabilities():
    states, random = States.of("bioes", ["x"]), np.random.default_rng(1)
    emissions = 200 * random.normal(size=(20_000, 5)).astype(np.float32)
    lattice = Lattice(Chain(states, random.normal(size=(6, 6)).astype(np.float32)), emissions, bounds_of(20_000))
    assert lattice.expectations().marginals.sum(axis=1) == pytest.approx(1, abs=1e-3)
