import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import failure, output

from genepipe import Linker, Tagger, formats
from genepipe.core.model_file import write_model
from genepipe.errors import ModelError, UsageError
from genepipe.linking.index import KIND, shipped_index
from genepipe.scoring import score_documents
from genepipe.scoring.links import score_links


@pytest.mark.parametrize(
    "name",
    ["TNF", "TNF-α", "TNFalpha", "TNF‑alpha", "Tumour necrosis factor α", "hTNF", "TNF mRNA", "recombinant human TNF"],
)
def test_spellings_of_one_gene(linker, marked, name):
    document = marked(f"Levels of {{{name}}} rose in patients.")
    linker.annotate([document])
    assert (document.mentions[0].ids, document.mentions[0].symbol) == (("NCBIGene:7124",), "TNF")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{p53} in patients", ["TP53"]),
        ("{p53} in mice", ["Trp53"]),
        ("{p53} in zebrafish", ["tp53"]),
        ("{Notch} in Drosophila", ["N"]),
        ("We compared human {BRCA1} with mouse {BRCA1}.", ["BRCA1", "Brca1"]),
        ("Patients' {EGFR} was stained with a mouse monoclonal antibody and goat anti-mouse IgG.", ["EGFR"]),
        ("{SATB1} was knocked down in glioblastoma xenografts in nude mice.", ["SATB1"]),
        ("{wingless} and {dpp} interact.", ["wg", "dpp"]),
        ("the {constitutive androstane receptor} ({CAR}) in patients. {CAR}", ["NR1I3"] * 3),
        ("the coxsackievirus and adenovirus receptor ({CAR}) in patients", ["CXADR"]),
        ("{ERK1/2} and {MMP-2 and -9} in patients", ["MAPK3,MAPK1", "MMP2,MMP9"]),
        ("{insulin-like growth factor II} in patients", ["IGF2"]),
        ("the {IL-7 receptor} in mice", ["Il7r"]),
        ("{BDNF} rose in the rat hippocampus.", ["Bdnf"]),
        ("{HMGB1} rose in rats.", ["Hmgb1"]),
        ("In budding yeast, {Rad51} and {Cdc48p} meet.", ["RAD51", "CDC48"]),
        ("{mig-10} and {unc-57}", ["mig-10", "unc-57"]),
        ("{phyB} in Arabidopsis", ["PHYB"]),
        ("{ARNTL} in patients", ["BMAL1"]),
        ("{Smad1/5/8}, {S100A8/A9}, {IKKα/β} in patients", ["SMAD1,SMAD5,SMAD9", "S100A8,S100A9", "CHUK,IKBKB"]),
        ("{EML4-ALK}, {HOXA11-AS} and {miRNA-21-5p} in patients", ["EML4,ALK", "HOXA11-AS", "MIR21"]),
        ("{Myc}-tagged {TP53} in patients", [None, "TP53"]),
    ],
)
def test_context(symbols, text, expected):
    assert symbols(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "{Tax} of HTLV-I in patients",
        "{Shh} in the axolotl, Ambystoma mexicanum. Axolotls regrow limbs.",
        "{integrins}, {JNKs} and {protein kinases} in patients",
        "{GAL4} and {GFP}",
        "{Wnt} and {collagen} in patients",
        "{Xyzzy17q} and {} and {--} and {" + "A" * 5000 + "}",
    ],
)
def test_no_id_without_a_good_one(symbols, text):
    assert not any(symbols(text))


@pytest.mark.parametrize("species", ["mouse", "Mus musculus", "10090", 10090, ["Mice"]])
def test_species_overrides_the_text(symbols, species):
    assert symbols("human {TP53} and rat {BDNF}", Linker(species=species)) == ["Trp53", "Bdnf"]


def test_the_text_chooses_among_several_species(symbols):
    linker = Linker(species="mouse, zebrafish")
    assert symbols("{Shh} in zebrafish", linker) == ["shha"]
    assert symbols("{Shh} in mice", linker) == ["Shh"]


@pytest.mark.parametrize(("species", "cause"), [("unicorn", "unknown species"), ("12345", "no genes of the species")])
def test_bad_species(species, cause):
    with pytest.raises(UsageError, match=cause):
        Linker(species=species)


def test_a_gene_by_any_name_is_linked_and_given_ids_stay(linker, marked):
    document = marked("{TNF} {TNF} {TNF} {TNF} {TNF gene} in patients")
    other, own, agreed, protein, dna = document.mentions
    other.type, own.ids, agreed.ids, protein.type, dna.type = "cell_type", ("HGNC:1",), ("7124",), "protein", "DNA"
    linker.annotate([document])
    linked = (("NCBIGene:7124",), "TNF")
    expected = [((), None), (("HGNC:1",), None), (("7124",), "TNF"), linked, linked]
    assert [(mention.ids, mention.symbol) for mention in document.mentions] == expected


