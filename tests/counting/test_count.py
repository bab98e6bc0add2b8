"""What `count` answers, against counts made the obvious way."""

import csv
import io
import math
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import html
from pyarrow import parquet
from scipy.stats import chi2_contingency
from support import failure, output

from genepipe import formats
from genepipe.core import FOUND, Document, Layer, Mention
from genepipe.filters.cli import main
from genepipe.formats.rows import KINDS

NAMES = {
    "p53": ("gene", ("NCBIGene:7157",), "TP53"),
    "TP53": ("gene", ("NCBIGene:7157",), "TP53"),
    "Trp53": ("gene", ("NCBIGene:22059",), "Trp53"),
    "MDM2": ("gene", ("NCBIGene:4193",), "MDM2"),
    "BRCA1/2": ("gene", ("NCBIGene:672", "NCBIGene:675"), "BRCA1,BRCA2"),
    "diabetes": ("disease", ("MESH:D003924",), "Diabetes Mellitus, Type 2"),
    "=<b>": ("chemical", (), None),
    "Kinase": ("gene", (), None),
    "kinase": ("gene", (), None),
}


def paper(id, *sentences, **meta):
    """Each of NAMES in the sentences is a mention."""
    document = Document(id, "\n\n".join(f"See {words} ." for words in sentences), meta=meta)
    mentions, start = [], 0
    for word in document.text.split():
        start = document.text.index(word, start)
        if word in NAMES:
            kind, ids, symbol = NAMES[word]
            mentions.append(Mention(start, start + len(word), word, kind, 0.9, ids, symbol))
        start += len(word)
    document.layers[FOUND] = Layer(mentions)
    return document


def deletion(id):
    return Document(id, "", meta={"deleted": True})


PAPERS = [
    paper("1", "p53 binds MDM2", "TP53 and BRCA1/2 in diabetes", pmid="1", year=1999),
    paper("2", "nothing"),
    paper("3", "Trp53 kinase", "MDM2 Kinase kinase =<b>", "MDM2 and p53", pmid="3", year=2001, retracted=True),
]


def save(name, documents):
    format = formats.format_of_name(name)
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(formats.writer(format, KINDS if format in formats.TABLES else None).dumps(documents))
    return name


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gc.set_threshold", lambda threshold: None)


def count(*arguments):
    assert main(["count", "--jobs=1", *arguments, "-o", "answer.csv"]) == 0
    return list(csv.DictReader(io.StringIO(Path("answer.csv").read_text())))


def documents_of(*arguments):
    return {row["name"]: int(row["documents"]) for row in count(*arguments)}


@pytest.mark.parametrize("suffix", ["jsonl", "msgpack", "conll", "bioc.xml", "tsv", "csv", "parquet"])
def test_every_format_gives_the_same_ranking(suffix, monkeypatch):
    monkeypatch.setattr("genepipe.counting.inputs._CHUNK_ROWS", 3)
    assert ["|".join(row.values()) for row in count(save(f"a.{suffix}", PAPERS))] == [
        "gene|NCBIGene:4193|MDM2|2|3",
        "gene|NCBIGene:7157|TP53|2|3",
        "gene||kinase|1|3",
        "chemical||'=<b>|1|1",
        "disease|MESH:D003924|Diabetes Mellitus, Type 2|1|1",
        "gene|NCBIGene:672|BRCA1|1|1",
        "gene|NCBIGene:675|BRCA2|1|1",
        "gene|NCBIGene:22059|Trp53|1|1",
    ]


def test_rows_can_be_chosen_and_pubtator_has_only_spellings():
    assert documents_of(save("a.jsonl", PAPERS), "--min-documents=2") == {"MDM2": 2, "TP53": 2}
    assert [*documents_of(save("a.pubtator", PAPERS), "--types=Disease,drug")] == ["diabetes"]


@pytest.mark.parametrize("suffix", ["jsonl", "pubtator", "tsv", "parquet"])
@pytest.mark.parametrize("files", [1, 2])
def test_a_revision_counts_once_and_a_deletion_not_at_all(suffix, files, capfd):
    baseline = [paper("5.2", "Kinase"), paper("4", "Trp53"), paper("2", "diabetes"), paper("1", "TP53")]
    update = [paper("1", "MDM2"), deletion("2"), deletion("4"), paper("4", "Trp53"), paper("5", "TP53"), deletion("9")]
    for name, documents in (
        {"in/n9": baseline, "in/n10": update}.items() if files == 2 else [("in/n", baseline + update)]
    ):
        save(f"{name}.{suffix}", documents)
    assert documents_of("in") == {"MDM2": 1, "Trp53": 1, "Kinase": 1}
    assert "left out 4 records" in capfd.readouterr().err
    assert documents_of("in", "--keep-repeats")["Trp53"] == 2


def test_a_revision_without_mentions_replaces_one_with():
    assert count(save("a.jsonl", [paper("1", "p53")]), save("b.jsonl", [paper("1", "nothing")])) == []


def test_a_batch_of_lines_repeats_ids_but_no_documents():
    for name in "abc":
        Path(f"{name}.txt").write_text("The BRCA1 gene.\nThe BRCA1 protein binds p53.\n")
    output("batch", "a.txt", "b.txt", "c.txt", "--from=lines", "--out-dir=out")
    assert output("count", "out", "--jobs=2").decode().splitlines()[1] == "gene\tNCBIGene:672\tBRCA1\t6\t6"


