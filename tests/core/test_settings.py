from pathlib import Path
from typing import Annotated

import msgspec
import pytest

from genepipe.core.settings import read_settings
from genepipe.errors import UsageError


class Part(msgspec.Struct):
    file: Path
    share: Annotated[float, msgspec.Meta(le=1)] | None = None


class Recipe(msgspec.Struct):
    named: dict[str, Part] = {}
    listed: list[Part] = []
    extra: Part | None = None


def test_values_are_typed_and_paths_count_from_the_file(tmp_path):
    (tmp_path / "r.toml").write_bytes(b'\xef\xbb\xbf[named.a]\r\nfile = "x"\r\nshare = 1\r\n')
    assert read_settings(tmp_path / "r.toml", Recipe) == Recipe({"a": Part(tmp_path / "x", 1.0)})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = 1", "unknown key 'name'; it takes named, listed, extra"),
        ("[named.a]\nfil = 1", "named.a: unknown key 'fil'"),
        ("[[listed]]\nfil = 1", "listed.1: unknown key 'fil'"),
        ("[extra]\nfil = 1", "extra: unknown key 'fil'"),
        ("[named.a]", "named.a: it needs file"),
        ("[named.a]\nfile = 1", "named.a.file: expected text in quotes, got a whole number"),
        ('[named.a]\nshare = "1"', "named.a.share: expected a number, got text in quotes"),
        ("[named.a]\nshare = nan", "named.a.share: expected a number <= 1"),
        ("a = \n", "Invalid value .at line 1"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(UsageError, match=f"r.toml: {message}"):
        read_settings(tmp_path / "r.toml", Recipe)
