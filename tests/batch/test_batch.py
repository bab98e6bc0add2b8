"""What a batch writes, and what it does again."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support import failure, output, run

from genepipe import Tagger, formats
from genepipe.batch import Job, on_processes, open_batch, runners
from genepipe.core.model_file import locate
from genepipe.errors import DataError

TEXT = "The BRCA1 protein binds p53."
JOB = Job(Tagger("bc2gm", link=False))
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
    assert batch("./in/") == dict.fromkeys(["in/a.txt", "in/c.txt"])


def test_a_model_counts_by_its_content_and_settings_count_too():
    write("a.txt")
    batch("a.txt")
    shutil.copy(locate("bc2gm"), "mine.model")

    def mine(**options):
        return Job(Tagger("mine.model", link=False, **options), tagging=options)

    assert batch("a.txt", job=mine()) == {}
    shutil.copy(locate("gene"), "mine.model")
    assert batch("a.txt", job=mine()) == {"a.txt": None}
    assert batch("a.txt", job=mine(threshold=0.9)) == {"a.txt": None}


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


def test_an_input_that_went_bad_keeps_its_output_and_is_tried_again():
    write("a.txt")
    batch("a.txt")
    Path("a.txt").write_bytes(b"\xff")
    for _ in range(2):
        errors = batch("a.txt", "missing.txt")
        assert "--encoding" in str(errors["a.txt"]) and "No such file" in str(errors["missing.txt"])
        assert "BRCA1" in Path("out/a.jsonl").read_text()


def test_a_mistyped_option_costs_no_output(contents):
    write("a.csv", text=f"id,text\n1,{TEXT}\n")
    batch("a.csv")
    before = contents(Path("out"))
    assert "earlier output is kept" in failure("batch", "a.csv", "--out-dir=out", "--text-column=txet", *QUICK)
    assert contents(Path("out")) == before and batch("a.csv") == {}


def test_a_file_at_the_name_of_a_failed_input_is_kept():
    write("a.txt", text="%PDF-")
    batch("a.txt")
    write("out/a.jsonl", text="mine")
    assert "PDF" in str(batch("a.txt")["a.txt"])
    write("a.txt")
    assert "no batch wrote" in str(batch("a.txt")["a.txt"])
    assert Path("out/a.jsonl").read_text() == "mine"


@pytest.mark.parametrize(
    ("target", "file", "edit"),
    [
        ("jsonl", "a.jsonl", lambda text: text[:-5]),
        ("jsonl", "a.jsonl", str.swapcase),
        ("brat", "a.brat/a.ann", str.swapcase),
        ("brat", "a.brat/annotation.conf", lambda text: "[entities]"),
        ("brat", "a.brat/.git/HEAD", lambda text: ""),
    ],
)
def test_an_output_that_was_changed_is_kept_until_it_is_moved(contents, target, file, edit):
    job, path = replace(JOB, target_format=target), Path("out", file)
    write("a.txt")
    batch("a.txt", job=job)
    write(path, text=edit(path.read_text() if path.exists() else ""))
    before = contents(Path("out"))
    batch("a.txt", job=job)
    write("a.txt", text="TNF is new.")
    assert "has changed" in str(batch("a.txt", job=job)["a.txt"]) and contents(Path("out")) == before
    Path("out", Path(file).parts[0]).rename("mine")
    assert batch("a.txt", job=job) == {"a.txt": None}


def test_a_kill_just_after_the_rename_leaves_an_output_that_is_known():
    write("a.txt")
    with open_batch(JOB, ["a.txt"], "out") as opened:
        list(opened.run(on_processes(1)))
        journal = Path("out/.genepipe/manifest").read_text().splitlines(keepends=True)
    Path("out/.genepipe/manifest").write_text("".join(journal[:-1]))
    write("a.txt", text="TNF is new.")
    assert batch("a.txt") == {"a.txt": None}


def test_the_outputs_of_another_batch_are_inputs_only_if_they_are_meant():
    write("in/a.txt", "b.txt")
    batch("in", "b.txt", out="in/one", job=replace(JOB, target_format="brat"))
    batch("in", out="in")
    assert batch("in", out="in/two") == {"in/a.txt": None}
    assert [document.id for document in formats.read("in")] == ["in/a.txt"]
    write("in/two/c.txt")
    assert batch("in/two", out="three") == {"in/two/a.jsonl": None, "in/two/c.txt": None}


@pytest.mark.parametrize(("target", "edited"), [("jsonl", "b.jsonl"), ("brat", "b.brat/in_b.ann")])
def test_a_folder_of_version_1_is_taken_up(monkeypatch, target, edited):
    shutil.copytree(Path(__file__).with_name("version1"), ".", dirs_exist_ok=True)
    manifest, job = Path("out/.genepipe/manifest"), replace(JOB, target_format=target)
    entries = map(json.loads, manifest.read_text().splitlines()[1:])
    then = next(entry["settings"] for entry in entries if entry["suffix"] == job.suffix)
    manifest.touch()
    write(f"out/{edited}", text=(mine := Path("out", edited).read_text().swapcase()))
    os.utime(f"out/{edited}", (manifest.stat().st_mtime + 1,) * 2)
    write("in/c.txt")
    with monkeypatch.context() as patch:
        patch.setattr(Job, "settings", lambda job: then)
        assert batch("in", job=job) == {"in/c.txt": None}
    errors = batch("in", job=replace(job, tagger=Tagger("bc2gm", 1, link=False), tagging={"threshold": 1}))
    assert errors == dict.fromkeys(["in/a.txt", "in/b.txt", "in/c.txt"])
    assert [path.name for path in Path("out").glob("*~")] == [f"b.{target}~"]
    assert Path("out", edited.replace(target, f"{target}~")).read_text() == mine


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
    for damaged, message in ((whole.replace(": 2}", ": 3}", 1), "newer"), (whole.replace("a.jsonl", "../a"), "line 2")):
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
