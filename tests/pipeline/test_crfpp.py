"""Training from a template of CRF++."""

import lzma

import pytest
from support import output
from toy_corpus import train

from genepipe import formats
from genepipe.pipeline import Tagger
from genepipe.pipeline.recipe import Recipe
from genepipe.tagging.features.feature_set import FeatureSet


def test_a_template_is_read_as_it_is():
    lines = ["# Unigram", "U00:%x[-2,0]", "U01:%x[0,1]/%x[1,0]", "U%x[0,2]_%x[1,2]", "U9:bias", "", "B", "B1:%x[-2,0]"]
    features = FeatureSet.parse(*lines)
    assert [*map(str, features.templates)] == ["word[-2]", "column2[0]/word[1]", "column3[0]/column3[1]", "B:word[-2]"]
    assert FeatureSet.restore(features.settings()).templates == features.templates
    assert features.from_crfpp and not FeatureSet.parse("column B = x", "B", "B:word").from_crfpp


@pytest.mark.parametrize(
    ("line", "options", "status", "cause"),
    [
        ("U01:%x[0]", [], 1, "looks like %x[-1,0]"),
        ("U01:%x[17,0]", [], 1, "from -16 to 16"),
        ("U01:%x[0,1]", [], 1, "no column column2"),  # which holds the labels
        ("B01:%x[0,0]", ["--algorithm", "maxent"], 2, "no features of transitions"),
        ("B01:%x[0,0]", ["--labels", "column2", "many.conll"], 2, "30 labels are past the limit of 24"),
    ],
)
def test_what_cannot_be_learned_is_refused(genepipe, folder, line, options, status, cause):
    (folder / "template").write_text(f"U00:%x[0,0]\n{line}\n")
    (folder / "many.conll").write_text("".join(f"word\tT{n}\tO\n" for n in range(30)))
    corpus = [] if "--labels" in options else ["train.conll"]
    assert cause in genepipe("train", "--features", "template", "-o", "m", *options, *corpus, status=status)


def test_only_a_b_line_lets_a_word_choose_the_transition(genepipe, folder):
    """After `same` the label stays, and after `other` it changes."""
    sentences = [("x B-x", "same B-x"), ("x B-x", "other B-y"), ("y B-y", "same B-y"), ("y B-y", "other B-x")]
    text = "".join(f"{first}\n{second}\n\n" for first, second in sentences).replace(" ", "\t")
    (folder / "parity.conll").write_text(text * 30)

    def labels(template):
        (folder / "template").write_text(template)
        genepipe("train", "--features", "template", "-o", "m", "parity.conll")
        return [m.type for d in Tagger("m").pipe(formats.read("parity.conll")) for m in d.mentions][:8]

    assert labels("U:%x[0,0]\nB\n") != labels("U:%x[0,0]\nB:%x[0,0]\n") == list("xxxyyyyx")


def test_the_objective_and_labels_of_crfpp(shared, tmp_path):
    oracles, steps = shared / "oracles", []
    documents = list(formats.read(oracles / "crfpp.train.conll.xz", "conll"))
    recipe = Recipe(features=str(oracles / "crfpp.template"))
    train(documents, None, recipe, report=steps.append).save(tmp_path / "m")
    assert steps[-1].loss == pytest.approx(2079.5, rel=0.005)
    predicted = lzma.decompress((oracles / "crfpp.dev.predicted.conll.xz").read_bytes())
    tagged = output("tag", "--model", tmp_path / "m", "--from", "conll", "--to", "conll", stdin=predicted)
    theirs, ours = (
        [line.split()[-1] for line in text.splitlines() if line and not line.startswith(b"# ")]
        for text in (predicted, tagged)
    )
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) > 0.995 * len(theirs)
