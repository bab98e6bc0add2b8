"""The window network: its gradient, its fast decoder, and what only it can learn from."""

from pathlib import Path

import numpy as np
import pytest
import toy_corpus
from hypothesis import given
from hypothesis import strategies as st
from toy_corpus import train

from genepipe import Document
from genepipe.core import GIVEN, Layer
from genepipe.core.batch import Batch
from genepipe.errors import UsageError
from genepipe.pipeline import Pipeline, Tagger
from genepipe.pipeline.components import Featurize, Tag, Tokenize
from genepipe.pipeline.examples import CORPUS
from genepipe.pipeline.recipe import CorpusFiles, Member, Recipe
from genepipe.scoring import score_documents
from genepipe.tagging.decoding._network import IntegerNetwork
from genepipe.tagging.decoding.lattice import with_posteriors
from genepipe.tagging.decoding.network import OFFSETS, NetworkDecoder
from genepipe.tagging.learners.interface import Options, fit
from genepipe.tagging.learners.window import Hidden
from genepipe.tagging.scorer import floats
from genepipe.tagging.training.corpus import Corpus

NETWORK = Member("network", iterations=20)


def test_the_gradient_is_that_of_the_hidden_units():
    design, random = (
        toy_corpus.problem(8, features=("word", "suffix3", "shape[1]", "word[0]/shape[1]")).design,
        np.random.default_rng(0),
    )
    shapes = {"table": (design.features, 8), "window": (len(OFFSETS), 8, 8), "offsets": (8,)}
    weights = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    sentences = np.array([5, 0, 3], np.int32)
    hidden = Hidden(design, sentences, weights)
    slope = random.normal(size=hidden.sums.shape).astype(np.float32)
    for name, gradient in hidden.gradients(slope).items():
        step = random.normal(size=shapes[name]).astype(np.float32)
        change = Hidden(design, sentences, weights | {name: weights[name] + step}).sums - hidden.sums  # linear in each
        moved = step[hidden.features] if name == "table" else step
        assert np.vdot(change, slope) == pytest.approx(np.vdot(gradient, moved), rel=1e-3)


def assert_alike(first, second, floor, tolerance=3e-3):
    fast, slow = (dict(zip(map(tuple, own[0].tolist()), own[1].tolist(), strict=True)) for own in (first, second))
    assert len(fast) == len(first[0])
    assert all(abs(fast.get(span, floor) - slow.get(span, floor)) < tolerance for span in {*fast, *slow})


@given(st.integers(1, 11), st.lists(st.integers(0, 9), min_size=1, max_size=4), st.integers(0, 99))
def test_the_fast_decoder_gives_the_lattices_posteriors(types, sizes, seed):
    width = 4 * (types + -types % 8)
    shapes = {"offsets": 8, "window": (len(OFFSETS), 8, 8), "layer": (8, width), "biases": width}
    settings = {"scheme": "bioes", "types": [f"t{n}" for n in range(types)], "backward": False}
    decoder = NetworkDecoder(settings, {name: np.zeros(shape, np.float32) for name, shape in shapes.items()})
    bounds = np.cumsum([0, *sizes], dtype=np.int32)
    scores = np.random.default_rng(seed).normal(-2 - seed % 3 * 7, 4, (bounds[-1], width)).astype(np.float32)
    assert_alike(
        decoder.likely_spans(scores, bounds, 0.01), decoder.lattice(scores, bounds).span_posteriors(0.01), 0.01
    )


@pytest.mark.parametrize("hidden", [8, 32])
def test_the_stored_model_scores_as_the_learner_does(hidden):
    corpus = Corpus(toy_corpus.documents(40), toy_corpus.featurizer("word", "suffix3", "shape[1]", "each(variant)"))
    problem = corpus.problem(corpus.spans(toy_corpus.TYPES), toy_corpus.TYPES)
    fitted = fit(problem, Options("network", parameters={"hidden": hidden}))
    corpus.batch.featurizer = corpus.featurizer
    ((_, scores),) = corpus.taggers([fitted]).members(corpus.batch)
    assert np.allclose(floats(scores), fitted.scores(corpus.design), atol=0.1) and floats(scores).std() > 1


def halves():
    """Two corpora, each of which marks one type."""
    documents = toy_corpus.documents(300)
    for number, document in enumerate(documents):
        document.meta[CORPUS] = kind = toy_corpus.TYPES[number % 2]
        document.layers[GIVEN] = Layer([mention for mention in document.given if mention.type == kind])
    return documents


