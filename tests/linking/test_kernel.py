"""The kernel against slow, obvious versions of its parts."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core import Document
from genepipe.core.batch import Batch
from genepipe.core.text.normalize import normalize
from genepipe.entities import spelling_of
from genepipe.linking._keys import Speller
from genepipe.linking._organisms import Strength
from genepipe.linking.labels import Labels
from genepipe.linking.networks import MEANING, STAGES, Example, feature_names, fit_network, placed
from genepipe.linking.organism_words import Meaning, cues_of

keys_of = Speller(spelling_of("gene")).keys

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


@given(st.lists(st.tuples(st.text("aé1:", max_size=5), st.text("bβ ,", max_size=9)), min_size=1, max_size=80))
def test_labels_round_trip(pairs):
    labels = Labels(Labels.pack(pairs), len(pairs))
    assert list(labels) == [labels[number] for number in range(len(pairs))] == pairs


PHRASES = {"rat": 1, "mouse": 2, "naked mole rat": 3, "naked eye": 4, "anti-mouse": 0, "mole": 5}


@given(st.lists(st.sampled_from([*PHRASES, "naked", "pirate", "anti", "é"]), max_size=25).map(" ".join))
def test_the_longest_phrase_names_the_organism(text):
    meanings = {own: Meaning(Strength.NAMES_IT if n else Strength.TELLS_NOTHING, 0, n) for own, n in PHRASES.items()}
    [(_, [cues])] = cues_of(meanings, [[Document("", text)]])
    found = re.finditer(rf"\b(?:{'|'.join(sorted(PHRASES, key=len, reverse=True))})\b", text)
    assert [(cue.start, cue.end, cue.taxon) for cue in cues] == [(*m.span(), n) for m in found if (n := PHRASES[m[0]])]


def probabilities(features, weights):
    hidden = features @ weights[:-1]
    mass = np.exp(hidden[:, 0] + np.maximum(hidden[:, 1:], 0) @ weights[-1, 1:])
    return mass / mass.sum()


def test_networks(linker, marked):
    document = marked("Human {protein kinase B} ({PKB}), {p21}, {CAR}, {Pdx1} and {GSK3 kinase} in mice and rats")
    trace, batch, [resolver] = [], Batch([document]), linker.resolvers("gene")
    resolver.parts(batch, batch.mentions, np.arange(6, dtype=np.int32), trace)
    assert {choice[0] for choice in trace} == set(STAGES)
    for stage, _, labels, features, fast in trace:
        rows = np.frombuffer(features, np.float32).reshape(len(labels), -1)
        assert rows.shape[1] == len(set(feature_names(stage)))
        assert np.allclose(fast, probabilities(rows, resolver.index.weights[stage]), atol=1e-4)


def test_weights_go_by_the_names_of_their_features():
    first, *_, last = feature_names(MEANING)
    weights = placed(MEANING, [last, first], np.arange(1, 4, dtype=np.float32)[:, None].repeat(16, 1))
    assert weights[:, 0].tolist() == [2, *[0] * (len(weights) - 3), 1, 3]


def test_fitting_learns_what_no_linear_model_can():
    options = np.zeros((4, len(feature_names(MEANING))), np.float32)
    options[:, :3] = [[0, 0, 1], [1, 1, 1], [0, 1, 1], [1, 0, 1]]
    pairs = [options[[right, wrong]] for right in (2, 3) for wrong in (0, 1)]
    weights = fit_network(MEANING, [Example(pair, np.array([True, False]), 50) for pair in pairs], 0.1, 0.1)
    assert all(probabilities(pair, weights)[0] > 0.9 for pair in pairs)
