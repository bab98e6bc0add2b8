"""Expressions over layers, Kuo's procedure and the divergence analysis."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe import formats
from genepipe.core import Document, Layer, Mention, Solution
from genepipe.errors import UsageError
from genepipe.tagging.merging import kuo
from genepipe.tagging.merging.expression import Expression

expressions = st.recursive(
    st.sampled_from("abc"),
    lambda inner: st.builds("{}{}{}".format, inner, st.sampled_from(["&", " | "]), inner) | inner.map("({})".format),
)


@given(expressions, st.fixed_dictionaries(dict.fromkeys("abc", st.sets(st.integers(0, 5)))))
def test_an_expression_means_what_it_means_in_python(text, sets):
    layers = {name: Layer([Mention(start, start + 1, "x") for start in own]) for name, own in sets.items()}
    assert [mention.start for mention in Expression(text).evaluate(layers)] == sorted(eval(text, {}, sets))


@pytest.mark.parametrize("text", ["", "a&", "a b", "(a|b", "a|b)", "a)|(b", "&a", "a()", "a&&b"])
def test_a_malformed_expression_is_refused(text):
    with pytest.raises(UsageError, match="cannot read the expression"):
        Expression(text)


def found(name):
    return [[(m.start, m.end, m.type) for m in document.mentions] for document in formats.read(name)]


@pytest.fixture
def tagged(genepipe):
    """both.conll has the layers fwd and bwd, with n-best lists. fwd.conll has the first."""
    genepipe("train", "--features", "toy.features", "--bidirectional", "--iterations", 4, "-o", "m", "train.conll")
    genepipe("featurize", "--model", "m", "-o", "features.conll", "dev.conll")
    genepipe("tag-fwd", "--model", "m", "--nbest", 10, "-o", "fwd.conll", "features.conll")
    genepipe("tag-bwd", "--model", "m", "--nbest", 10, "--threshold", 0.05, "-o", "both.conll", "fwd.conll")


def test_merge_takes_layers_by_name_by_number_and_by_file(genepipe, tagged):
    def merged(*arguments):
        genepipe("merge", "-o", "merged.conll", *arguments)
        return found("merged.conll")

    shared = merged("--intersection", "both.conll")
    assert shared != merged("--union", "both.conll") == merged("--expression", "fwd∪bwd", "both.conll")
    assert shared == merged("--expression", "m1&bwd", "both.conll")
    assert found("fwd.conll") == merged("--expression", "m1", "both.conll") != found("both.conll")
    assert found("both.conll") == merged("--expression", "(m1&m2)|m3", "fwd.conll", "both.conll", "both.conll")
    assert "no layer m3; it has" in genepipe("merge", "--expression", "m1|m3", "both.conll", status=1)
    assert "the files are m1, m2" in genepipe("merge", "--expression", "fwd", "fwd.conll", "both.conll", status=2)


def test_merge_runs_kuos_procedure(genepipe, folder, tagged):
    (folder / "names.txt").write_bytes(b"\xef\xbb\xbfpatients\r\n")
    genepipe("merge", "--kuo", "-o", "hugo.conll", "both.conll")
    genepipe("merge", "--kuo", "--dictionary", "names.txt", "-o", "own.conll", "both.conll")
    hugo, own = ({m.text for d in formats.read(name) for m in d.mentions} for name in ("hugo.conll", "own.conll"))
    assert hugo and own - hugo == {"patients"}
    genepipe("tag-fwd", "--model", "m", "-o", "plain.conll", "features.conll")
    assert "--nbest 10" in genepipe("merge", "--kuo", "plain.conll", status=1)


def test_kuo_takes_the_cheapest_shared_solution_and_long_dictionary_terms():
    document = Document("", "p53 BRCA1 ATM kinase EGFR")
    p53, brca1, atm, kinase, egfr = ((a, b, "gene") for a, b in [(0, 3), (4, 9), (10, 13), (14, 20), (21, 25)])

    def integrated(*lists):
        layers = [Layer(nbest=[[Solution(*solution) for solution in own]]) for own in lists]
        return [mention.text for mention in kuo.integrate(document, layers, {"BRCA1", "ATM", "EGFR"})]

    forward = [(0.5, [kinase]), (1, []), (2, [p53]), (3, [brca1, atm])]
    assert integrated(forward, [(1, [p53]), (4, [])]) == ["p53", "BRCA1"]
    assert integrated(forward, [(0.7, [atm])]) == ["BRCA1", "kinase"]  # nothing is shared
    assert integrated([(1, [p53])], [(1, [p53]), *[(2, [])] * 9, (3, [egfr])]) == ["p53"]  # the eleventh is too late


def test_the_shipped_dictionary_has_symbols_and_aliases():
    names = kuo.read_dictionary()
    assert {"BRCA1", "ERBB2", "HER2"} <= names and not {"Trp53", "kinase", "LOC105371049"} & names


@pytest.fixture
def systems(folder):
    """Ten one-letter genes among twenty letters. a and b complement each other, and c adds only errors."""
    (folder / "text.in").write_text("S1 " + " ".join("x" * 20) + "\n")
    for name, places in {"gold": range(10), "a": range(6), "b": [4, 5, 6, 7, 8, 15], "c": [0, 1, 16, 17]}.items():
        (folder / f"{name}.eval").write_text("".join(f"S1|{place} {place}|x\n" for place in places))
    return "--gold", "gold.eval", "a.eval", "b.eval", "c.eval"


def test_divergence_counts_what_a_union_adds_and_picks_an_ensemble(genepipe, systems):
    report = json.loads(genepipe("divergence", "--json", "--transitions", *systems))
    increments = {(row["base"], row["added"]): (row["tp"], row["fp"], row["gain"]) for row in report["increments"]}
    assert increments["m1", "m2"] == (3, 1, 15) and increments["m1", "m3"][:2] == (0, 2) and len(increments) == 6
    assert (report["ensemble"]["expression"], report["ensemble"]["f1"]) == ("m1|m2", 90)
    assert report["transitions"][0]["B,B"] == 0 and report["transitions"][0]["total"] == 50  # 4 errors, then 6
    assert "ensemble: m1, with F 75.00" in genepipe("divergence", "--tolerance", 20, *systems)
    assert "2 to 20 systems" in genepipe("divergence", *systems[:3], status=2)


def test_divergence_runs_models_and_draws(genepipe, folder):
    pytest.importorskip("matplotlib")
    for name, *flags in (["f"], ["b", "--backward"]):
        genepipe("train", "--features", "toy.features", "--scheme", "pairs", *flags, "-o", name, "train.conll")
    models = "--model", "f", "--model", "b"
    text = genepipe("divergence", *models, "--gold", "dev.conll", "--transitions", "--plot", "d.svg")
    assert "| m1 | m2 | predicates |" in text and "m1 + m2" in (folder / "d.svg").read_text()
