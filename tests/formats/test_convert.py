"""Formats at the command line."""

import gzip

import pytest
from support import failure, output, run

PUBTATOR = b"7|t|On p53.\n7|a|It binds.\n7\t3\t6\tp53\tGene\t7157\n\n"
CITATION = (
    "<PubmedArticle><MedlineCitation><PMID>7</PMID><Article><ArticleTitle>On p53</ArticleTitle></Article>"
    "</MedlineCitation></PubmedArticle>\n"
)


def test_names_select_formats_and_a_brat_folder_is_never_overwritten(tmp_path):
    (tmp_path / "a.pubtator").write_bytes(PUBTATOR)
    output("convert", "a.pubtator", "-o", "b.bioc.xml.gz", cwd=tmp_path)
    output("convert", "b.bioc.xml.gz", "--to", "brat", "-o", "c", cwd=tmp_path)
    assert output("convert", "c", "--to", "pubtator", cwd=tmp_path) == PUBTATOR
    assert "in the way" in failure("convert", "a.pubtator", "--to", "brat", "-o", "c", cwd=tmp_path, status=2)
    assert "--to" in failure("convert", "a.pubtator", "-o", "d.json", cwd=tmp_path, status=2)


@pytest.mark.parametrize("target", ["out.pubtator", "out.brat"])
def test_cut_xml_leaves_no_output(tmp_path, target):
    (tmp_path / "cut.xml.gz").write_bytes(gzip.compress(f"<PubmedArticleSet>\n{CITATION * 3}"[:-30].encode()))
    assert "cut.xml.gz, line 4" in failure("convert", "cut.xml.gz", "-o", target, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["cut.xml.gz"]


@pytest.mark.parametrize("format", ["pubtator", "jsonl", "bioc-json"])
def test_a_failure_upstream_is_a_failure_downstream(format):
    done = run("convert", "--from", "pubmed", "--to", format, stdin=f"<PubmedArticleSet>\n{CITATION * 3}")
    assert done.returncode == 1 and done.stdout.count(b"On p53") == 3
    assert "stdin, line" in failure("convert", "--from", format, stdin=done.stdout)


def test_markup_on_standard_input_is_not_text():
    assert "--from pubmed" in failure("convert", stdin=f"<PubmedArticleSet>{CITATION}</PubmedArticleSet>")
