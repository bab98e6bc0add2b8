import inspect
import multiprocessing
import pickle
import shutil

import pytest

from genepipe import Parser, Tagger
from genepipe.core.model_file import locate
from genepipe.errors import ModelError

TEXT = "Imatinib inhibits KIT and p53 in K562 cells."


def test_a_tagger_keeps_its_options():
    tagger = Tagger(threshold=0.2, species="mouse", types=iter(["gene", "chemical"]))
    data = pickle.dumps(tagger)
    assert len(data) < 1000
    mentions = pickle.loads(data).tag(TEXT)
    assert mentions == tagger.tag(TEXT)
    assert [m.symbol for m in mentions if m.type == "gene"] == ["Kit", "Trp53"]
    assert {m.type for m in mentions} == {"gene", "chemical"}
    assert tagger._arguments.keys() == inspect.signature(Tagger).parameters.keys()


def test_a_parser_keeps_its_options():
    parser = Parser(mentions="collapse")
    data = pickle.dumps(parser)
    copy = pickle.loads(data)
    assert len(data) < 1000
    assert (copy.mentions, [*map(str, copy.parse(TEXT))]) == ("collapse", [*map(str, parser.parse(TEXT))])


def test_a_process_loads_the_model_once():
    data = pickle.dumps(Tagger("bc2gm"))
    assert pickle.loads(data).pipeline is pickle.loads(data).pipeline
    assert not hasattr(pickle.loads(data), "nonsense")


def test_a_new_process_in_another_folder_finds_the_model(tmp_path, monkeypatch):
    shutil.copy(locate("bc2gm"), tmp_path / "own.model")
    monkeypatch.chdir(tmp_path)
    tagger = Tagger("own.model")
    monkeypatch.chdir("/")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map_async(tagger.tag, [TEXT] * 3).get(120) == [tagger.tag(TEXT)] * 3


def test_a_changed_or_missing_file_fails_in_use_where_a_pool_can_report_it(tmp_path):
    path = shutil.copy(locate("bc2gm"), tmp_path / "own.model")
    data = pickle.dumps(Tagger(path))
    path.unlink()
    copy = pickle.loads(pickle.dumps(pickle.loads(data)))  # as a scheduler passes it on
    with pytest.raises(ModelError, match="no such model"):
        copy.tag(TEXT)
    shutil.copy(locate("jnlpba"), path)
    with pytest.raises(ModelError, match="other model files"):
        copy.tag(TEXT)
