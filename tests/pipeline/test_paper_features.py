"""The papers' columns on the papers' own examples, and the part-of-speech column."""

import pytest

from genepipe.core import Document
from genepipe.core.text.tokenizer import cut_tokens, has_tokens
from genepipe.pipeline.resources import featurizer_for
from genepipe.tagging.features.feature_set import FeatureSet

TABLE_1 = """InitCap Kinase EndCap kappaB AllCaps SOX LowerCase interlukin MixCase RalGDS SingleCap kDa TwoCap IL
ThreeCap CSF MoreCap RESULT SingleDigit 1 TwoDigit 22 FourDigit 1983 MoreDigit 513256 Hyphen - BackSlash / OpenSquare [
CloseSquare ] Colon : SemiColon ; Percent % OpenParen ( CloseParen ) Comma , FullStop . Apostrophe ' QuotationMark "
Star * Equal = Plus + Nucleoside Thymine Nucleotide ATP Roman XI ATCGUsequence ATCGU Greek alpha NucleicAcid cDNA
AminoAcidLong tyrosine AminoAcidShort Ser AminoAcid+Position Ser150""".split()  # noqa: SIM905


def cells(column, words):
    featurizer = featurizer_for(FeatureSet.parse(column))
    return featurizer.columns(cut_tokens([Document.from_words("", [words])], has_tokens))[column].cells()


def test_each_row_of_table_1_fires_on_its_example_and_not_on_another_word():
    names, words = TABLE_1[::2], [*TABLE_1[1::2], "3x5"]
    rows = [
        f"{a}|{b}".split("|") for a, b in zip(cells("orthography", words), cells("biochemistry", words), strict=True)
    ]
    assert [name for name, row in zip(names, rows, strict=False) if name not in row] == []
    assert rows[-1] == ["_", "_"]
    assert rows[names.index("TwoCap")] == ["InitCap", "EndCap", "AllCaps", "TwoCap", "_"]


@pytest.mark.parametrize(
    ("column", "word", "cell"),
    [
        ("vowels", "Protein", "--o-ei-"),
        ("char_number_count", "p53-12", "4"),
        ("continuous_number_count", "p53-12", "2"),
        ("num_on_end", "5a", "_"),
        ("continuous_cap_count", "GnRH", "2"),
        ("y_count", "Yearly", "2"),
        ("consonant_vowel_ratio", "protein", "1.3"),
        ("consonant_vowel_ratio", "TNF", "-3"),
        ("more_vowels_than_cons", "area", "1"),
        ("one_nonalphanumeric", "CD4(+)", "_"),
        ("greek_char_indiv_contains", "theta/alpha-α", "alpha=2|theta=1"),
        ("greek_char_count", "NF-κB", "1"),
    ],
)
def test_a_word_column(column, word, cell):
    assert cells(column, [word]) == [cell]


def test_the_position_columns():
    assert cells("first_word", list("abc")) == ["1", "_", "_"]
    assert cells("word_position", list("abc")) == ["0", "1", "2"]
    assert cells("word_position_norm", list("abc")) == ["0.3", "0.6", "1.0"]


def test_the_sets_have_the_papers_sizes():
    def size(name):
        return len(FeatureSet.load(name).templates)

    assert (size("maxent-baseline"), size("maxent-best"), size("maxent-all")) == (1, 15, 46)  # and PREV_LABEL
    assert set(FeatureSet.load("F1").columns) - set(FeatureSet.load("F1-O").columns) == {"orthography"}


def test_parts_of_speech_on_words_and_on_fine_tokens():
    assert " ".join(cells("pos", ["IL-2", "activates", "the", "human", "cells", "."])) == "NN VBZ DT JJ NNS ."
    batch = cut_tokens([Document("", "These cells (HeLa) express IL-2.")], has_tokens)
    tags = featurizer_for(FeatureSet.parse("pos")).columns(batch)["pos"].cells()
    assert " ".join(tags) == "DT NNS -LRB- NN -RRB- VBP NN NN NN ."
