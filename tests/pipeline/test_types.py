"""The six types of the default model, through each interface, and a seventh."""

import json

import pytest
import toy_corpus

from genepipe import GenepipeError, Tagger, formats
from genepipe.scoring import score_documents

TEXT = "In THP-1 cells from patients with melanoma, vemurafenib inhibits BRAFV600E and siSTAT3 lowers pSmad2."
FOUND = [
    ("THP-1", "cell_line"),
    ("patients", "species"),
    ("melanoma", "disease"),
    ("vemurafenib", "chemical"),
    ("BRAF", "gene"),
    ("V600E", "variant"),
    ("STAT3", "gene"),
    ("Smad2", "gene"),
]
GENES = [pair for pair in FOUND if pair[1] == "gene"]


@pytest.fixture(scope="module")
def tagger():
    return Tagger(types="all")


@pytest.fixture
def paper(folder):
    (folder / "paper.txt").write_text(TEXT)


def pairs(mentions):
    return [(mention.text, mention.type) for mention in mentions]


def rows(tsv):
    return [tuple(line.split("\t")[3:5]) for line in tsv.splitlines() if not line.startswith(("#", "id\t"))]


def test_asking_for_fewer_types_only_leaves_mentions_out(tagger):
    everything = tagger.tag(TEXT)
    assert pairs(everything) == FOUND and all(mention.symbol for mention in everything)
    assert Tagger().tag(TEXT) == [mention for mention in everything if mention.type == "gene"]
    assert Tagger(tagger.pipeline, types=["CellLine", "disease"]).tag(TEXT) == [everything[0], everything[2]]


@pytest.mark.parametrize("types", ["genes", "", "gene,", []])
def test_an_unknown_type_is_refused(tagger, types):
    with pytest.raises(GenepipeError, match="choose all, or from: cell_line, chemical"):
        Tagger(tagger.pipeline, types=types)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We crossed PtenloxP/loxP mice with KrasG12D mice.", "Pten mice Kras G12D mice"),
        ("Human TMEM16A is a substrate of calci-\nneurin.", "Human TMEM16A calci-\nneurin"),
        ("The patient has c.1799T>A, rs1800872 and a 22-bp deletion.", "patient c.1799T>A rs1800872 22-bp deletion"),
        ("Sample Rep1_ZT0 (Fig. 2A) was analysed in Fiji, with thanks to Dr Max Jun.", ""),
    ],
)
def test_full_text(tagger, text, expected):
    assert " ".join(mention.text for mention in tagger.tag(text)) == expected


@pytest.mark.parametrize(
    ("tagging", "merging", "expected"),
    [
        ([], [], GENES),
        ([], ["--average"], GENES),
        (["--threshold", "0.2"], ["--union"], GENES),  # the network alone is less sure than the reranker
        (["--types", "all"], [], FOUND),
        ([], ["--types", "all"], FOUND),
    ],
)
def test_the_pipe_gives_the_types_that_a_stage_asks_for(genepipe, paper, tagging, merging, expected):
    stages = [["tokenize"], ["featurize"], ["tag-fwd", *tagging], ["tag-bwd", *tagging], ["merge", *merging]]
    for number, stage in enumerate(stages):
        genepipe(*stage, f"{number}.conll" if number else "paper.txt", "-o", f"{number + 1}.conll")
    printed = genepipe("fix-parens", "5.conll", "--to", "tsv")
    assert rows(printed) == expected
    if not {"--average", "--union"} & set(merging):
        assert printed == genepipe("tag", "paper.txt", *tagging, *merging)


@pytest.mark.parametrize("name", ["out.pubtator", "out.bioc.xml", "out.jsonl", "out.conll"])
def test_a_format_keeps_the_types_and_is_scored_on_those_of_the_gold(genepipe, folder, name):
    gold = (
        f"1|t|{TEXT}\n1\t3\t8\tTHP-1\tCellLine\t-\n1\t34\t42\tmelanoma\tSpecificDisease\t-\n1\t0\t2\tIn\tModifier\t-\n"
    )
    (folder / "gold.pubtator").write_text(gold)
    genepipe("tag", "--types", "all", "--drop-annotations", "gold.pubtator", "-o", name)
    assert [mention.text for mention in next(iter(formats.read(name))).mentions] == [text for text, _ in FOUND]
    assert ("CellLine" in (folder / name).read_text()) == name.endswith(("pubtator", "xml"))
    score = json.loads(genepipe("evaluate", "--gold", "gold.pubtator", name, "--json"))
    assert (score["tp"], score["fp"], score["fn"]) == (2, 0, 1)


def test_only_genes_are_scored_on_their_ids(genepipe, folder):
    (folder / "gold.pubtator").write_text(
        "1|t|Human BRAF in melanoma\n1\t6\t10\tBRAF\tGene\t673\n1\t14\t22\tmelanoma\tDisease\tD008545\n"
    )
    genepipe("tag", "--types", "all", "gold.pubtator", "-o", "out.jsonl")
    assert "100.00% right (1 of 1 " in genepipe("evaluate", "out.jsonl")


def test_a_page_has_a_table_for_each_type(genepipe, paper):
    page = genepipe("tag", "--types", "gene,species,cell_line", "paper.txt", "--to", "html")
    assert all(f"<h2>{name}</h2>" in page for name in ("Genes", "Species", "Cell lines"))
    assert "chemical" not in page


def test_batch_makes_its_outputs_again_for_other_types(genepipe, paper, folder):
    for options, expected in (([], GENES), (["--types", "all"], FOUND)):
        genepipe("batch", "paper.txt", "--out-dir", "out", "--to", "tsv", "--jobs", 1, *options)
        (output,) = (folder / "out").glob("paper*.tsv")
        assert rows(output.read_text()) == expected


def test_a_seventh_type_is_added_and_the_six_stay(genepipe, folder):
    (folder / "own.conll").write_text(toy_corpus.conll(60).replace("-disease", "-ailment"))
    genepipe("train", "--start-from", "gene", "--type", "ailment", "own.conll", "-o", "own.model")
    documents = toy_corpus.documents(30, seed=1)
    Tagger("own.model").annotate(documents)
    assert {mention.type for document in documents for mention in document.found} <= {"ailment", "gene"}
    assert score_documents(documents, types={"ailment": "a", "disease": "a"}).f1 > 90
    kept = Tagger("own.model", types="all").tag(TEXT)
    assert [pair for pair in FOUND if pair not in pairs(kept)] in ([], [("melanoma", "disease")])  # an ailment too
    assert any(mention.ids for mention in kept)
    assert "not one network" in genepipe("train", "--start-from", "bc2gm", "own.conll", "-o", "other.model", status=2)
