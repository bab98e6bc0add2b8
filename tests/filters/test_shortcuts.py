"""Work that is spared or spread gives the same bytes."""

import gzip
import os

import pytest
from support import failure, output

from genepipe.core.batching import BATCH_CHARS
from genepipe.filters import streaming
from genepipe.filters.cli import main
from genepipe.pipeline.components import Tag

TEXT = "Tumour necrosis factor (TNF) binds p53 in breast cancer.\n\nAspirin lowers IL-2 in mice.\n"


@pytest.fixture(scope="module", params=["conll", "msgpack"])
def featurized(request):
    return output("featurize", stdin=output("tokenize", "--from=lines", "--to", request.param, stdin=TEXT))


def as_conll(stream):
    return output("convert", "--to=conll", stdin=stream)


def test_a_network_is_run_once_for_both_directions(featurized, tmp_path, monkeypatch):
    (tmp_path / "in").write_bytes(forward := output("tag-fwd", stdin=featurized))
    monkeypatch.delattr(Tag, "annotate")
    assert main(["tag-bwd", str(tmp_path / "in"), "--to=conll", "-o", str(tmp_path / "out")]) == 0
    again = as_conll(output("tag-bwd", stdin=forward.replace(b"maker", b"other")))
    assert (tmp_path / "out").read_bytes().split(b'"bwd"')[1].split(b"\n")[0] == again.split(b'"bwd"')[1].split(b"\n")[
        0
    ]


def test_other_options_make_a_layer_of_their_own(featurized):
    both = output("tag-bwd", "--types=chemical", "--to=tsv", stdin=output("tag-fwd", stdin=featurized))
    assert b"Aspirin" in both and b"p53" not in both


def test_an_edited_layer_is_not_copied():
    forward = output("tag-fwd", stdin=output("featurize", stdin=output("tokenize", stdin=TEXT)))
    assert b"p53" in output("tag-bwd", "--to=tsv", stdin=forward.replace(b"B-gene", b"O"))


def test_a_rule_checks_the_types_as_a_model_does(featurized):
    tagged = output("tag-fwd", "--types=all", stdin=featurized)
    assert "no type 'gnee'" in failure("merge", "--union", "--types=gnee", stdin=tagged, status=2)
    assert output("merge", "--union", "--types=Chemical", "--to=tsv", stdin=tagged).count(b"\n") == 2


@pytest.mark.parametrize("format", ["tsv", "bioc-json", "html"])
def test_only_a_large_input_starts_workers(format, tmp_path, monkeypatch):
    forks, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    monkeypatch.setattr("genepipe.filters.streaming.cores", lambda: 3)
    for size, may_fork in ((BATCH_CHARS // 2, False), (3 * BATCH_CHARS, True)):
        (tmp_path / "in").write_text((line := TEXT.replace("\n", " ") * 9 + "\n") * (size // len(line)))
        command = ["tag", "--from=lines", "--to", format, str(tmp_path / "in")]
        assert main([*command, "-o", str(tmp_path / "out")]) == 0
        assert bool(forks) == may_fork
    assert (tmp_path / "out").read_bytes() == output(*command, "--jobs=1")


@pytest.mark.parametrize(
    "oddity", ["", "<!-- </PubmedArticle><PubmedArticle> -->", "<PubmedArticle><a></b></PubmedArticle>", "cut"]
)
def test_workers_read_parts_of_one_pubmed_file_as_one_process_reads_it(oddity, tmp_path, monkeypatch, capfd):
    record = (
        "<PubmedArticle><MedlineCitation><PMID>{0}</PMID>\n<Article><ArticleTitle>p53 and <m:mi>&alpha;</m:mi>{0}"
        "</ArticleTitle></Article></MedlineCitation></PubmedArticle>\n"
    )
    records = [*map(record.format, range(3000))]
    records[1000] += "<DeleteCitation><PMID>1</PMID></DeleteCitation>"
    records[2500] += oddity
    xml = (
        f'<!DOCTYPE PubmedArticleSet SYSTEM "a">\n<PubmedArticleSet xmlns:m="b">\n{"".join(records)}</PubmedArticleSet>'
    )
    (tmp_path / "a.xml.gz").write_bytes(gzip.compress(xml.encode())[: -999 if oddity == "cut" else None])
    parts, defer, outcomes = [], streaming._Work.defer, []
    monkeypatch.setattr(streaming._Work, "defer", lambda work, part: parts.append(part) or defer(work, part))
    monkeypatch.setattr("genepipe.formats.fields._DEFERRED_BYTES", 100_000)
    for jobs in ("1", "2"):
        outcomes.append((main(["tag", "-j", jobs, str(tmp_path / "a.xml.gz")]), *capfd.readouterr()))
    (status, rows, message), (own_status, own_rows, own_message) = outcomes
    assert len(parts) > 1 and (own_status, own_message) == (status, message)
    assert own_rows == rows or (status and rows.split("\n")[:2000] == own_rows.split("\n")[:2000])


def test_the_list_of_models_keeps_its_columns_apart(capsys):
    assert main(["models"]) == 0
    kinds = dict(line.split()[:2] for line in capsys.readouterr().out.splitlines())
    assert (kinds["gene"], kinds["cell-line-ids"]) == ("tagger", "index")
