"""What every filter promises, and that the pipe is `tag` taken apart."""

import gzip
import json
import os
import subprocess
from pathlib import Path

import pytest
from support import GENEPIPE, failure, output, run

STAGES = ["tokenize", "featurize", "tag-fwd", "tag-bwd", "merge", "fix-parens"]
FILTERS = [*STAGES, "tag", "link", "convert", "parse-cky"]
TEXT = (
    "Tumour necrosis factor (TNF-α) activates NF-κB in human cells. It needs p56(lck) and IL-2.\n"
    "\n"
    "# The\u00a0Drosophila gene Pumilio (Pum) represses hunchback in the central nervous system (CNS).\r\n"
    "Nothing is here.\n"
)


def through(stages, data, *flags):
    for stage in stages:
        data = output(stage, *flags, stdin=data)
    return data


@pytest.fixture(scope="module")
def tagged():
    """A stream that any filter accepts."""
    return through(STAGES[1:4], output("tokenize", "--from", "lines", "--to", "msgpack", stdin=TEXT))


@pytest.mark.parametrize(("model", "encoding"), [("gene", "msgpack"), ("bc2gm", "conll"), ("jnlpba", "msgpack")])
def test_the_pipe_gives_the_bytes_of_tag(monkeypatch, model, encoding):
    monkeypatch.setenv("GENEPIPE_MODEL", model)
    stream = through(STAGES[1:-1], output("tokenize", "--from", "lines", "--to", encoding, stdin=TEXT))
    whole = output("tag", "--from", "lines", "--to", "jsonl", stdin=TEXT)
    assert output("fix-parens", "--to", "jsonl", stdin=stream) == whole
    assert b'"text": "IL-2"' in whole and b'"sentences": [[0, 62], [63, 90]]' in whole


@pytest.mark.parametrize("command", FILTERS)
def test_empty_input_is_no_error(command):
    assert output(command, "--to", "jsonl") == b""


@pytest.mark.parametrize("command", FILTERS)
def test_a_cut_stream_is_an_error_and_the_output_is_cut_too(command, tagged):
    done = run(command, "--to", "msgpack", stdin=tagged[:-3])
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert "cut" in failure("convert", stdin=done.stdout)


@pytest.mark.parametrize("flags", [("absent.txt",), ("--model", "absent"), ("--to", "msgpack", "absent.txt")])
def test_a_stage_that_fails_before_it_writes_is_an_error_downstream(flags):
    assert "cut" in failure("featurize", stdin=run("tokenize", *flags).stdout)


@pytest.mark.parametrize("command", FILTERS)
def test_what_a_filter_does_not_understand_is_passed_on(command, tagged):
    before = output("convert", "--to", "conll", stdin=tagged).replace(b'{"id":"1",', b'{"id":"1","meta":{"own":7},')
    assert b'"meta":{"own":7}' in output(command, "--to", "conll", stdin=before)


@pytest.mark.parametrize("command", ["tag", "tag-fwd"])
def test_failures_are_one_line(command, tagged, tmp_path):
    assert "absent" in failure(command, tmp_path / "absent")
    assert "--encoding" in failure(command, "--from", "lines", stdin=b"caf\xe9 au lait\n")
    assert "--to" in failure(command, "--to", "nonsense", status=2)
    (tmp_path / "m").write_bytes(b"not a model")
    assert "model" in failure(command, "--model", tmp_path / "m", stdin=tagged)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*GENEPIPE, "tag"], input=TEXT.encode(), stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"genepipe tag: No space left on device\n")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_closed_pipe_ends_quietly(tmp_path, jobs):
    (tmp_path / "many").write_text(TEXT * 8000)
    command = [*GENEPIPE, "tag", "--from", "lines", "--jobs", jobs, tmp_path / "many"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_jobs_and_compression_change_nothing():
    many = "".join(f"{TEXT}IL-{n} too.\n" for n in range(6000)).encode()
    assert output("tag", "--from", "lines", "-j", 2, stdin=gzip.compress(many)) == output(
        "tag", "--from", "lines", stdin=many
    )


def test_an_answer_comes_while_the_input_is_still_open():
    command = [*GENEPIPE, "tag", "--from", "lines", "--to", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"BRCA1 is mutated.\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["mentions"][0]["text"] == "BRCA1"


def test_the_taggers_really_read_the_columns():
    lines = through(STAGES[:2], b"The BRCA1 gene, and the other gene.").decode().splitlines(keepends=True)
    cells = {line.split("\t")[0]: line.split("\t") for line in lines}
    swap = {"BRCA1": "other", "other": "BRCA1"}
    edited = "".join(
        "\t".join(cells[word][:3] + cells[swap[word]][3:]) if (word := line.split("\t")[0]) in swap else line
        for line in lines
    )
    assert [row.split("\t")[3] for row in output("tag-fwd", "--to", "tsv", stdin=edited).decode().splitlines()[1:]] == [
        "other"
    ]


def test_a_damaged_layer_is_an_error_where_it_is_read(tagged):
    assert "damaged" in failure("merge", stdin=tagged.replace(b"mentions", b"nonsense"))


def test_a_missing_stage_is_named():
    assert "run featurize" in failure("tag-fwd", stdin=output("tokenize", stdin="p53"))
    assert "run featurize" in failure(
        "tag-fwd", "--model", "jnlpba", stdin=output("featurize", "--features", "plain", "--from", "text", stdin="p53")
    )
    assert "run tag-fwd" in failure("merge", stdin=output("tokenize", stdin="p53"))


def test_merge_flags_override_the_model(tagged):
    def spans(*flags):
        return {
            tuple(row.split("\t")[:3])
            for row in output("merge", "--to", "tsv", *flags, stdin=tagged).decode().splitlines()
        }

    forward, backward = spans("--union", "--layers", "fwd"), spans("--union", "--layers", "bwd")
    assert spans("--union") == forward | backward
    assert spans("--intersection") == forward & backward
    assert spans("--average", "--threshold", "0.999") < spans("--average", "--threshold", "0.01")


def test_merge_takes_several_files_of_the_same_documents(tmp_path):
    for name, text, span in [("a", "x y", (0, 1)), ("b", "x y", (2, 3)), ("c", "x z", (0, 1))]:
        record = {"id": "1", "text": text, "mentions": [{"start": span[0], "end": span[1], "type": "gene"}]}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(record))
    merged = json.loads(output("merge", "--union", "--to", "jsonl", "a.jsonl", "b.jsonl", cwd=tmp_path))
    assert [mention["text"] for mention in merged["mentions"]] == ["x", "y"]
    assert "differs" in failure("merge", "--union", "a.jsonl", "c.jsonl", cwd=tmp_path)


def test_the_launchers_run_their_commands():
    path = f"{Path(GENEPIPE[0]).parent}{os.pathsep}{os.environ['PATH']}"
    for launcher in (Path(__file__).parents[2] / "bin").iterdir():
        done = subprocess.run([launcher, "--help"], capture_output=True, env={**os.environ, "PATH": path})
        assert done.stdout.startswith(f"usage: genepipe {launcher.name} ".encode())
