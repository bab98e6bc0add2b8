"""What a batch writes, and what it does again."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import failure, output, run

from genepipe import formats
from genepipe.batch import Job, on_processes, open_batch, runners
from genepipe.core.model_file import locate
from genepipe.errors import DataError

TEXT = "The BRCA1 protein binds p53."
JOB = Job({"model": "bc2gm", "link": False})
QUICK = ("--model=bc2gm", "--no-link")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*names, text=TEXT):
    for name in map(Path, names):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.write_text(text)


def batch(*inputs, job=JOB, out="out", jobs=1):
    """The inputs that were worked on, each with its error."""
    with open_batch(job, inputs, out) as opened:
        return {outcome.name: outcome.error for outcome in [*opened.refused, *opened.run(on_processes(jobs))]}


def test_a_batch_gives_what_tag_gives_and_reports_a_bad_file(contents):
    write("in/a.txt", "in/sub/b.txt", "in/.DS_Store", "in/a.txt.md5")
    write("in/cut.xml", text="<PubmedArticleSet>\n<PubmedArticle>")
    assert "in/cut.xml, line 2" in failure("batch", "in", "--out-dir=out", *QUICK)
    written = contents(Path("out"))
    assert sorted(written) == ["a.jsonl", "sub/b.jsonl"]
    assert written["a.jsonl"] == output("tag", "in/a.txt", "--to=jsonl", *QUICK)
    assert json.loads(written["a.jsonl"])["mentions"]


def test_only_what_is_missing_or_stale_is_done_again():
    write(*(f"in/{name}.txt" for name in "abcde"))
    assert len(batch("in")) == 5
    assert batch("in") == {}
    times = Path("in/a.txt").stat()
    write("in/a.txt", text=TEXT.replace("p53", "p63"))
    os.utime("in/a.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    Path("in/b.txt").touch()
    Path("out/c.jsonl").unlink()
    Path("out/d.jsonl").write_text("{")
    assert batch("./in/") == dict.fromkeys(["in/a.txt", "in/c.txt", "in/d.txt"])


def test_a_model_counts_by_its_content_and_settings_count_too():
    write("a.txt")
    batch("a.txt")
    shutil.copy(locate("bc2gm"), "mine.model")
    mine = Job({"model": "mine.model", "link": False})
    assert batch("a.txt", job=mine) == {}
    shutil.copy(locate("gene"), "mine.model")
    assert batch("a.txt", job=mine) == {"a.txt": None}
    assert batch("a.txt", job=Job({**mine.tagger, "threshold": 0.9})) == {"a.txt": None}


def test_equal_names_never_share_an_output(contents):
    names = ["a/x.txt", "b/x.txt", "b/X.text", "b/y.txt", "b/y.csv", "c/a/x.txt", "d/x.txt", "e/x.txt"]
    write(*names)
    write("b/y.csv", text="id,text\nb/y.csv,p53\n")
    for group in (names[:5], names[5:7], names[7:], ["a", "b", "a/x.txt"]):
        assert not any(batch(*group).values())
    written = contents(Path("out"))
    assert sorted(json.loads(record)["id"] for record in written.values()) == sorted(names)
    assert {"a/x.jsonl", "b/x.jsonl", "y.csv.jsonl"} <= set(written)


def test_nobody_elses_file_is_replaced_and_outputs_are_not_inputs(contents):
    write("a.txt", "b.txt")
    write("c.jsonl", text=json.dumps({"text": TEXT}))
    write("b.jsonl", text="mine")
    assert "would replace" in str(batch("b.txt", out=".")["b.txt"])
    assert Path("b.jsonl").read_text() == "mine"
    Path("b.jsonl").unlink()
    assert batch(".", out=".") == dict.fromkeys(["a.txt", "b.txt", "c.jsonl"])
    assert batch(".", out=".") == {}
    assert json.loads(Path("c.jsonl").read_text()) == {"text": TEXT}
    assert len(contents(Path())) == 6


def test_an_input_that_went_bad_leaves_no_output_and_is_tried_again():
    write("a.txt")
    batch("a.txt")
    Path("a.txt").write_bytes(b"\xff")
    for _ in range(2):
        errors = batch("a.txt", "missing.txt")
        assert "--encoding" in str(errors["a.txt"]) and "No such file" in str(errors["missing.txt"])
        assert not Path("out/a.jsonl").exists()


def test_brat_in_and_out():
    write("in/a.txt")
    write("in/a.ann", text="T1\tGene 4 9\tBRCA1\n")
    job = replace(JOB, target_format="brat")
    assert batch("in", job=job) == {"in/a.ann": None}
    assert batch("in", job=job) == {}
    write("in/a.txt", text=f"{TEXT} More.")
    assert batch("in", job=job) == {"in/a.ann": None}
    [document] = formats.read("out/a.brat")
    assert document.text.endswith("More.") and len(document.given) == 1 and document.found


def test_a_cut_manifest_is_mended_and_a_newer_one_refused():
    write("a.txt")
    batch("a.txt")
    manifest = Path("out/.genepipe/manifest")
    whole = manifest.read_text()
    manifest.write_text(whole + '{"output": "b.js')
    assert batch("a.txt") == {} and manifest.read_text() == whole
    for damaged, message in ((whole.replace(": 1}", ": 2}", 1), "newer"), (whole.replace("a.jsonl", "../a"), "line 2")):
        manifest.write_text(damaged)
        with pytest.raises(DataError, match=message):
            batch("a.txt")


def test_it_parses_too():
    write("a.txt")
    output("batch", "a.txt", "--out-dir=out", "--parse", *QUICK)
    record = json.loads(Path("out/a.jsonl").read_text())
    assert record["mentions"] and "binds" in record["trees"][0]["tree"]


@pytest.mark.parametrize("wrong", [["--parse", "--to=pubtator"], ["--no-tag"], ["--jobs=2", "--scheduler=x"], ["-"]])
def test_bad_usage_writes_nothing(wrong):
    assert run("batch", "a.txt", "--out-dir=out", *wrong).returncode == 2
    assert not Path("out").exists()


def test_a_file_that_kills_its_worker_fails_alone(monkeypatch):
    write("a.txt", "fatal.txt", "c.txt")
    process = runners.process

    def fatal(job, task, version):
        return os._exit(1) if task.name == "fatal.txt" else process(job, task, version)

    monkeypatch.setattr(runners, "process", fatal)
    errors = batch(".", jobs=2)
    assert "died" in str(errors.pop("fatal.txt"))
    assert errors == {"a.txt": None, "c.txt": None}
