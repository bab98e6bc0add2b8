import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import failure, output

from genepipe import Linker, formats
from genepipe.core import FOUND, Layer
from genepipe.core.model_file import write_model
from genepipe.entities.gene import bare_ids
from genepipe.entities.gene.composites import split_composite
from genepipe.errors import ModelError, UsageError
from genepipe.linking.index import KIND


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
        ("{wingless}, {dpp} and {Notch} interact.", ["wg", "dpp", "N"]),
        ("the {constitutive androstane receptor} ({CAR}) in patients. {CAR}", ["NR1I3"] * 3),
        ("the coxsackievirus and adenovirus receptor ({CAR}) in patients", ["CXADR"]),
        ("{ERK1/2} and {MMP-2 and -9} in patients", ["MAPK3,MAPK1", "MMP2,MMP9"]),
        ("{insulin-like growth factor II} in patients", ["IGF2"]),
        ("the {IL-7 receptor} in mice", ["Il7r"]),
    ],
)
def test_context(symbols, text, expected):
    assert symbols(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "{BDNF} rose in the rat hippocampus. Wistar rats were used.",
        "In budding yeast, {Rad51} and {Cdc48} meet.",
        "{mig-10} and {unc-57}",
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


@pytest.mark.parametrize(("species", "cause"), [("unicorn", "unknown species"), ("rat", "no genes of the species rat")])
def test_bad_species(species, cause):
    with pytest.raises(UsageError, match=cause):
        Linker(species=species)


def test_only_genes_are_linked_and_given_ids_stay(linker, marked):
    document = marked("{TNF} {TNF} {TNF} {TNF} {TNF gene} in patients")
    disease, own, agreed, protein, dna = document.mentions
    disease.type, own.ids, agreed.ids, protein.type, dna.type = "Disease", ("HGNC:1",), ("7124",), "protein", "DNA"
    linker.annotate([document])
    linked = (("NCBIGene:7124",), "TNF")
    expected = [((), None), (("HGNC:1",), None), (("7124",), "TNF"), linked, linked]
    assert [(mention.ids, mention.symbol) for mention in document.mentions] == expected


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Smad1/5/8", "Smad1 Smad5 Smad8"),
        ("S100A8/A9", "S100A8 S100A9"),
        ("IKKα/β", "IKKalpha IKKbeta"),
        ("MMP-2, -9 and -13", "MMP-2 MMP-9 MMP-13"),
        ("CDKN2A/B", "CDKN2A CDKN2B"),
        ("PI3K/Akt", "PI3K/Akt"),
        ("Na/K", "Na/K"),
    ],
)
def test_composites(name, parts):
    assert split_composite(name) == tuple(parts.split())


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
    alone = [symbols(text, Linker(linker.index)) for text in texts]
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
    [("buckets", 1 << 30), ("members", 1 << 30), ("species", 9), ("label_ends", 1 << 30), ("weights", np.nan)],
)
def test_an_index_with_a_bad_array_is_refused(linker, tmp_path, array, value):
    arrays = {**linker.index.arrays, array: linker.index.arrays[array].copy()}
    arrays[array].flat[5] = value
    write_model(tmp_path / "bad", KIND, linker.index.settings, {}, arrays)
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


@pytest.mark.parametrize("corpus", ["nlm-gene", "biored"])
def test_accuracy_on_development_abstracts(linker, shared, corpus):
    known = {linker.index.label(gene)[0] for gene in range(len(linker.index))}
    right = []
    for document in formats.read(shared / f"corpora/abstracts/{corpus}.pubtator"):
        if document.id.endswith("0"):
            gold = [mention for mention in document.given if mention.type == "Gene"]
            document.set_layer(FOUND, Layer([document.mention(mention.start, mention.end) for mention in gold]))
            linker.annotate([document])
            pairs = zip(gold, document.mentions, strict=True)
            right += [set() < bare_ids(ours) <= bare_ids(theirs) for theirs, ours in pairs if known & set(theirs.ids)]
    assert np.mean(right) >= 0.75
