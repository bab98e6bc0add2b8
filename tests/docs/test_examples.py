"""Runs the examples of the README and the docs: a page's blocks in their order, in one scratch folder."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import textwrap
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in CHECKOUT.glob("docs/*.md"))]

# Each names one block, by its page and a piece of its text.
NOT_RUN = {
    ("README.md", "make demo"): "builds the package and runs this suite",
    ("docs/batch.md", "SLURMCluster"): "needs SLURM",
    ("docs/corpora.md", "corpus fetch bc2gm"): "downloads",
    ("docs/corpora.md", "--source /mnt"): "needs the real corpora",
    ("docs/reproduction.md", "corpus fetch"): "downloads, and runs for hours",
    ("docs/reproduction.md", "select-features"): "needs the real corpora",
    ("docs/speed.md", "benchmarks/speed.py"): "needs the real corpora",
}
REWRITTEN = {
    "--time-budget 8h": "--trials 3",
    "dask scheduler": "dask scheduler --port 8786",  # its default, spelled out so that a free one can replace it
}

LANGUAGES = {"sh": "sh", "bash": "sh", "shell": "sh", "console": "console", "python": "python", "py": "python"}
PORT = re.compile(r"(?:(?<=127\.0\.0\.1:)|(?<=--port ))[1-9]\d*")
# An example may talk only to what it starts itself, on a port that the test can choose.
ELSEWHERE = re.compile(
    r"(tcp|https?)://(?!127\.0\.0\.1:)|corpus fetch|pip install|Client\(\)|genepipe serve(?!.*--(bind|http))"
)
# A person starts a server and then types the next line; a script has to wait.
SERVER = re.compile(r"^.* --(?:bind tcp://|http )127\.0\.0\.1:(\d+).*&$", re.MULTILINE)
WAIT = r"\g<0>\nuntil (: < /dev/tcp/127.0.0.1/\1) 2> /dev/null; do kill -0 $!; sleep 0.1; done"


def blocks(page):
    """The language and the text of each block that is a program."""
    for _, tag, body in re.findall(r"^( *)```(\w*).*\n((?:.*\n)*?)\1```$", (CHECKOUT / page).read_text(), re.MULTILINE):
        code = textwrap.dedent(body)
        if language := "console" if code.startswith("$ ") else LANGUAGES.get(tag):
            yield language, code


def runnable(page):
    excused = [piece for place, piece in NOT_RUN if place == page]
    return [(language, code) for language, code in blocks(page) if not any(piece in code for piece in excused)]


def commands(language, code):
    """Each command line, and the output that the page shows for it, if any."""
    shell = ["bash", "-e", "-o", "pipefail", "-c"]
    if language == "console":
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
            yield [*shell, command], shown
    else:
        yield [sys.executable, "-c", code] if language == "python" else [*shell, SERVER.sub(WAIT, code)], None


def adapted(examples):
    """The examples, rewritten, and with a free port for each one that they name."""
    for old, new in REWRITTEN.items():
        examples = [(language, code.replace(old, new)) for language, code in examples]
    with ExitStack() as held:
        named = {port for _, code in examples for port in PORT.findall(code)}
        free = {port: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for port in named}
    return [(language, PORT.sub(lambda port: str(free[port[0]]), code)) for language, code in examples]


@pytest.fixture
def run(prepared, tmp_path):
    """Gives a command's status and output. What it leaves in the background lives until the page ends."""
    folder = shutil.copytree(prepared, tmp_path / "page")
    environment = {name: value for name, value in os.environ.items() if name != "GENEPIPE_DATA"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    started = []

    def run(command):
        with tempfile.TemporaryFile("w+") as output:  # not a pipe, which a background job would hold open
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            started.append(subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams))
            status = started[-1].wait(timeout=300)
            output.seek(0)
            return status, output.read()

    yield run
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)))
def test_the_examples_run(page, run):
    for language, code in adapted(runnable(page)):
        assert not ELSEWHERE.search(code), f"give this block an endpoint on 127.0.0.1, or list it in NOT_RUN:\n{code}"
        for command, shown in commands(language, code):
            status, output = run(command)
            assert status == 0, f"{command[-1]}\n{output}"
            assert shown is None or output.rstrip("\n") == shown.rstrip("\n")


@pytest.mark.parametrize(("page", "piece"), NOT_RUN)
def test_each_excuse_names_one_block(page, piece):
    assert sum(piece in code for _, code in blocks(page)) == 1


@pytest.mark.parametrize("piece", REWRITTEN)
def test_each_rewrite_is_still_needed(piece):
    assert any(piece in code for page in PAGES for _, code in runnable(page))
