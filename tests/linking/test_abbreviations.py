import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe.core.text.abbreviations import Abbreviations
from genepipe.core.text.normalize import normalize


def pairs(text):
    return [(text[a:b], text[c:d]) for a, b, c, d in Abbreviations.of([text]).forms.tolist()]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We show that Pumilio (Pum) binds", "Pum", "Pumilio"),
        ("in the central nervous system (CNS).", "CNS", "central nervous system"),
        ("levels of interleukin 6 (IL-6; Sigma)", "IL-6", "interleukin 6"),
        ("a protein phosphatase [PP]", "PP", "protein phosphatase"),
        ("Both TNF (tumor necrosis factor) and", "TNF", "tumor necrosis factor"),
        ("of tumor necrosis factor alpha (TNF-α)", "TNF-α", "tumor necrosis factor alpha"),
        ("of nuclear factor κB (NF-kappaB)", "NF-kappaB", "nuclear factor κB"),
        ("the poly(A)-binding protein (PABP)", "PABP", "poly(A)-binding protein"),
        ("😀 of wingless\u00a0(wg)", "wg", "wingless"),
        ("of heat shock\r\nfactor ( HSF )", "HSF", "heat shock\r\nfactor"),
    ],
)
def test_definitions(text, short, long):
    assert pairs(text) == [(short, long)]


@pytest.mark.parametrize(
    "text",
    [
        "fibres in group 2 (Fig. 2)",
        "the lower panel shows effects of treatment (left)",
        "as seen in small mice with (Smith, 1999)",
        "the central point. Nervous system (CNS)",
        "p53 levels (p53)",
        "in nine mice (n = 9)",
        "(CNS)",
        "central nervous system (CNS",
    ],
)
def test_other_brackets(text):
    assert pairs(text) == []


def letters(text):
    return [c for c in normalize(text).lower() if c.isascii() and c.isalnum()]


PIECES = ["tumor ", "necrosis ", "factor ", "(TNF)", "(TF; ", "[NF]", "TNF ", "(", ")", "α", "a", ". ", "-", " " * 40]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_a_short_form_is_spelled_by_its_long_form(text):
    for short, long in pairs(text):
        remaining = iter(letters(long))
        assert letters(short)[0] == letters(long)[0]
        assert all(letter in remaining for letter in letters(short))


@given(st.integers(0, 130), st.sampled_from(["x", "α", "😀"]))
def test_every_place_and_width_of_text(padding, filler):
    text = filler * padding + ". Pumilio (Pum) " + filler * padding
    assert Abbreviations.of([text]).forms.tolist() == [[padding + 11, padding + 14, padding + 2, padding + 9]]
