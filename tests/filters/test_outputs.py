"""No command destroys a file, and no failure passes for a short result."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import GENEPIPE, failure, output, run

from genepipe import formats
from genepipe.core.model_file import locate
from genepipe.errors import DataError
from genepipe.filters.cli import main
from genepipe.formats import bc2gm
from genepipe.papers import chang

TEXT = "BRCA1 binds p53.\n"
FILES = {
    "a.txt": TEXT,
    "a.ann": "T1\tGene 0 5\tBRCA1\n",
    "a.genepipe": '{"version": 1, "id": "a"}',
    "b.conll": "p53 B-gene\nbinds O\n",
    "b.ptb": "(TOP (NP (NN cells)))\n",
    "b.svg": "p53 B-gene\nbinds O\n",
    "train.in": f"1 {TEXT}",
    "GENE.eval": "1|0 4|BRCA1\n",
    "names.list": "1\tBRCA1\n",
    "outer.features": "include inner.features\nlexicon own = names.list\n",
    "inner.features": "word\n",
    "me.key": "a key",
    "folder/c.txt": TEXT,
}
PIPED = [name for name in formats.WRITABLE if name in formats.READABLE and name != "brat"]


@pytest.fixture(autouse=True)
def _among_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    for name, content in FILES.items():
        Path(name).write_text(content)


def shell(line):
    command = ["sh", "-c", f'exec "$@" {line}', "sh", *GENEPIPE]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "tag a.txt -o a.txt",
        "tag a.txt -o soft",
        "tag hard -o a.txt",
        "tag -o a.txt < a.txt",
        "tag a.txt >> a.txt",
        "tag folder -o folder/c.txt",
        "tag a.txt --model mine -o mine",
        "tag a.txt --index names.list -o names.list",
        "tag a.txt --key me.key -o me.key",
        "convert a.ann -o a.txt",
        "convert a.ann -o a.genepipe",
        "merge b.conll --kuo --dictionary names.list -o names.list",
        "draw b.ptb -o b.ptb",
        "train train.in --from bc2gm -o GENE.eval",
        "train b.conll --features outer.features -o inner.features",
        "train b.conll --features outer.features -o names.list",
        "train-grammar b.ptb -o b.ptb",
        "build-index names.list -o names.list",
        "select-features b.conll --log b.conll",
        "divergence b.conll b.svg --gold b.conll --plot b.svg",
    ],
)
def test_an_input_is_never_written_over(line):
    Path("soft").symlink_to("a.txt")
    Path("hard").hardlink_to("a.txt")
    shutil.copy(locate("bc2gm"), "mine")
    before, done = everything(), shell(line)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "is an input" in done.stderr
    assert everything() == before


@pytest.mark.parametrize("model", ["shipped", "./shipped.model"])
def test_nor_is_a_model_that_the_command_line_does_not_name(monkeypatch, capfd, model):
    shutil.copy(locate("bc2gm"), "shipped.model")
    monkeypatch.setattr("genepipe.models.__file__", "__init__.py")
    monkeypatch.setenv("GENEPIPE_MODEL", model)
    assert main(["tokenize", "a.txt", "-o", "shipped.model"]) == 2
    assert "is an input" in capfd.readouterr().err


def test_another_file_is_replaced_but_only_by_a_whole_output():
    Path("tsv").write_text("old")
    failure("convert", "a.ann", "b.ptb", "--from=brat", "--to", "tsv", "-o", "tsv")
    assert Path("tsv").read_text() == "old"
    output("convert", "a.ann", "--to", "tsv", "-o", "tsv")
    assert "BRCA1" in Path("tsv").read_text()


def test_a_stream_with_a_name_is_neither_replaced_nor_left_unmarked():
    assert shell("convert a.ann --to tsv -o /dev/stdout >> names.list").returncode == 0
    assert Path("names.list").read_text().startswith(FILES["names.list"] + "id\t")
    assert_refused("jsonl", run("convert", "absent", "--to=jsonl", "-o", "/dev/stdout").stdout)


@pytest.mark.parametrize("way", ["-o", ">"])
def test_an_output_in_the_input_folder_is_not_read(way):
    for _ in range(2):
        assert shell(f"convert folder --to jsonl {way} folder/out.jsonl").returncode == 0
        assert json.loads(Path("folder/out.jsonl").read_text())["id"] == "folder/c.txt"
    Path("folder/out.jsonl").write_text('{"text": "mine"}')
    assert "is an input" in failure("convert", "folder", "-o", "folder/out.jsonl", status=2)


@pytest.mark.parametrize("name", ["chang-9.md", "divergence.svg"])
def test_reproduce_keeps_a_file_that_was_changed(monkeypatch, capfd, name):
    def unions(workspace):
        workspace.plot("divergence.svg", lambda path: path.write_text("<?xml?>"))
        return [chang.Table("Unions", [], [])]

    monkeypatch.setattr(chang, "unions", unions)
    assert main(["reproduce", "chang-9"]) == main(["reproduce", "chang-9"]) == 0
    path = Path("reproduction", name)
    path.write_text(mine := path.read_text() + "my notes")
    assert main(["reproduce", "chang-9"]) == 1 and name in capfd.readouterr().err
    assert path.read_text() == mine


def assert_refused(format, content):
    with pytest.raises(DataError):
        source = formats.Source.of(content)
        list(formats.reader(format)(source) if format != "bc2gm" else bc2gm.read_offsets(source))


@pytest.mark.parametrize("format", PIPED)
@pytest.mark.parametrize("inputs", [["absent"], ["--treshold=1"], ["a.ann"], ["b.ptb", "a.ann"]])
def test_a_failure_is_one_downstream_however_early(capfdbinary, format, inputs):
    assert main(["convert", "--from=ptb", "--to", format, *inputs])
    assert_refused(format, capfdbinary.readouterr().out)


@pytest.mark.parametrize(("first", "second"), [("tag", "evaluate --gold=b.conll"), ("parse-cky", "draw")])
def test_so_is_one_that_comes_before_the_format_is_known(first, second):
    assert "cut" in failure(*second.split(), stdin=run(first, "--model=absent").stdout)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_stopped_writer_marks_its_output_as_cut(number, jobs):
    command = [*GENEPIPE, "tag", "--from=lines", "--to=jsonl", "--jobs", jobs]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        os.write(process.stdin.fileno(), TEXT.encode())
        first = process.stdout.readline()
        process.send_signal(number)
        assert_refused("jsonl", first + process.stdout.read())
        assert process.wait() in (-number, 128 + number) and process.stderr.read() == b""


@pytest.mark.parametrize("target", ["out.jsonl", "out.brat"])
def test_a_stopped_writer_leaves_no_file(target):
    os.mkfifo("pipe")
    before = {*Path().iterdir()}
    with subprocess.Popen([*GENEPIPE, "convert", "pipe", "-o", target]) as process, Path("pipe").open("w"):
        assert list(Path().glob(".*.partial"))
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert {*Path().iterdir()} == before


@pytest.mark.parametrize("command", [["convert"], ["batch", "--out-dir=out"]])
def test_a_folder_with_nothing_readable_is_an_error(command):
    Path("folder/c.txt").rename("folder/c.pdf")
    assert "c.pdf" in failure(*command, "folder")


def test_link_needs_input_that_can_hold_mentions():
    assert "use tag" in failure("link", "--from=lines", stdin="BRCA1\n")
    assert "use tag" in failure("link", "--from=jsonl", stdin='{"text": "BRCA1"}')
    assert b"none" in output("link", "--from=jsonl", stdin='{"text": "none", "mentions": []}')
    assert b"none" in output("link", "--from=pubtator", stdin="1|t|none\n1|a|\n")


@pytest.mark.parametrize(
    "line", ["link --model a --model b", "tag -o a --output b", "tag --link --no-link", "batch a --out-dir a -j1 -j2"]
)
def test_an_option_takes_one_value(capfd, line):
    assert main(line.split()) == 2 and "both" in capfd.readouterr().err


def test_the_same_value_may_come_twice():
    assert b"BRCA1" in output("convert", "a.ann", "--to=tsv", "--to=tsv")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("tag a.txt >&-", 1, "standard output is closed"),
        ("models >&-", 1, "standard output is closed"),
        ("tag <&-", 1, "standard input is closed"),
        ("tag a.txt 2>&-", 0, ""),
        ("tag absent 2>&-", 1, ""),
        ("tag a.txt -o out.tsv <&- >&- 2>&-", 0, ""),
    ],
)
def test_a_closed_stream_fails_only_where_it_is_needed(line, status, message):
    done = shell(line)
    assert done.returncode == status and message in done.stderr and done.stderr.count("\n") == bool(message)
    assert "absent" not in done.stdout


def test_an_output_in_a_folder_is_no_input_of_a_later_run_until_it_is_changed():
    alone = output("tag", "folder")
    output("tag", "folder", "-o", "folder/o.jsonl")
    assert output("tag", "folder") == alone
    Path("folder/o.jsonl").write_text('{"text": "MDM2 binds p53."}\n')
    assert b"MDM2" in output("tag", "folder")
