"""The CRF's gradient, and its optimum by every route."""

from dataclasses import replace

import numpy as np
import pycrfsuite
import pytest
import toy_corpus
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs
from scipy import optimize

from genepipe.core import Column
from genepipe.tagging.decoding.lattice import Chain, Lattice
from genepipe.tagging.decoding.states import MOVES, SCHEMES, States
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.learners import _scaling, crf_crfsuite
from genepipe.tagging.learners.crf_objective import CrfObjective
from genepipe.tagging.learners.design import build_design
from genepipe.tagging.learners.interface import Options, Problem, fit
from genepipe.tagging.learners.label_history import LabelHistory
from genepipe.tagging.learners.maxent import MaxentObjective

WITH_MOVES = ("word[-1..1]", "suffix3", "B:suffix3", "B:shape[-1]/word")


def check_gradient(objective, size):
    random = np.random.default_rng(0)
    point = random.normal(0, 0.3, size).astype(np.float32)
    gradient = objective(point)[1].copy()
    for index in [*random.choice(size, 10), *np.argsort(-np.abs(gradient))[:10], *range(size - 20, size)]:
        step = np.zeros(size, np.float32)
        step[index] = 0.01
        slope = (objective(point + step)[0] - objective(point - step)[0]) / 0.02
        assert gradient[index] == pytest.approx(slope, abs=0.01, rel=0.002)


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("features", [(), WITH_MOVES])
def test_the_crf_gradient_is_the_slope_of_the_loss(features, scheme, backward):
    problem = toy_corpus.problem(12, features=features, backward=backward, scheme=scheme)
    objective = CrfObjective(problem, Options(l2=0.3, parameters={"margin": float(backward)}))
    check_gradient(objective, objective.layout.size)


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("scheme", ["bio", "free", "edges"])
def test_states_for_moves_spell_the_same_paths(scheme, backward):
    problem, random = toy_corpus.problem(12), np.random.default_rng(0)
    moves, bounds = States.of(scheme + MOVES, problem.types, backward), problem.design.bounds
    assert moves.spans(moves.encode(problem.spans, bounds), bounds).tolist() == problem.spans.tolist()
    size, own = len(moves.labels), moves.label_of
    scores, steps = (random.normal(size=(rows, size + 1)).astype(np.float32) for rows in (bounds[-1], size + 1))
    plain = Lattice(Chain(moves.labels, steps), scores[:, :-1], bounds)
    paired = Lattice(Chain(moves, steps[np.ix_(own, own)]), scores.take(own[:-1], axis=1), bounds)
    assert paired.expectations().totals == pytest.approx(plain.expectations().totals, abs=1e-3)
    assert moves.spans(paired.viterbi(), bounds).tolist() == moves.labels.spans(plain.viterbi(), bounds).tolist()


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_maxent_gradient_is_the_slope_of_the_loss(depth):
    problem = toy_corpus.problem(12)
    objective = MaxentObjective(
        problem.design, LabelHistory(problem, Options("maxent", parameters={"history": depth})), 0.3
    )
    check_gradient(objective, int(np.prod(objective.shape)))


def free_labels():
    """CRFsuite cannot forbid a move, so the optimum is compared where no move is forbidden."""
    problem = toy_corpus.problem(40, noise=0.2)
    states = problem.states("bio")
    labels, tokens = states.encode(problem.spans, problem.design.bounds), np.arange(problem.design.bounds[-1])
    spans = np.column_stack([tokens, tokens + 1, labels]).astype(np.int32)
    return Problem(problem.design, spans, states.names, plain=True)


def last_loss(problem, options):
    steps = []
    fitted = fit(problem, options, steps.append)
    return fitted, steps[-1].loss


