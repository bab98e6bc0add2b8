"""`genepipe train` on a user's own corpus."""

import json
import random
from itertools import count

import numpy as np
import pytest
import toy_corpus
from support import output
from toy_corpus import train

from genepipe.core import GIVEN, Document, Layer
from genepipe.pipeline import Pipeline, Tagger
from genepipe.pipeline.components import Featurize, Tag
from genepipe.pipeline.recipe import Member, Recipe
from genepipe.scoring import score_documents
from genepipe.tagging.features.templates import Conjunction
from genepipe.tagging.training.induction import Induction
from genepipe.tagging.training.vectors import learn_word_table

TOY = ("--features", "toy.features", "--jobs", 1)


@pytest.mark.parametrize("options", [[], ["--algorithm", "maxent"]], ids=str)
def test_the_defaults_learn_other_entity_types(folder, options):
    output("train", *options, "-o", "own.model", "train.conll")
    tagged = output("tag", "--model", "own.model", "--from", "conll", "--to", "conll", "dev.conll")
    assert json.loads(output("evaluate", "--json", stdin=tagged))["f1"] > 95
    found = Tagger("own.model").tag("We gave blamycin to patients with acute smoitis.")
    assert [(m.text, m.type) for m in found] == [("blamycin", "drug"), ("acute smoitis", "disease")]


@pytest.mark.parametrize("label", ["B_drug", "drug", "X-drug", "B-", "o"])
def test_a_malformed_label_names_its_line(genepipe, folder, label):
    lines = (folder / "train.conll").read_text().splitlines()
    lines.insert(300, f"word\t{label}")
    (folder / "train.conll").write_text("\n".join(lines))
    message = genepipe("train", *TOY, "-o", "own.model", "train.conll", status=1)
    assert "train.conll" in message and "301" in message and repr(label) in message
    assert not (folder / "own.model").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "train.conll"], "is an input"),
        (["-o", "nowhere/m"], "folder that exists"),
        (["-o", "m", "--algorithm", "maxent", "--induce", 1], "is for a CRF"),
        (["-o", "m", "--algorithm", "svm-ova", "--l1", 1], "no --l1"),
        (["-o", "m", "--algorithm", "crf-ctjpgis", "--l2", 0], "above 0"),
        (["-o", "m", "--set", "margin"], "NAME=NUMBER"),
        (["-o", "m", "--backward", "--bidirectional"], "leave out"),
    ],
)
def test_bad_usage_is_refused(genepipe, arguments, cause):
    assert cause in genepipe("train", *TOY, *arguments, "train.conll", status=2)


def test_a_corpus_without_annotations_is_refused(genepipe, folder):
    (folder / "empty.conll").write_text("No\tO\nnames\tO\n")
    assert "no annotations" in genepipe("train", *TOY, "-o", "m", "empty.conll", status=1)


def test_the_seed_decides_the_model_and_the_jobs_do_not(genepipe, folder):
    def model(seed, jobs):
        genepipe("train", *TOY[:2], "--holdout", 0.2, "--seed", seed, "--jobs", jobs, "-o", "m", "train.conll")
        return Pipeline.load("m")

    assert model(1, 1).checksum == model(1, 2).checksum
    assert not np.array_equal(model(1, 1)[Tag].taggers.weights.values, model(2, 1)[Tag].taggers.weights.values)


@pytest.mark.parametrize("features", ["F1", "F1−O", "F2", "f2-o", "maxent-all", "maxent-baseline", "plain-pos"])
def test_the_named_sets_train(genepipe, features):
    genepipe("train", "--features", features, "--iterations", 20, "-o", "m", "train.conll")
    documents = toy_corpus.documents(120)
    Tagger("m").annotate(documents)
    assert score_documents(documents).f1 > 70


def test_stopping_early_leaves_no_untrained_direction():
    steps = []
    recipe, documents = Recipe([Member(), Member(backward=True)]), toy_corpus.documents(50)
    model = train(documents, toy_corpus.featurizer(), recipe, report=lambda step: steps.append(step) or len(steps) > 9)
    assert [decoder.backward for decoder in model[Tag].taggers.decoders] == [False]


def labelled(words, first, after):
    document = Document.from_words("", [words])
    mentions = [document.mention(int(document.words[first, 0]), int(document.words[after - 1, 1]))] if after else []
    document.layers[GIVEN] = Layer(mentions)
    return document


def f_score(documents, features, recipe, tmp_path):
    train(documents, toy_corpus.featurizer(*features), recipe).save(tmp_path / "model")
    Tagger(tmp_path / "model").annotate(documents)
    return score_documents(documents).f1


def test_induction_finds_what_no_single_feature_shows(tmp_path):
    documents = [labelled([a, "x", b], 1, 2 * (a == b)) for a in "pq" for b in "pq" for _ in range(10)]
    assert f_score(documents, ["word[-1..1]"], Recipe(viterbi=True), tmp_path) < 85
    assert f_score(documents, ["word[-1..1]"], Recipe(viterbi=True, induction=Induction(2, 20)), tmp_path) == 100
    assert (
        Conjunction((("word", -1), ("word", 1)))
        in Pipeline.load(tmp_path / "model")[Featurize].featurizer.features.templates
    )


def test_induction_on_a_corpus_with_nothing_to_induce(tmp_path):
    assert f_score([labelled(["a", "b"], 0, 1)], ["word"], Recipe(viterbi=True, induction=Induction()), tmp_path) == 100


def test_the_second_pass_sees_the_labels_ahead(tmp_path):
    chance = random.Random(0)
    ends = [chance.choice(["cells", "results"]) for _ in range(90)]
    documents = [labelled(["highly", "pure", "in", end], 3, 4 * (end == "cells")) for end in ends]
    for document in documents:
        document.given.extend(document.mention(0, 6) for _ in list(document.given))
    assert f_score(documents, ["word"], Recipe([Member("maxent")]), tmp_path) < 90
    assert f_score(documents, ["word"], Recipe([Member("maxent")], second_pass=True), tmp_path) == 100


@pytest.mark.parametrize("algorithm", ["crf-lbfgs", "network"])
def test_a_refit_makes_up_for_the_features_that_were_dropped(algorithm):
    def confidence(refit):
        recipe = Recipe([Member(algorithm)], most_features=25, refit=refit)
        model = train(toy_corpus.documents(200), toy_corpus.featurizer(), recipe)
        assert len(model[Tag].taggers.weights.index) <= 25
        Tagger(model, threshold=0.01).annotate(documents := toy_corpus.documents(40, seed=1))
        return np.mean([mention.score for own in score_documents(documents).verdicts for mention in own.right])

    assert confidence(True) > confidence(False) + 0.03


def test_stopping_a_refit_keeps_the_model_from_before_it():
    def weights(refit, most_steps):
        recipe, steps = Recipe([Member(iterations=5)], most_features=25, refit=refit), count(1)
        model = train(
            toy_corpus.documents(50), toy_corpus.featurizer(), recipe, report=lambda _: next(steps) > most_steps
        )
        return model[Tag].taggers.weights.values.tolist()

    assert weights(False, 99) == weights(True, 6) != weights(True, 99)


def test_only_the_commonest_words_get_vectors():
    chance = random.Random(0)
    words = ["".join(chance.choices("bdfklmrst", k=7)) for _ in range(1500)]
    text = [Document("", " ".join(chance.choices(words, k=20_000)))]
    assert len(learn_word_table(text, most=1100).index) == 1100
