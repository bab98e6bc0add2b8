"""The MEMM and the SVM chunker against slow, obvious twins."""

import itertools

import numpy as np
import pytest
import toy_corpus
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp
from toy_corpus import train

from genepipe.core import GIVEN, Document, Layer
from genepipe.errors import UsageError
from genepipe.pipeline import Tagger
from genepipe.pipeline.recipe import Member, Recipe
from genepipe.tagging.decoding.chunker import REST, ChunkerDecoder, contests
from genepipe.tagging.decoding.history import START, Histories
from genepipe.tagging.decoding.memm import MemmDecoder
from genepipe.tagging.decoding.states import States
from genepipe.tagging.learners.interface import Options, Problem, fit

setups = st.tuples(st.sampled_from(["bio", "bioes"]), st.booleans(), st.integers(1, 3), st.integers(0, 999))
BOUNDS = np.array([0, 1, 1, 5, 8], np.int32)


def draw(setup):
    scheme, backward, depth, seed = setup
    histories = Histories(States.of(scheme, ["x", "y"] if scheme == "bio" else ["x"], backward), depth)
    random = np.random.default_rng(seed)
    return histories, lambda *shape: random.normal(0, 1.5, shape).astype(np.float32)


def readings(histories):
    """Each sentence's tokens in the order of reading."""
    return [list(range(a, b))[:: -histories.step] for a, b in itertools.pairwise(BOUNDS) if a < b]


def distribution(histories, tokens, local_scores):
    """log p of every legal labelling, as a product of softmaxes."""
    result = {}
    for labels in itertools.product(range(len(histories.labels)), repeat=len(tokens)):
        history, total = START, 0.0
        for token, label in zip(tokens, labels, strict=True):
            if histories.after[history, label] < 0:
                break
            scores = local_scores(token, history)
            total += scores[label] - np.log(np.exp(scores[histories.after[history] >= 0]).sum())
            history = histories.after[history, label]
        else:
            if histories.may_end[history]:
                result[labels] = total
    return result


def check_lattice(histories, lattice, local_scores):
    paths, costs = lattice.nbest(3)
    for tokens, sentence in zip(readings(histories), (0, 2, 3), strict=True):
        exact = distribution(histories, tokens, local_scores)
        total = logsumexp(list(exact.values()))
        for rank, labels in enumerate(sorted(exact, key=exact.get, reverse=True)[:3]):
            assert costs[rank, sentence] == pytest.approx(total - exact[labels], abs=2e-3)
            assert exact[tuple(histories.last[paths[rank, tokens] + 1])] == pytest.approx(exact[labels], abs=1e-4)


@settings(max_examples=25)
@given(setups)
def test_the_memm_lattice_is_the_product_of_its_softmaxes(setup):
    histories, normal = draw(setup)
    scores, weights = normal(8, len(histories.labels)), normal(len(histories), len(histories.labels))
    lattice = MemmDecoder.of(histories, weights).lattice(scores, BOUNDS)
    check_lattice(histories, lattice, lambda token, history: scores[token] + weights[history])
    path = lattice.viterbi()
    labels = histories.last[path + 1]
    assert lattice.chain.states.spans(path, BOUNDS).tolist() == histories.labels.spans(labels, BOUNDS).tolist()
    assert (histories.after[histories.before(labels, BOUNDS), labels] == path + 1).all()


@settings(max_examples=25)
@given(setups, st.booleans())
def test_the_chunker_votes_token_by_token(setup, pairwise):
    histories, normal = draw(setup)
    sides, label_pairs = contests(len(histories.labels), pairwise), histories.depth > 1
    weights = normal(len(histories), len(sides)) / 3
    decoder = ChunkerDecoder.of(histories, weights, pairwise=pairwise, label_pairs=label_pairs)
    scores = normal(8, decoder.outputs) / 3

    def margins(token, history):
        extra = scores[token, len(sides) :] if label_pairs and histories.inside[history] else 0
        return scores[token, : len(sides)] + extra + weights[history]

    def results(token, history, label, rivals):
        pairs = list(zip(sides.tolist(), margins(token, history), strict=True))
        wins = [margin for (a, b), margin in pairs if a == label and (b == REST or b in rivals)]
        return wins + [-margin for (a, b), margin in pairs if b == label and a in rivals]

    lattice = decoder.lattice(scores, BOUNDS)
    path, everyone = decoder.best_path(scores, lattice), range(len(histories.labels))
    for tokens in readings(histories):
        history = START
        for token in tokens:
            following = dict(enumerate(histories.after[history]))
            legal = [y for y, h in following.items() if h >= 0 and (token != tokens[-1] or histories.may_end[h])]
            tallies = {label: results(token, history, label, legal) for label in legal}
            history = following[max(legal, key=lambda y: (pairwise * sum(m > 0 for m in tallies[y]), sum(tallies[y])))]
            assert path[token] + 1 == history
    if not pairwise:
        check_lattice(histories, lattice, lambda t, h: 2 * np.array([results(t, h, y, everyone)[0] for y in everyone]))


def test_a_longer_history_sees_past_a_conjunction():
    documents = [Document.from_words("", [[first, "and", "p56"]]) for first in ("TCR", "age") * 20]
    for document in documents[::2]:
        document.layers[GIVEN] = Layer([document.mention(0, 3), document.mention(8, 11)])

    def counts(depth):
        model = train(
            documents, toy_corpus.featurizer("word"), Recipe([Member("maxent", parameters={"history": depth})])
        )
        return [len(Tagger(model).tag(text)) for text in ("TCR and p56", "age and p56")]

    assert counts(2) == [2, 0] != counts(1)


@pytest.mark.parametrize(("depth", "types", "cause"), [(4, 2, "1 to 3"), (1.5, 2, "whole"), (3, 12, "limit of 512")])
def test_an_impossible_history_is_refused(depth, types, cause):
    toy = toy_corpus.problem()
    with pytest.raises(UsageError, match=cause):
        fit(
            Problem(toy.design, toy.spans, list(map(str, range(types)))),
            Options("maxent", parameters={"history": depth}),
        )