@pytest.mark.parametrize("l1", [0.0, 0.2])
def test_our_optimum_is_crfsuites(l1, tmp_path):
    problem, options = free_labels(), Options(l2=0.5, l1=l1, iterations=500)
    ours, loss = last_loss(problem, structs.replace(options, parameters={"tolerance": 0}))
    states = problem.states("bio")
    trainer = crf_crfsuite.loaded_trainer(
        problem,
        states,
        structs.replace(options, algorithm="crf-crfsuite", parameters={"all_states": 1, "tolerance": 0}),
    )
    trainer.train(str(tmp_path / "model"))
    theirs = crf_crfsuite.imported(tmp_path / "model", states, problem.design.features)
    assert loss == pytest.approx(trainer.logparser.last_iteration["loss"], rel=1e-4)
    assert np.abs(ours.weights).max() > 0.5
    assert ours.weights == pytest.approx(theirs.weights, abs=0.02)
    assert ours.decoder.arrays["transitions"] == pytest.approx(theirs.decoder.arrays["transitions"], abs=0.02)


@pytest.mark.parametrize("backward", [False, True])
def test_our_decoder_gives_crfsuites_labels(backward, tmp_path):
    problem = toy_corpus.problem(80, noise=0.2, backward=backward)
    states, path = problem.states("bio"), tmp_path / "model"
    crf_crfsuite.loaded_trainer(problem, states, Options("crf-crfsuite", 0.01)).train(str(path))
    weights, decoder = crf_crfsuite.imported(path, states, problem.design.features)
    order = np.random.default_rng(0).permutation(problem.design.bounds[-1])  # nonsense, where the model is unsure
    design = replace(problem.design, token_rows=problem.design.token_rows[order])
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    theirs = np.array([int(label) for items in crf_crfsuite.sequences(design) for label in tagger.tag(items)])
    assert not states.allowed[theirs[:-1], theirs[1:]].all()  # the moves that our own CRFs forbid are covered
    assert decoder.lattice(design.scores(weights), design.bounds).viterbi().tolist() == theirs.tolist()


@pytest.mark.parametrize("algorithm", ["crf-ctjpgis", "crf-tjpgis"])
@pytest.mark.parametrize("features", [(), WITH_MOVES])
def test_the_triple_jump_reaches_the_optimum(features, algorithm):
    problem = toy_corpus.problem(features=features)
    optimum = last_loss(problem, Options(l2=0.5, iterations=300))[1]
    assert last_loss(problem, Options(algorithm, l2=0.5, iterations=400))[1] == pytest.approx(optimum, rel=0.01)


def test_ctjpgis_needs_a_fraction_of_the_passes():
    problem = toy_corpus.problem(150, features=["include F2-O", "drop pos"], scheme="bio")
    plain = last_loss(problem, Options("crf-gis", iterations=500))[1]
    assert last_loss(problem, Options("crf-ctjpgis", iterations=50))[1] < plain


@pytest.mark.parametrize("algorithm", ["crf-ctjpgis", "crf-crfsuite"])
def test_negative_feature_values_are_learnt(algorithm):
    column = Column.of(["0`", "p@", "0`", "8h", "h8", "p@"] * 5)  # word vectors, with values on both sides of zero
    design, _ = build_design(FeatureSet.parse("vector(v)"), {"v": column}, np.arange(0, 31, 3, dtype=np.int32))
    spans = np.array([(n, n + 1, n % 6 in (0, 2, 3)) for n in range(30)], np.int32)
    problem = Problem(design, spans, ["a", "b"], plain=True)
    parameters = {"all_states": 1} if algorithm == "crf-crfsuite" else {}
    expected = fit(problem, Options(l2=0.5, iterations=200)).weights
    assert fit(problem, Options(algorithm, 0.5, parameters=parameters)).weights == pytest.approx(expected, abs=0.02)


@given(st.floats(0, 50), st.floats(0, 50), st.floats(0, 50), st.floats(-2, 2), st.floats(0.1, 1))
def test_the_scaling_step_solves_its_equation(observed, positive, negative, weight, share):
    def equation(delta):
        growth = np.exp(20 * share * delta)
        return positive * growth - negative / growth + (weight + delta) - observed

    exact = optimize.brentq(equation, -15, 15) if equation(15) > 0 > equation(-15) else np.inf
    arrays = (np.array([value], np.float32) for value in (equation(0), positive, negative, share))
    (step,) = _scaling.steps(*arrays, 20, 1)
    if abs(20 * share * exact) < 5:
        assert step == pytest.approx(exact, rel=0.02, abs=1e-5)
    else:  # a long step is cut short
        assert step * equation(0) < 0
