"""The grammar of variants, and the tokens that let a model find names inside words."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core import GIVEN, Document, Layer, _hashing
from genepipe.core.key_index import KeyIndex
from genepipe.core.text.recutting import Recutter
from genepipe.core.text.tokenizer import cut_tokens
from genepipe.entities import variant
from genepipe.pipeline.corrections import correct
from genepipe.pipeline.made_up import glued
from genepipe.pipeline.recipe import Glue
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.featurizer import Featurizer

KNOWN = KeyIndex.build(np.unique(_hashing.hash_cells(["phosphatase", "kinase"])))
RECUTTER = Recutter(
    ["^si(?=[A-Z])", r"(?<=\w{3})(?=[A-Z]\d\d+[A-Z]$)"], KNOWN, lambda words: np.isin(words, ["TMEM16A"])
)


def words(*texts):
    tokens = RECUTTER(cut_tokens([Document("", text) for text in texts]))
    owners = np.repeat(range(len(texts)), np.diff(tokens.document_bounds))
    return tokens, [texts[owner][start:end] for owner, (start, end) in zip(owners, tokens.spans.tolist(), strict=True)]


@pytest.mark.parametrize(
    "name",
    [
        "rs1800872",
        "V600E",
        "p.Val600Glu",
        "c.1799T>A",
        "1799T-->A",
        "-511C/T",
        "c.855+1G>C",
        "5382insC",
        "c.217_218insC",
        "22-bp deletion",
        "G to A transition at nucleotide 857",
        "serine to glycine at position 51",
    ],
)
def test_the_grammar_covers_a_variant(name):
    tokens = cut_tokens([Document("", "It was 5"), Document("", text := f"We found {name} there")])
    cells = Featurizer(FeatureSet.parse("each(variant)")).columns(tokens)["variant"].cells()
    inside = tokens.spans[[cell != "_" for cell in cells]]
    assert text[inside[0, 0] : inside[-1, 1]] == name and sum(cell[0] in "BS" for cell in cells) == 1


@given(st.from_regex("|".join(variant.FORMS.values()).encode(), fullmatch=True))
def test_every_form_has_an_anchor_and_no_gap(classes):
    strong, weak = variant.ANCHORS
    assert sum((strong * 2 + weak).count(own) for own in classes) > 1 and ord(variant.NO_CLASS) not in classes


def test_words_are_cut_unless_they_are_names():
    assert words("siSTAT3, siBRAFV600E and TMEM16A")[1] == ["si", "STAT3", ",", "si", "BRAF", "V600E", "and", "TMEM16A"]


def test_a_broken_word_is_joined_only_if_it_is_known():
    assert words("a phos-\nphatase, an IL-\n2")[1] == ["a", "phos-\nphatase", ",", "an", "IL", "-", "2"]


@given(
    st.lists(
        st.lists(st.sampled_from([*"siA6E- \n.\u00adΔ", "siBRAF", "V600E", "ki-\nnase", ". Ki"]), max_size=14).map(
            "".join
        ),
        min_size=1,
        max_size=3,
    )
)
def test_recut_tokens_are_in_order_and_lose_no_letter(texts):
    tokens, pieces = words(*texts)
    assert [c for c in "".join(pieces) if c.isalnum()] == [c for c in "".join(texts) if c.isalnum()]
    assert all(pieces) and (np.diff(tokens.sentence_bounds) >= 0).all() and tokens.sentence_bounds[-1] == len(pieces)


def annotated(text, *names):
    document = Document("7", text)
    mentions = [document.mention(text.index(name), text.index(name) + len(name), *rest) for name, *rest in names]
    document.layers[GIVEN] = Layer(mentions)
    return document


def test_glue_keeps_every_mention_on_its_text():
    document = annotated("No. Then BRAF binds ATP here. End", ("BRAF", "gene"), ("ATP", "chemical"))
    (made,) = glued([document], Glue("gene", mentions={"variant": ["V600E"]}))
    assert "BRAFV600E binds ATP here." in made.text and "End" not in made.text
    assert [made.text[m.start : m.end] for m in made.given] == ["BRAF", "V600E", "ATP"]
    (made,) = glued([document], Glue("gene", before=["si"]))
    assert "siBRAF" in made.text and [made.text[m.start : m.end] for m in made.given] == ["BRAF", "ATP"]


def test_a_correction_yields_to_a_likely_longer_mention():
    document = annotated(
        "Fiji, Zn2+ and Ca2+ pump", ("Fiji", "gene", 0.9), ("Zn", "chemical", 0.9), ("Ca2+ pump", "gene", 0.8)
    )
    correct([document], {"none": ["Fiji"], "chemical": [r"(?:Ca|Zn)2\+"]})
    assert {(mention.text, mention.type) for mention in document.given} == {("Zn2+", "chemical"), ("Ca2+ pump", "gene")}