def confidence(model):
    documents = toy_corpus.documents(40, seed=1)
    Tagger(model, threshold=0.1).annotate(documents)
    assert score_documents(documents).recall > 70
    return np.mean([mention.score for document in documents for mention in document.found])


def test_a_type_that_a_corpus_is_silent_about_is_not_taken_as_absent():
    corpora = [CorpusFiles([], name=kind, annotates=(kind,)) for kind in toy_corpus.TYPES]
    told, untold = (train(halves(), toy_corpus.featurizer(), Recipe([NETWORK], corpus=own)) for own in (corpora, []))
    assert confidence(told) > 0.95 and confidence(untold) < 0.8
    with pytest.raises(UsageError, match="only a network"):
        train(halves(), toy_corpus.featurizer(), Recipe(corpus=corpora))


def test_a_larger_corpus_with_conventions_of_its_own_does_not_impose_them():
    documents = toy_corpus.documents(500)
    for document in documents[100:]:
        document.meta[CORPUS] = "short"
        document.layers[GIVEN] = Layer(
            [
                document.mention(m.start, m.end - len(" sulfate") * m.text.endswith("sulfate"), m.type)
                for m in document.given
            ]
        )
    for own, expected in ((True, "wuxomycin sulfate"), (False, "wuxomycin")):
        recipe = Recipe([NETWORK], corpus=[CorpusFiles([], name="short", own_conventions=own)])
        model = train(documents, toy_corpus.featurizer(), recipe)
        assert [mention.text for mention in Tagger(model).tag("We gave wuxomycin sulfate to patients")] == [expected]


def test_a_models_label_is_learned_as_far_as_its_confidence_goes():
    documents = toy_corpus.documents(200)
    for mention in (mention for document in documents for mention in document.given):
        mention.score = 0.7
    model = train(documents, toy_corpus.featurizer(), Recipe([NETWORK]))
    assert confidence(model) == pytest.approx(0.7, abs=0.08) and model[Tag].taggers.directions == {False, True}


@given(st.lists(st.integers(0, 12), min_size=1, max_size=4), st.integers(0, 99), st.sampled_from([300, 20_000]))
def test_every_width_of_register_gives_the_same_spans(sizes, seed, spread):
    """The larger rows make sums saturate."""
    random, bounds = np.random.default_rng(seed), np.cumsum([0, *sizes], dtype=np.int32)
    shapes = {"offsets": 32, "window": (len(OFFSETS), 32, 32), "layer": (32, 32), "biases": 32}
    arrays = {name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    decoder = NetworkDecoder({"scheme": "bioes", "types": ["a", "b"], "backward": False}, arrays)
    groups = [
        (random.integers(-spread, spread, (7, 5, 32), np.int16), random.integers(0, 7, bounds[-1], np.int32), None)
        for _ in range(3)
    ]
    plain, *wide = (IntegerNetwork(decoder, 1 / 512, size).spans(bounds, groups, 0.01) for size in (16, 32, 64))
    assert all(np.array_equal(plain, own) for own in wide)


def test_the_default_model_in_integers_is_as_in_floats():
    model = Pipeline.load("gene")
    batch = Batch(
        [
            Document("", (Path(__file__).parents[3] / "docs/example.txt").read_text()),
            Document("", ""),
            Document("", "p53"),
        ]
    )
    model[Tokenize].annotate(batch)
    model[Featurize].annotate(batch)
    [(decoder, scores)] = model[Tag].taggers.members(batch)
    lattice = decoder.lattice(scores.scores(), batch.tokens.sentence_bounds)
    assert len(scores.spans(0.02)) > 5
    assert_alike(with_posteriors(scores.spans(0.02)), lattice.span_posteriors(0.02), 0.02, 0.01)


def test_a_sentence_that_is_decoded_in_pieces_has_the_spans_of_the_whole():
    shapes = {"offsets": 8, "window": (len(OFFSETS), 8, 8), "layer": (8, 32), "biases": 32}
    settings = {"scheme": "bioes", "types": ["a", "b"], "backward": False}
    decoder = NetworkDecoder(settings, {name: np.zeros(shape, np.float32) for name, shape in shapes.items()})
    bounds = np.array([0, 5, 20_000], np.int32)
    scores = np.random.default_rng(0).normal(0, 2, (bounds[-1], 32)).astype(np.float32)
    assert_alike(
        decoder.likely_spans(scores, bounds, 0.05), decoder.lattice(scores, bounds).span_posteriors(0.05), 0.05
    )
