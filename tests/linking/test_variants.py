import pytest
from hypothesis import given
from hypothesis import strategies as st

from genepipe import Tagger, formats
from genepipe.entities.hgvs import normal_form
from genepipe.formats import Source


@pytest.mark.parametrize(
    ("form", "spellings"),
    [
        ("p.Val600Glu", "V600E|Val600Glu|p.V600E|p.(Val600Glu)|Val-600→Glu|valine to glutamic acid at codon 600"),
        ("p.Arg213Ter", "R213X|p.R213*|Arg213stop"),
        ("p.Phe508del", "ΔF508|F508del|deletion of phenylalanine 508"),
        ("p.Leu55Met", "Leu55Met|55L/M"),
        ("c.1799T>A", "c.1799T>A|1799T→A|c.1799 T > A|T to A transversion at nucleotide 1799"),
        ("c.-308G>A", "-308G/A|G-308A|−308 G>A"),
        ("c.68_69delAG", "c.68_69delAG|68-69delAG"),
        ("c.5382insC", "5382insC|ins5382C"),
        ("c.IVS4+1G>A", "IVS4+1G>A|IVS IV + 1 G-->A"),
    ],
)
def test_spellings_of_one_variant(form, spellings):
    assert {own: normal_form(own).name for own in spellings.split("|")} == dict.fromkeys(spellings.split("|"), form)


@pytest.mark.parametrize("text", ["C>T", "22-bp deletion", "202A", "(CAG)n", "rs334", "deletion of exon 7", ""])
def test_no_form_without_a_change_and_a_position(text):
    assert normal_form(text) is None


@given(
    st.lists(st.sampled_from([*"ACGTVX*>_-+/.( ", "c.", "p.", "12", "7", "del", "ins", "Arg", "fs", "to"]), max_size=9)
)
def test_any_text_gives_a_form_with_a_position_or_none(pieces):
    form = normal_form("".join(pieces))
    assert form is None or (form.name[1] == "." and any(map(str.isdigit, form.name)))


def test_rs_numbers_and_genes_come_from_the_document(linker, marked):
    document = marked(
        "Patients had {BRAF} {variant=V600E} ({variant=rs113488022}), or {variant=G12D} in {KRAS}. "
        "{variant=Val600Glu} was commoner."
    )
    linker.annotate([document])
    rs, braf = ("dbSNP:rs113488022",), "NCBIGene:673"
    assert [(m.ids, m.symbol, m.gene) for m in document.mentions if m.type == "variant"] == [
        (rs, "p.Val600Glu", braf),
        (rs, None, braf),
        ((), "p.Gly12Asp", "NCBIGene:3845"),
        (rs, "p.Val600Glu", braf),
    ]


@pytest.mark.parametrize(
    ("text", "form"), [("The {variant=C677T} polymorphism", "c.677C>T"), ("The {variant=A53T} protein", "p.Ala53Thr")]
)
def test_letters_that_may_be_bases_or_residues(symbols, text, form):
    assert symbols(text) == [form]


def test_a_variant_has_its_gene_when_genes_are_not_shown():
    [mention] = Tagger(types="variant").tag("Patients with the BRAF V600E mutation relapsed.")
    assert (mention.symbol, mention.gene) == ("p.Val600Glu", "NCBIGene:673")


@pytest.mark.parametrize("format", ["pubtator", "bioc-xml", "bioc-json"])
def test_ncbis_formats_spell_ids_as_pubtator_does(format):
    text = "Patients with melanoma and the BRAF V600E (rs113488022) mutation took aspirin. HeLa cells died."
    [document] = Tagger(types="all").pipe([text])
    written = formats.writer(format).dumps([document])
    for spelling in ("9606", "MESH:D008545", "HGVS:p.Val600Glu;CorrespondingGene:673;RS#:113488022", "CVCL:0030"):
        assert spelling.encode() in written
    assert b"NCBITaxon" not in written
    [back] = formats.reader(format)(Source.of(written, "written"))
    assert [(m.ids, m.gene) for m in back.mentions] == [(m.ids, m.gene) for m in document.mentions]