@pytest.mark.parametrize(("within", "suffix"), [("sentence", "jsonl"), ("sentence", "csv"), ("document", "jsonl")])
@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.lists(st.sampled_from(["TP53", "MDM2", "Trp53", "kinase"]), max_size=3), max_size=4)))
def test_pairs(monkeypatch, within, suffix, texts):
    monkeypatch.setattr("genepipe.counting.counts._SLICE_ROWS", 4)
    texts = [[["TP53", "MDM2"], ["kinase"]], [["Trp53"]], *texts]
    papers = [
        paper(str(n), *(" ".join([*own, str(at)]) for at, own in enumerate(text))) for n, text in enumerate(texts)
    ]
    groups = texts if within == "sentence" else [[[word for own in text for word in own]] for text in texts]
    units = [(number, {*own}) for number, group in enumerate(groups) for own in group if own]
    alone = Counter(name for _, own in units for name in own)
    together = Counter(pair for _, own in units for pair in combinations(sorted(own), 2))
    rows = count(save(f"a.{suffix}", papers), "--pairs", "--within", within)
    assert {(row["name_a"], row["name_b"]): int(row[f"{within}s"]) for row in rows} == together
    assert [float(row["llr"]) for row in rows] == sorted((float(row["llr"]) for row in rows), reverse=True)
    for row in rows:
        pair, n = (row["name_a"], row["name_b"]), len(units)
        k, a, b = together[pair], *map(alone.get, pair)
        assert int(row["documents"]) == len({number for number, own in units if own >= {*pair}})
        assert float(row["npmi"]) == pytest.approx(math.log(k * n / a / b) / -math.log(k / n), abs=1e-4)
        g = chi2_contingency([[k, a - k], [b - k, n - a - b + k]], False, "log-likelihood").statistic
        assert float(row["llr"]) == pytest.approx(math.copysign(g, k * n - a * b), abs=1e-4)


def test_the_usual_table_has_no_sentences(capfd):
    Path("a.tsv").write_bytes(2 * formats.writer("tsv").dumps(PAPERS[:1]))
    assert "sentences" not in count("a.tsv", "--pairs")[0] and "by document" in capfd.readouterr().err
    assert "--to jsonl" in failure("count", "a.tsv", "--sentences=TP53", status=2)


@pytest.mark.parametrize("name", ["tp53", "NCBIGene:7157"])
def test_the_sentences_about_a_gene(name):
    assert ["|".join(row.values()) for row in count(save("a.parquet", PAPERS), "--sentences", name)] == [
        "1|1999|See p53 binds MDM2 .",
        "1|1999|See TP53 and BRCA1/2 in diabetes .",
        "3|2001|See MDM2 and p53 .",
    ]


def test_orthologues_are_folded():
    ranking = count(save("a.jsonl", PAPERS), "--orthologues")
    assert [*ranking[0].values()] == ["gene", "NCBIGene:7157", "TP53", "2", "4"]
    assert "Trp53" not in {row["name"] for row in ranking}


def test_the_report():
    page = html.fromstring(output("count", "--to=html", stdin=formats.writer("jsonl").dumps(PAPERS)))
    assert not page.xpath("//script | //b | //*[@src]")
    assert "14 mentions of 8 names in 3 documents, 1 of them retracted." in page.text_content()
    assert page.xpath("//h2/text()") == ["Documents by year", "Genes", "Chemicals", "Diseases", "Strongest pairs"]
    assert page.xpath("//*[@id='years']//title/text()") == ["1999: 1", "2001: 1"]
    assert page.xpath("//*[@id='gene']//*[@class='bar']/@style")[1:3] == ["width: 100.0%", "width: 50.0%"]
    [pair] = page.xpath("//*[@id='pairs']/details[summary[contains(., 'MDM2') and contains(., 'TP53')]]")
    assert pair.xpath("blockquote/mark/text()") == ["p53", "MDM2", "MDM2", "p53"]
    assert pair.xpath("blockquote//strong/text()") == ["retracted"]
    assert pair.xpath(".//a/@href")[1:3] == [
        "https://www.ncbi.nlm.nih.gov/gene/7157",
        "https://pubmed.ncbi.nlm.nih.gov/1/",
    ]


def test_empty_input_has_empty_answers():
    assert parquet.read_table(io.BytesIO(output("count", "--pairs", "--to=parquet"))).shape == (0, 10)
    assert b"0 mentions" in output("count", "--to=html")


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("a.tsv", lambda data: data + formats.writer("tsv").cut_mark, "failed here"),
        ("a.csv", lambda data: data[:-20], "line 14: the table is cut"),
        ("a.tsv", lambda data: data.replace(b"\tids\t", b"\tother\t"), "no column ids"),
        ("a.parquet", lambda data: data[:-20], "cut, damaged"),
        ("a.jsonl", lambda data: b'{"text": "p53"}', "genepipe tag | genepipe count"),
    ],
)
def test_bad_input_is_refused(name, damage, message, capfd):
    Path(name).write_bytes(damage(Path(save(name, PAPERS)).read_bytes()))
    assert main(["count", name, "-o", "answer.tsv"]) == 1
    assert message in capfd.readouterr().err and not Path("answer.tsv").exists()


def test_a_missing_library_is_named(monkeypatch, capfd):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    monkeypatch.delitem(sys.modules, "genepipe.counting.counts")
    assert main(["count"]) == 2 and "pip install duckdb pyarrow" in capfd.readouterr().err
