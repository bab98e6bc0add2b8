import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core import FOUND, GIVEN, Candidates, Document, Layer, as_spans
from genepipe.core.batch import Batch
from genepipe.core.text.brackets import unpaired
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Merge
from genepipe.tagging.merging.repair import repair
from genepipe.tagging.merging.rules import intersection, union, vote


def repaired(text, *names, layer=FOUND):
    document = Document("", text)
    document.layers[layer] = Layer([document.mention(text.index(n), text.index(n) + len(n)) for n in names])
    repair(Batch([document]))
    return document


def test_the_papers_example():
    text = "They implicated the NIMA (never in mitosis, gene A)-related kinase-6 (NEK6) in it."
    found = repaired(text, "NIMA", "gene A)-related kinase-6", "NEK6").mentions
    assert [mention.text for mention in found] == ["NIMA (never in mitosis, gene A)-related kinase-6", "NEK6"]


@pytest.mark.parametrize(
    ("text", "tagged", "expected"),
    [
        ("Levels of interleukin (IL)-2 in serum", "interleukin (IL", ["interleukin (IL)-2"]),
        ("It binds to poly [ADP] polymerase.", "ADP] polymerase", ["poly [ADP] polymerase"]),
        ("Rac, protein kinase (PK) C", "PK) C", ["protein kinase (PK) C"]),
        ("Cyclin A (CycA) kinase", "CycA) kinase", ["Cyclin A (CycA) kinase"]),
        ("It needs p56(lck).", "p56(lck", ["p56(lck)"]),
        ("a) p53) binds", "p53)", ["p53"]),
        ("Then x) kinase", "x) kinase", []),
    ],
)
def test_repairs(text, tagged, expected):
    assert [mention.text for mention in repaired(text, tagged).mentions] == expected


def test_the_inputs_own_annotations_are_kept():
    document = repaired("the p56(lck) in it", "p56(lck", layer=GIVEN)
    assert ([m.text for m in document.given], [m.text for m in document.found]) == (["p56(lck"], ["p56(lck)"])


@given(st.text("ab ()[].,", min_size=1, max_size=30), st.data())
def test_no_repaired_mention_has_an_unpaired_bracket(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    for mention in repaired(text, text[start : data.draw(st.integers(start + 1, len(text)))]).mentions:
        assert mention.text == text[mention.start : mention.end]
        assert not unpaired(mention.text)


def test_set_rules():
    document = Document("", "a b c")
    a, b, c = (document.mention(n, n + 1, score=0.8) for n in (0, 2, 4))
    layers = [Layer([a, b]), Layer([document.mention(0, 1, score=0.5), c]), Layer([a, b, b])]
    assert [m.text for m in union(layers)] == ["a", "b", "c"]
    assert [m.text for m in vote(layers)] == ["a", "b"]
    assert [(m.text, m.score) for m in intersection(layers)] == [("a", 0.7)]


def test_averaging_counts_a_missing_span_as_zero_and_keeps_the_best_of_rivals():
    def layer(spans, posteriors):
        return [
            Layer([], Candidates(as_spans(spans), ["gene"] * len(spans), np.array(posteriors, np.float32)[:, None]))
        ]

    sources = [layer([(0, 2), (0, 4), (5, 7)], [0.3, 0.7, 0.5]), layer([(0, 2), (0, 4)], [0.6, 0.4])]
    document = Document("", "IL-2 or", layers={"fwd": sources[0][0], "bwd": sources[1][0]})
    (merged,) = Pipeline([Merge(threshold=0.3)]).run([document])
    assert [(m.text, m.score) for m in merged.found] == [("IL-2", 0.55)]
