import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core import Column, Document, Section
from genepipe.core.batch import tokenize
from genepipe.core.text.normalize import normalize
from genepipe.core.text.tokenizer import cut_tokens, has_tokens, sentence_spans

AWKWARD = st.text(alphabet=st.sampled_from(list("aB1 .?()[]-\n\r\tακ\u00a0\u200b\u00ad\u0301²基😀")), max_size=60)


def sentences(text, **fields):
    document = Document("", text, **fields)
    return document.slices(sentence_spans(document))


def tokens(text):
    document = Document("", text)
    tokenize([document])
    return document.slices(document.tokens)


@given(st.text(alphabet=st.characters(min_codepoint=32, max_codepoint=126), max_size=80))
def test_ascii_tokens_are_runs_of_letters_and_digits_or_single_characters(text):
    assert tokens(text) == re.findall(r"[A-Za-z0-9]+|\S", text)


@given(AWKWARD)
def test_tokens_hold_every_visible_character_once_and_lie_inside_sentences(text):
    def visible(string):
        return [c for c in string if not c.isspace() and unicodedata.category(c) != "Cf"]

    document = Document("", text)
    tokenize([document])
    assert visible("".join(document.slices(document.tokens))) == visible(text)
    for start, end in document.tokens.tolist():
        assert any(first <= start < end <= last for first, last in document.sentences.tolist())


@given(st.lists(AWKWARD, max_size=4))
def test_scanning_and_gathering_agree(texts):
    documents = [Document("", text) for text in texts]
    scanned = cut_tokens(documents)
    tokenize(documents)
    gathered = cut_tokens(documents, has_tokens)
    assert scanned.spans.tolist() == gathered.spans.tolist()
    assert scanned.sentence_bounds.tolist() == gathered.sentence_bounds.tolist()
    assert gathered.words().cells() == [word for d in documents for word in d.slices(d.tokens)]


@pytest.mark.parametrize(
    "expected",
    [
        ["It binds p50.c-rel heterodimers."],
        ["Smith et al. showed it (see Fig. 2).", "We agree."],
        ["As Smith et al. (2010) said, E. coli grows."],
        ["It activates NF-kappa B.", "Both subunits move."],
        ["It activates NF-kappa B.", "p65 then moves."],
        ["The cells died.", "mRNA levels fell."],
        ["Is it so?", "Yes."],
        ["It was known (J. Biol. Chem. 270, 1995. Second edition).", "It holds."],
        ["[A translated title]", "The abstract follows."],
        ["A line that is\nwrapped by hand."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \n"])
def test_a_blank_line_ends_a_sentence(gap):
    assert sentences(f"A title{gap}and text") == ["A title", "and text"]


def test_no_sentence_crosses_a_section():
    assert sentences("A title and text", sections=[Section(0, 7)]) == ["A title", "and text"]


def test_citation_superscripts_and_east_asian_letters_do_not_stick_to_a_name():
    assert tokens("p53² TP53基") == ["p53", "²", "TP53", "基"]


@pytest.mark.parametrize(
    ("word", "plain"),
    [("κB", "kappaB"), ("µ", "mu"), ("−", "-"), ("ﬁbrin", "fibrin"), ("e\u0301", "e"), ("ki\u00adnase", "kinase")],
)
def test_normalisation(word, plain):
    assert normalize(word) == plain


def test_finer_tokens_inherit_the_columns_of_the_words():
    document = Document.from_words("", [["IL-2", "binds"]])
    document.columns = {"pos": Column.of(["NN", "VBZ"])}
    tokenize([document])
    assert document.columns["pos"].cells() == ["NN", "NN", "NN", "VBZ"]
    assert document.slices(document.words) == ["IL-2", "binds"]


def test_sentence_boundaries_on_genia(shared):
    right = total = 0
    for abstract in (shared / "corpora/genia/dev.sentences.txt").read_text().split("\n\n"):
        lines = abstract.strip().splitlines()
        gold = {len(" ".join(lines[:n])) for n in range(1, len(lines))}
        found = set(sentence_spans(Document("", " ".join(lines)))[:-1, 1].tolist())
        right, total = right + len(gold & found), total + len(gold) + len(found)
    assert 200 * right / total >= 99.5
