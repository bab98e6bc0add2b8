"""The shipped taggers, through the Python API."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe import GenepipeError, Tagger, formats
from genepipe.core.text.brackets import unpaired
from genepipe.formats import bc2gm
from genepipe.formats.source import open_source
from genepipe.scoring import score_bc2gm, score_documents

PIECES = [
    "p53",
    "IL-2",
    "NF-κB",
    "kinase",
    " ",
    " ",
    "(",
    ")",
    ". ",
    "\r\n",
    "\u200b",
    "😀",
    "\ud800",
    "TNF",
    "e\u0301",
]


@pytest.fixture(scope="module")
def tagger():
    return Tagger()


def found(tagger, text):
    return [mention.text for mention in tagger.tag(text)]


def test_mentions_have_confidences_and_ids(tagger):
    (mention,) = tagger.tag("Germline mutations in BRCA1 cause breast cancer in women.")
    assert (mention.start, mention.end, mention.ids, mention.symbol) == (22, 27, ("NCBIGene:672",), "BRCA1")
    assert 0.9 < mention.score <= 1


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=4))
def test_offsets_hold_and_a_result_does_not_depend_on_its_batch(tagger, texts):
    for document in tagger.pipe(texts):
        assert document.mentions == tagger.tag(document.text)
        assert all(m.text == document.text[m.start : m.end] and not unpaired(m.text) for m in document.mentions)


@pytest.mark.parametrize("name", ["NF-κB", "NF‑κB", "NF–κB", "NF−\u200bκB", "NF-kap\u00adpaB", "ＮＦ-κB"])
def test_typography_does_not_change_the_confidence(tagger, name):
    (plain,) = tagger.tag("The drug blocks NF-kappaB in T cells.")
    (odd,) = tagger.tag(unicodedata.normalize("NFD", f"The drug blocks\u00a0{name}\u2009in  T cells."))
    assert (odd.text, odd.score) == (name, plain.score)


def test_a_definition_decides_what_an_abbreviation_is(tagger):
    text = "We studied {} (AR) in men. Later, AR was examined again."
    assert found(tagger, text.format("the androgen receptor")) == ["androgen receptor", "AR", "AR"]
    assert found(tagger, text.format("allergic rhinitis")) == []


def test_an_abbreviation_and_its_long_form_are_both_found(tagger):
    assert found(tagger, "The Drosophila protein Pumilio (Pum) binds RNA. Pum is conserved.") == [
        "Pumilio",
        "Pum",
        "Pum",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "This was shown before (Bax et al., 2004; Jun and Yap, 2011; Fos, 1999).",
        "(A–C) Images of wild-type embryos. (F–H) The same after heat shock.",
        "The results are in Figure 3B and Figure 4—figure supplement 1C.",
        "Cells were grown in DMEM with 10% FBS (Sigma-Aldrich, St. Louis, MO) and stained with DAPI.",
        "We used the primer 5′-ACGTGGACATCAGGAAGGAC-3′ and analysed the images in ImageJ.",
    ],
)
def test_the_furniture_of_full_articles_is_no_gene(tagger, text):
    assert found(tagger, text) == []


def test_the_threshold_trades_precision_for_recall(tagger):
    text = "Cytokines, kinases and actin act with p53, Max, cap and clock in the ER."
    strict, usual, loose = (len(Tagger(tagger.pipeline, threshold=t).tag(text)) for t in (0.95, None, 0.01))
    assert strict < usual < loose
    with pytest.raises(GenepipeError, match="between 0 and 1"):
        Tagger(tagger.pipeline, threshold=50)


def test_threads_share_one_tagger(tagger):
    texts = [f"The kinase Zork{n} binds IL-{n} but not word{n}. " * 20 for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.tag, texts)) == list(map(tagger.tag, texts))


def test_a_huge_sentence_and_a_huge_word(tagger):
    assert found(tagger, "x" * 1_000_000 + " and then BRCA1 is mutated")[-1] == "BRCA1"
    assert len(tagger.tag("mutations in BRCA1 and " * 25_000)) == 25_000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Loss of PTEN¹² drives cancer in patients.", [("PTEN", "PTEN")]),
        ("Human TP53¹⁻³ and KRAS²³,²⁴ are often mutated.", [("TP53", "TP53"), ("KRAS", "KRAS")]),
        ("In human cells, cyclin D1¹² is overexpressed.", [("cyclin D1", "CCND1")]),
        ("In human cells, p27ᴷⁱᵖ¹ binds EGFR⁴.", [("p27ᴷⁱᵖ¹", "CDKN1B"), ("EGFR", "EGFR")]),
    ],
)
def test_a_citations_number_is_no_part_of_a_name(tagger, text, expected):
    assert [(mention.text, mention.symbol) for mention in tagger.tag(text)] == expected


# These guard the runtime against a drop. The models have seen this data, so the figures say nothing of their accuracy.
def test_bc2gm_on_its_development_sentences(shared):
    folder, ids = shared / "corpora/bc2gm/train", set((shared / "corpora/bc2gm/devel.ids").read_text().split())
    documents = list(Tagger("bc2gm").pipe(d for d in formats.read(folder / "train.in", "bc2gm") if d.id in ids))
    with open_source(folder / "GENE.eval") as gold, open_source(folder / "ALTGENE.eval") as alternatives:
        score = score_bc2gm(documents, bc2gm.read_offsets(gold), bc2gm.read_offsets(alternatives), ids=ids)
    assert (score.f1, score.exact.f1) == pytest.approx((98.37, 94.93), abs=0.1)


def test_jnlpba_on_its_development_abstracts(shared):
    documents = list(formats.read(shared / "corpora/jnlpba/train.iob2"))[-200:]
    assert score_documents(list(Tagger("jnlpba").pipe(documents))).f1 == pytest.approx(92.19, abs=0.1)
