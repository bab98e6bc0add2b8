"""Tables with a row for each mention."""

import csv
import io
import sys
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from support import failure, output

from genepipe import formats
from genepipe.core import FOUND, Document, Layer, Mention
from genepipe.errors import UsageError
from genepipe.formats import rows, tsv
from genepipe.formats.sections import assemble

SENTENCE = 'The "p53, too" binds MDM2.'


def papers():
    parts = [("title", "On TNF-α.", {}), ("abstract", f"Nothing. {SENTENCE}", {"label": "AIM"})]
    meta = {"year": 1998, "journal": "Genes", "mesh": ["Genes, p53", "Mice"], "retracted": True, "own": 5}
    paper, other = assemble("PMC7", parts, meta), Document("b", "=Myc")
    tnf = Mention(3, 8, "TNF-α", "gene", 0.75, ("NCBIGene:7124",), "TNF", id_score=0.5, taxon=9606, family=True)
    paper.layers[FOUND] = Layer([tnf, Mention(24, 27, "p53", "gene", 1.0, ("a", "b"), "A,B", gene="NCBIGene:1")])
    other.layers[FOUND] = Layer([other.mention(0, 4)])
    return [Document("gone", "", meta={"deleted": True}), paper, Document("empty", "No name."), other]


def table(format, names, documents=None):
    return formats.writer(format, rows.kinds_of(names.split())).dumps(documents or papers())


def test_the_usual_eight_columns(dump):
    assert dump(papers(), "tsv").decode().splitlines() == [
        "id\tstart\tend\ttext\ttype\tscore\tids\tsymbol",
        "gone\t\t\t\tdeleted\t\t\t",
        "PMC7\t3\t8\tTNF-α\tgene\t0.7500\tNCBIGene:7124\tTNF",
        "PMC7\t24\t27\tp53\tgene\t1.0000\ta,b\tA,B",
        "b\t0\t4\t'=Myc\tgene\t\t\t",
    ]


def test_chosen_columns():
    names = "sentence section heading title year mesh retracted meta.own id_score taxon family gene"
    paper = "On TNF-α.|1998|Genes, p53; Mice|true|5"
    assert table("tsv", names).decode().replace("\t", "|").splitlines() == [
        names.replace(" ", "|"),
        f"On TNF-α.|title||{paper}|0.5000|9606|true|",
        f"{SENTENCE}|abstract|AIM|{paper}|||false|NCBIGene:1",
        "'=Myc||||||false||||false|",
    ]


@pytest.mark.parametrize("format", formats.TABLES)
@pytest.mark.parametrize("library", ["pandas", "polars", "duckdb"])
def test_the_libraries_load_them_with_the_right_types(tmp_path, format, library):
    path = tmp_path / f"mentions.{format}"
    path.write_bytes(table(format, "id start score sentence year retracted", papers()[:2]))
    separator = "\t" if format == "tsv" else ","
    if library == "duckdb":
        last = duckdb.execute(f"FROM '{path}'").fetchall()[-1]
    elif library == "polars":
        last = (pl.read_parquet(path) if format == "parquet" else pl.read_csv(path, separator=separator)).row(-1)
    else:
        *_, last = (pd.read_parquet(path) if format == "parquet" else pd.read_csv(path, sep=separator)).itertuples(
            False
        )
    expected = ["PMC7", 24, 1.0, SENTENCE, 1998, True]
    assert [(value, type(value)) for value in last] == [(value, type(value)) for value in expected]


def test_parquet_has_lists_nulls_and_the_untouched_text(monkeypatch):
    monkeypatch.setattr("genepipe.formats.parquet.GROUP_ROWS", 3)
    file = parquet.ParquetFile(io.BytesIO(table("parquet", "text type score ids mesh")))
    assert file.num_row_groups == 2
    assert [[*row.values()] for row in file.read().to_pylist()] == [
        [None, "deleted", None, None, []],
        ["TNF-α", "gene", 0.75, ["NCBIGene:7124"], ["Genes, p53", "Mice"]],
        ["p53", "gene", 1.0, ["a", "b"], ["Genes, p53", "Mice"]],
        ["=Myc", "gene", None, [], []],
    ]


@given(st.lists(st.text("a=+-@ ,;\"'\t\r\nα\x1b", max_size=6) | st.integers() | st.floats(-2, 2), min_size=1))
def test_any_value_stays_one_harmless_cell(values):
    expected = [[f"{v:.4f}" if isinstance(v, float) else str(v) if isinstance(v, int) else tsv.cell(v)] for v in values]
    for format, separator in (("csv", ","), ("tsv", "\t")):
        written = formats.writer(format).rows({"a": values, "b": values}).decode()
        assert list(csv.reader(io.StringIO(written), delimiter=separator, strict=True)) == [2 * e for e in expected]


def test_an_endless_sentence_is_quoted_in_pieces():
    document = Document("1", "p53 and " * 1000)
    document.layers[FOUND] = Layer([document.mention(n, n + 3) for n in (0, 1999, 4000)])
    assert rows.Rows([document]).column("sentence") == [document.text[:n] for n in (2000, 2002, 2000)]


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "genepipe.formats.parquet", raising=False)
    with pytest.raises(UsageError, match="pip install pyarrow"):
        formats.writer("parquet")


@pytest.mark.parametrize(
    ("options", "message"),
    [("--columns=id,yaer", "no column 'yaer'"), ("--columns=id,id", "twice"), ("--columns=id --to=html", "tsv, csv")],
)
def test_wrong_columns_are_refused(options, message):
    assert message in failure("convert", *options.split(), status=2)


def test_tag_and_batch_write_the_same_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("Nothing is here. The BRCA1 gene is.")
    output("tag", "a.txt", "--columns=sentence,text", "-o", "a.parquet", "--jobs=2")
    assert parquet.read_table("a.parquet").to_pylist() == [{"sentence": "The BRCA1 gene is.", "text": "BRCA1"}]
    for columns in ("id", "sentence,text"):  # other columns make an output stale
        output("batch", "a.txt", "--columns", columns, "--to=parquet", "--out-dir=out")
    assert Path("out/a.parquet").read_bytes() == Path("a.parquet").read_bytes()
    assert "Parquet file" in failure("tag", "a.parquet")
