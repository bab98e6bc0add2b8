import subprocess
import time
from contextlib import ExitStack

import pytest
from support import GENEPIPE, output

SENTENCE = "The BRCA1 protein binds p53 in sample {}, and TNF-α activates NF-κB."
FILES, LINES = 8, 3000


@pytest.fixture(scope="session")
def contents():
    """The visible files in a folder, with their bytes."""

    def read(folder):
        files = (path for path in folder.rglob("*") if path.is_file() and ".genepipe" not in path.parts)
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    return read


@pytest.fixture(scope="session")
def long_job(tmp_path_factory, contents):
    """The arguments of a batch that lasts long enough to be disturbed, and what it gives if it is not."""
    folder = tmp_path_factory.mktemp("long")
    (folder / "in").mkdir()
    for file in range(FILES):
        (folder / f"in/{file}.txt").write_text("\n".join(SENTENCE.format(f"{file}.{n}") for n in range(LINES)))
    arguments = ["batch", folder / "in", "--model=bc2gm", "--no-link", "--from=lines", "--to=pubtator", "--compress=gz"]
    output(*arguments, "--out-dir", folder / "out")
    return arguments, contents(folder / "out")


@pytest.fixture
def start():
    """Starts genepipe, or another command, and ends it after the test."""
    with ExitStack() as stack:

        def begin(*arguments, command=GENEPIPE, stderr=subprocess.PIPE):
            process = stack.enter_context(subprocess.Popen([*command, *map(str, arguments)], stderr=stderr))
            stack.callback(process.kill)
            return process

        yield begin


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.002)
        return value

    return wait
