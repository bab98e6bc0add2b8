"""The kernel against slow, obvious versions of its parts."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core.batch import Batch
from genepipe.core.text.normalize import normalize
from genepipe.linking._linking import CueFinder, Workspace, keys_of
from genepipe.linking.entries import entries_for, pack, unpack
from genepipe.linking.index import WEIGHTS_SHAPE
from genepipe.linking.linker import gene_rows
from genepipe.linking.networks import Example, fit_network

GREEK = "alpha|beta|gamma|delta|epsilon|kappa|zeta|lambda"
PIECES = ["a", "A", "b", "B", "k", "alpha", "Beta", "α", "κ", "1", "2", "-", " ", "NF"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)


def tight(name):
    plain = normalize(name).lower()
    if not re.fullmatch(GREEK, plain):
        plain = re.sub(GREEK, lambda match: match[0][0], plain)
    return re.sub("[- ]", "", re.sub(r"(?<=\d)[- ]+(?=\d)", ".", plain))


@given(st.lists(NAMES, min_size=30, max_size=60))
def test_names_share_a_tight_key_exactly_when_they_fold_alike(names):
    pairs = set(zip(map(tight, names), keys_of(names)[:, 0].tolist(), strict=True))
    assert len(pairs) == len({text for text, _ in pairs}) == len({key for _, key in pairs})


def test_bags_of_words():
    names = ["type II collagens", "Collagen 2 protein", "collagen 3", "kinase 1 factor 2", "kinase 2 factor 1", "CD4"]
    bags = keys_of(names)[:, 1].tolist()
    assert bags[0] == bags[1]
    assert len(set(bags)) == 5
    assert bags[-1] == 0


@given(st.lists(NAMES, max_size=30), st.integers(0, 7), st.integers(0, (1 << 22) - 1), st.integers(0, 15))
def test_entries_round_trip(names, kind, group, member):
    rows = entries_for(names, kind, group, member)
    assert sorted(unpack(pack(rows)).tolist()) == sorted(rows.tolist())


WORDS = ["rat", "Rats", "mouse", "rate", "pirate", "UAS", "uas", "293T", "anti", "serum", " ", "-", ". ", "é", "😀"]


@given(st.lists(st.sampled_from(WORDS), max_size=25).map("".join))
def test_species_words(text):
    cues = [("rat", 0, 0), ("rats", 0, 0), ("mouse", 1, 0), ("UAS", 2, 1), ("293t", 3, 2)]
    meanings = {word.lower(): (slot, strength) for word, slot, strength in cues}
    expected = [
        (*word.span(), *meanings[word[0].lower()])
        for word in re.finditer("[A-Za-z0-9]+", text)
        if word[0].lower() in meanings and word[0] != "uas"
        if not re.search("anti.$", text[: word.start()]) and not re.match("[^.,](serum|anti)", text[word.end() :])
    ]
    assert [tuple(cue.values()) for cue in CueFinder(cues).find(text)] == expected


def probabilities(features, weights):
    hidden = features @ weights[:-1]
    mass = np.exp(hidden[:, 0] + np.maximum(hidden[:, 1:], 0) @ weights[-1, 1:])
    return mass / mass.sum()


def test_networks(linker, marked):
    document = marked("Human {protein kinase B} ({PKB}), {p21}, {CAR}, {Pdx1} and {GSK3 kinase} in mice and rats")
    trace, batch = [], Batch([document])
    Workspace(linker.resolver, trace).link(batch.mentions, gene_rows(batch.mentions), batch.abbreviations)
    choices = [(stage, choice) for stage, choice in trace if stage is not None]
    assert {stage for stage, _ in choices} == {0, 1, 2}
    for stage, (_, _, features, fast) in choices:
        assert np.allclose(fast, probabilities(features, linker.index.arrays["weights"][stage]), atol=1e-4)


def test_fitting_learns_what_no_linear_model_can():
    options = np.zeros((4, WEIGHTS_SHAPE[1] - 1), np.float32)
    options[:, :3] = [[0, 0, 1], [1, 1, 1], [0, 1, 1], [1, 0, 1]]
    pairs = [options[[right, wrong]] for right in (2, 3) for wrong in (0, 1)]
    weights = fit_network([Example(pair, np.array([True, False]), 50) for pair in pairs], 0.1, 0.1)
    assert all(probabilities(pair, weights)[0] > 0.9 for pair in pairs)
