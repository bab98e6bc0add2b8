import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from serving.harness import TOKEN, Gate, Server
from support import GENEPIPE

from genepipe import Tagger
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Merge, Tokenize


@pytest.fixture
def folder():
    """Shorter than tmp_path, which may not fit a socket's address."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@pytest.fixture
def serve(folder):
    """Starts a server that the test may disturb."""
    with ExitStack() as stack:
        yield lambda *arguments, model="bc2gm", workers=1, bind=None: stack.enter_context(
            closing(Server(folder, "--model", model, "--workers", workers, *arguments, bind=bind))
        ).wait_until_listening()


@pytest.fixture
def spawn():
    """Starts a command with pipes on every side."""
    with ExitStack() as stack:

        def start(*arguments):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            process = stack.enter_context(subprocess.Popen([*GENEPIPE, *map(str, arguments)], bufsize=0, **pipes))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def token_file(folder):
    (path := folder / "token").write_text(f"{TOKEN}\n")
    path.chmod(0o600)
    return path


@pytest.fixture
def gate(folder):
    return Gate(folder)


@pytest.fixture(scope="session")
def tagger():
    return Tagger("gene")


@pytest.fixture(scope="session")
def bc2gm():
    return Tagger("bc2gm")


@pytest.fixture(scope="session")
def other_model(tmp_path_factory):
    """Disagrees with bc2gm, and tags the input's own tokens."""
    model, path = Pipeline.load("bc2gm"), tmp_path_factory.mktemp("models") / "other.model"
    model.changed(Merge, threshold=0.99).changed(Tokenize, keep_words=True).save(path)
    return path


@pytest.fixture(scope="session")
def server(other_model):
    """Shared by the tests that leave it as it was."""
    models = ["--model", "gene", "--model", "bc2gm", "--model", "genia", "--model", other_model]
    models += ["--http", "127.0.0.1:0"]
    with (
        tempfile.TemporaryDirectory() as name,
        closing(Server(Path(name), *models, "--workers", 2, "--max-request", 2, bind="tcp://127.0.0.1:*")) as shared,
    ):
        yield shared.wait_until_listening()
