"""`genepipe reproduce`, on made-up corpora in the real ones' layout."""

import pytest
import toy_corpus

from genepipe.filters.cli import main
from genepipe.formats import bc2gm
from genepipe.papers import EXPERIMENTS, chang, convergence, workspace
from genepipe.papers.bench import bc2gm_bench
from genepipe.tagging.features.feature_set import FeatureSet

TAGGING = [name for name, (module, _) in EXPERIMENTS.items() if module != "parsing"]


@pytest.fixture
def reproduce(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(convergence, "PASSES", 30)
    for seed, part in enumerate(["train", "test"]):
        folder, documents = tmp_path / "bc2gm" / part, toy_corpus.documents(40, seed, noise=0.1)
        folder.mkdir(parents=True)
        (folder / f"{part}.in").write_text("".join(f"{d.id} {d.text}\n" for d in documents))
        (folder / "GENE.eval").write_bytes(bc2gm.Writer().render(documents))
        (folder / "ALTGENE.eval").write_text("")
        (tmp_path / "jnlpba").mkdir(exist_ok=True)
        labels = toy_corpus.conll(40, seed).replace("drug", "protein").replace("disease", "DNA")
        (tmp_path / "jnlpba" / f"{part}.iob2").write_text(labels)
    (tmp_path / "bc2gm/devel.ids").write_text("1\n2\n3\n4\n")

    def run(*arguments, status=0):
        places = ["--corpora", str(tmp_path), "--out-dir", str(tmp_path / "out"), "--jobs", "1"]
        assert main(["reproduce", *places, *arguments]) == status
        return capsys.readouterr()[bool(status)]

    return run


def test_every_table_is_made(reproduce, tmp_path):
    text = reproduce(*TAGGING)
    assert "".join((tmp_path / "out" / f"{name}.md").read_text() for name in TAGGING) == text
    scores = [line.split("|") for line in text.splitlines() if line.startswith(("| CRF++, F2", "| Overall"))]
    assert len(scores) == 5 and all(float(row[4]) > 70 for row in scores[:4])


def test_a_second_run_trains_only_what_is_missing_or_stale(reproduce, tmp_path):
    def models():
        return {path.name: path.stat().st_ino for path in (tmp_path / "out/work").iterdir()}

    text, before = reproduce("chang-5"), models()
    assert len(before) == 4
    (tmp_path / "out/work" / min(before)).unlink()
    assert reproduce("chang-5") == text
    assert models().keys() == before.keys() and all(models()[name] == before[name] for name in sorted(before)[1:])
    gold = tmp_path / "bc2gm/train/GENE.eval"
    gold.write_text(gold.read_text().partition("\n")[2])
    reproduce("chang-5")
    assert len(models()) == 8


def test_a_model_of_other_code_is_not_reused(reproduce, tmp_path, monkeypatch):
    (kernel := tmp_path / "package/tagging/_scores.so").parent.mkdir(parents=True)
    monkeypatch.setattr(workspace, "_PACKAGE", tmp_path / "package")
    monkeypatch.setattr(workspace, "code_checksum", workspace.code_checksum.__wrapped__)
    for content, models in (("old", 1), ("old", 1), ("new", 2)):
        kernel.write_text(content)
        reproduce("sullivan-2.3.1b")
        assert len(list((tmp_path / "out/work").iterdir())) == models


def test_a_run_on_less_data_says_so_and_reads_no_test_part(reproduce, tmp_path):
    (tmp_path / "bc2gm/test/test.in").unlink()
    assert "(development part) (at most 20 documents)" in reproduce("chang-8", "--dev", "--limit", "20")
    assert "genepipe corpus fetch bc2gm" in reproduce("chang-8", status=1)
    assert "no table 'chang-3'" in reproduce("chang-3", status=2)


@pytest.mark.parametrize(("own", "theirs"), [("F1-mallet", "F1"), ("F2-crfpp", "F2-O"), ("F2-yamcha", "F2-O")])
def test_an_imitation_reads_the_papers_columns_and_no_others(own, theirs):
    def columns(name):
        return {column for template in FeatureSet.load(name).templates for column in template.columns}

    assert columns(own) == columns(theirs)


def test_the_imitation_of_mallet_on_the_development_sentences(shared, tmp_path):
    bench = bc2gm_bench(workspace.Workspace(shared / "corpora", tmp_path, development=True))
    assert bench.score(bench.output(chang.MALLET)).f1 > 85.4