@pytest.mark.parametrize(
    ("text", "id", "symbol"),
    [
        ("{chemical=paracetamol}", "MESH:D000082", "Acetaminophen"),
        ("{disease=breast cancers}", "MESH:D001943", "Breast Neoplasms"),
        ("{disease=multiple sclerosis} ({disease=MS})", "MESH:D009103", "Multiple Sclerosis"),
        ("{disease=mitral stenosis} ({disease=MS})", "MESH:D008946", "Mitral Valve Stenosis"),
        ("{species=patients}", "NCBITaxon:9606", "Homo sapiens"),
        ("{species=E. coli}", "NCBITaxon:562", "Escherichia coli"),
        ("{species=Entamoeba coli} is no pathogen. {species=E. coli}", "NCBITaxon:110766", "Entamoeba coli"),
        ("{cell_line=Hela}", "CVCL:0030", "HeLa"),
    ],
)
def test_the_other_types(linker, marked, text, id, symbol):
    linker.annotate([document := marked(text)])
    assert {(m.ids, m.symbol, m.taxon) for m in document.mentions} == {((id,), symbol, None)}


def test_taxon_and_family(linker, marked):
    linker.annotate([document := marked("{NF-κB}, {Akt}, {NFKB1} and {TNF} in mice")])
    assert [(m.taxon, m.family) for m in document.mentions] == [(10090, True)] * 2 + [(10090, False)] * 2


def test_the_threshold_is_the_least_score(marked):
    def scores(threshold):
        Linker(id_threshold=threshold).annotate([document := marked("{BRCA1}, {p21}, {CAR} and {Wnt}")])
        return [mention.id_score for mention in document.mentions if mention.ids]

    middle = sorted(everything := scores(0))[1]
    assert scores(middle) == [score for score in everything if score >= middle] != everything
    with pytest.raises(UsageError, match="between 0 and 1"):
        Linker(id_threshold=50)


def test_lookup():
    header, *rows = (line.split("\t") for line in output("lookup", "p53", "--species=mouse").decode().splitlines())
    assert header == ["name", "type", "id", "symbol", "taxon", "score", "why"]
    assert rows[0][:5] == ["p53", "gene", "NCBIGene:22059", "Trp53", "10090"] and "synonym" in rows[0][6]
    assert b"\tMESH:D001241\tAspirin\t" in output("lookup", "aspirin")
    assert "no index of the type" in failure("lookup", "--type=tissue", "liver", status=2)


PIECES = st.sampled_from(
    ["{TNF}", "{p53}", "{CAR}", "{ERK1/2}", "{wg}", " mice ", " rat ", " human ", ". ", " cold air route ({CAR})"]
) | st.text("aAhIβ1-/ (é😀s", max_size=12).map("{{{}}}".format)
TEXTS = st.lists(st.lists(PIECES, max_size=8).map(" ".join), max_size=6)


@given(TEXTS)
def test_a_document_alone_decides_its_ids(linker, marked, symbols, texts):
    documents = list(map(marked, texts))
    for document in documents:
        document.mentions.reverse()
    linker.annotate(documents)
    alone = [symbols(text, Linker()) for text in texts]
    assert [[mention.symbol for mention in reversed(document.mentions)] for document in documents] == alone


def test_threads_and_a_full_memory_of_names(linker, marked):
    def work(number):
        text = " ".join(f"{{Q{number}x{i}}}" for i in range(15_000))
        documents = [marked(text), *(marked("{ERK1/2} and {p53} in mice") for _ in range(300))]
        linker.annotate(documents)
        return {tuple(mention.symbol for mention in document.mentions) for document in documents[1:]}

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, range(8))) == [{("Mapk3,Mapk1", "Trp53")}] * 8


@pytest.mark.parametrize(
    ("array", "value"),
    [
        ("keys/directory", 1 << 30),
        ("sizes", 200),
        ("species", 999),
        ("organisms/topic_rows", 65_000),
        ("weights/member", np.nan),
    ],
)
def test_an_index_with_a_bad_array_is_refused(tmp_path, array, value):
    index = shipped_index("gene")
    arrays = {**index.arrays, array: index.arrays[array].copy()}
    arrays[array].flat[5] = value
    write_model(tmp_path / "bad", KIND, index.settings, {}, arrays)
    with pytest.raises(ModelError, match="damaged"):
        Linker(tmp_path / "bad")


@pytest.mark.parametrize(("kind", "layout", "cause"), [(KIND, 99, "layout 99"), ("tagger", 1, "a tagger model")])
def test_a_newer_index_or_another_model_is_refused(tmp_path, kind, layout, cause):
    write_model(tmp_path / "other", kind, {"layout": layout}, {}, {})
    with pytest.raises(ModelError, match=cause):
        Linker(tmp_path / "other")


def test_the_filter():
    record = json.dumps({"id": "1", "text": "p53 in patients", "mentions": [{"start": 0, "end": 3, "text": "p53"}]})
    for arguments, id in (([], "NCBIGene:7157"), (["--species", "mouse"], "NCBIGene:22059")):
        linked = json.loads(output("link", "--from", "jsonl", "--to", "jsonl", *arguments, stdin=record))
        assert linked["mentions"][0]["ids"] == [id]
    assert "no such index" in failure("link", "--index", "missing")


def test_accuracy_on_development_abstracts(shared):
    documents = [own for own in formats.read(shared / "corpora/entities/biored.pubtator.xz") if own.id.endswith("0")]
    Tagger(types="all").annotate(documents)
    pairs = score_documents(documents).pairs
    for kind, least in {"gene": 85, "chemical": 79, "disease": 83, "species": 93, "cell_line": 85}.items():
        assert score_links(pairs, kind).by_document.f1 > least, kind
