"""What every learner must do, in both directions."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import toy_corpus
from toy_corpus import train

from genepipe.core import FOUND, Document, Layer
from genepipe.errors import UsageError
from genepipe.pipeline import Pipeline, Tagger
from genepipe.pipeline.components import Tag
from genepipe.pipeline.recipe import Member, Recipe
from genepipe.scoring import score_documents
from genepipe.tagging.learners import LEARNERS
from genepipe.tagging.learners.interface import Options, fit
from genepipe.tagging.merging.sources import DIRECTIONS

CASES = [(algorithm, backward) for algorithm in LEARNERS for backward in (False, True)]


def light(algorithm):
    return min(LEARNERS[algorithm].l2, 0.5)


def trained(algorithm, backward=False, documents=None, jobs=1, **options):
    recipe = Recipe([Member(algorithm, **{"iterations": 60, "l2": light(algorithm), **options}, backward=backward)])
    return train(documents or toy_corpus.documents(150), toy_corpus.featurizer(), recipe, jobs=jobs)


@pytest.fixture(scope="module", params=CASES, ids=str)
def saved(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "toy.model"
    trained(*request.param).save(path)
    return Pipeline.load(path), request.param[1]


def test_it_learns_and_is_confident(saved):
    documents = toy_corpus.documents(60, seed=1)
    Tagger(saved[0]).annotate(documents)
    assert score_documents(documents).f1 > 97
    scores = [mention.score for document in documents for mention in document.found]
    assert min(scores) > 0 and max(scores) <= 1 and np.mean(scores) > 0.6


def test_the_stages_give_what_tag_gives(saved):
    model, backward = saved
    texts = [document.text for document in toy_corpus.documents(30, seed=2)] + [
        "",
        " ",
        "A kromycin. Two sulfate acute",
    ]
    piped = [Document(str(number), text) for number, text in enumerate(texts)]
    for component in model.changed(Tag, nbest=3).components:
        Pipeline([component]).stage(piped).documents()
    name = DIRECTIONS[backward]
    assert all(list(document.layers) == [name, FOUND] for document in piped)
    layers = [document.layers[name] for document in piped]
    assert [document.mentions for document in piped] == [d.mentions for d in Tagger(model).pipe(texts)]
    for solutions in (solutions for layer in layers for solutions in layer.nbest):
        assert sum(np.exp(-solution.cost) for solution in solutions) <= 1.001


def test_no_text_gives_no_mentions(saved):
    assert Tagger(saved[0]).tag("") == []


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_the_same_seed_gives_the_same_file_with_any_number_of_threads(algorithm, tmp_path):
    documents = toy_corpus.documents(900, noise=0.1)  # enough to be split between threads
    for threads in (1, 3):
        trained(algorithm, documents=documents, iterations=6, seed=7, jobs=threads).save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_it_learns_free_labels(algorithm):
    documents = toy_corpus.documents(60)
    for document in documents:
        words = zip(document.words.tolist(), document.slices(document.words), strict=True)
        document.layers["given"] = Layer([document.mention(*span, "aA"[word.istitle()]) for span, word in words])
    model = train(
        documents, toy_corpus.featurizer(), Recipe([Member(algorithm, l2=light(algorithm), iterations=40)], plain=True)
    )
    assert [mention.type for mention in Tagger(model).tag("We gave kromycin")] == ["A", "a", "a"]


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_a_label_that_the_corpus_lacks_does_no_harm(algorithm):
    documents = [d for d in toy_corpus.documents(200) if all(" " not in mention.text for mention in d.given)]
    assert [mention.text for mention in Tagger(trained(algorithm, documents=documents)).tag("dsamycin")] == ["dsamycin"]


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_an_unknown_parameter_is_refused(algorithm):
    with pytest.raises(UsageError, match="no parameter 'depth'"):
        fit(toy_corpus.problem(), Options(algorithm, parameters={"depth": 2}))


@pytest.mark.parametrize("algorithm", [name for name, learner in LEARNERS.items() if learner.stoppable])
def test_it_reports_a_falling_loss_and_stops_when_asked(algorithm):
    steps = []
    fitted = fit(toy_corpus.problem(), Options(algorithm), lambda step: steps.append(step) or len(steps) == 5)
    losses = [step.loss for step in steps]
    noise = 1.1 if algorithm == "network" else 1  # from its dropout
    assert len(steps) == 5 and all(b <= a * noise for a, b in pairwise(losses)) and losses[-1] < losses[0]
    assert np.array_equal(fitted.weights, steps[-1].current().weights)


@pytest.mark.parametrize("algorithm", ["crf-lbfgs", "crf-ctjpgis", "maxent", "svm-ova"])
def test_the_backward_model_is_another_model(algorithm):
    problem = toy_corpus.problem()
    spans = []
    for backward in (False, True):
        weights, decoder = fit(replace(problem, backward=backward), Options(algorithm, iterations=30))
        found, posteriors = decoder.lattice(problem.design.scores(weights), problem.design.bounds).span_posteriors(0.01)
        spans.append(dict(zip(map(tuple, found.tolist()), posteriors.tolist(), strict=True)))
    assert max(abs(spans[0][span] - spans[1].get(span, 0)) for span in spans[0]) > 0.03
