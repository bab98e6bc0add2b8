import copy
from dataclasses import replace

import numpy as np
import pytest

from genepipe.core.atomic import atomic_write
from genepipe.core.model_file import ModelFile, shipped_models, write_model
from genepipe.errors import ModelError
from genepipe.pipeline import Pipeline


@pytest.fixture
def path(tmp_path):
    arrays = {"a": np.arange(6, dtype=np.int16).reshape(2, 3), "empty": np.empty((0, 2), np.float32)}
    write_model(tmp_path / "m", "thing", {"size": 2}, {"data": "none"}, arrays)
    return tmp_path / "m"


def test_round_trip(path):
    file = ModelFile.open(path, "thing")
    assert (file.settings, file.provenance) == ({"size": 2}, {"data": "none"})
    assert file.arrays["a"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert file.arrays["empty"].shape == (0, 2)


def test_any_changed_byte_and_any_cut_is_noticed(path):
    whole = path.read_bytes()
    for place in range(len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :]):
            path.unlink()
            path.write_bytes(damaged)
            with pytest.raises(ModelError):
                ModelFile.open(path)


def test_a_newer_format_and_the_wrong_kind_are_named(path):
    with pytest.raises(ModelError, match="a thing model"):
        ModelFile.open(path, "tagger")
    path.write_bytes(path.read_bytes()[:8] + b"\x03" + path.read_bytes()[9:])
    with pytest.raises(ModelError, match="upgrade"):
        ModelFile.open(path)


def test_an_open_model_outlives_its_file(path):
    file = ModelFile.open(path)
    path.write_bytes(b"")
    assert file.arrays["a"].sum() == 15


def test_a_tagger_with_a_right_checksum_and_any_array_too_short_is_refused(tmp_path):
    file = ModelFile.open("gene")
    for name, array in file.arrays.items():
        with pytest.raises(ModelError, match="damaged"):
            short = array[:0] if name.endswith("bloom") else array[:-1]
            Pipeline.restore(replace(file, settings=copy.deepcopy(file.settings), arrays={**file.arrays, name: short}))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(RuntimeError), atomic_write(tmp_path / "out") as stream:
        stream.write(b"half")
        raise RuntimeError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_the_shipped_models_have_cards_and_fit_their_budget():
    models = shipped_models().values()
    assert all(path.with_suffix(".md").is_file() for path in models)
    assert all(ModelFile.open(path).checksum for path in models)  # by path, which verifies it
    assert sum(path.stat().st_size for path in models) < 95_000_000
