import pytest
import toy_corpus

from genepipe.filters.cli import main


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a user's corpus and feature file."""
    (tmp_path / "train.conll").write_text(toy_corpus.conll(120, noise=0.05))
    (tmp_path / "dev.conll").write_text(toy_corpus.conll(40, seed=1))
    (tmp_path / "toy.features").write_text("\n".join(toy_corpus.FEATURES))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def genepipe(folder, capsys):
    """Runs a command in this process, which spares its start-up. Gives its output, or its one line if it fails."""

    def run(*arguments, status=0):
        result = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert result == status, printed.err
        assert not status or printed.err.count("\n") == 1
        return printed.err if status else printed.out

    return run
