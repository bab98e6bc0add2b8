"""What a user's type checker sees of the installed package."""

import os
import subprocess
import sys
from pathlib import Path

import genepipe

PROGRAM = """
from collections.abc import Iterator
from typing import assert_type

import genepipe
from genepipe import *
from genepipe import formats
from genepipe.parsing import Tree
from genepipe.scoring import score_documents

assert_type(genepipe.Tagger(types=["gene"]).tag("p53"), list[Mention])
assert_type(Tagger().pipe(zip(["p53"], [11])), Iterator[Document])
assert_type(Tagger().pipe(formats.read("a.txt")), Iterator[Document])
assert_type(score_documents([]).f1, float)
assert_type(Linker().checksum, str)
assert_type(Parser().parse("p53"), list[Tree])
assert_type(Client().tag("p53")[0].ids, tuple[str, ...])
assert_type(GenepipeError(), GenepipeError)


async def main() -> None:
    assert_type(await AsyncClient().tag("p53"), list[Mention])


# Strict mypy reports each of these comments unless it finds that very mistake.
genepipe.Tager  # type: ignore[attr-defined]
Tagger().tags  # type: ignore[attr-defined]
Tagger().tag(5)  # type: ignore[arg-type]
"""


def test_mypy_sees_the_public_api(tmp_path):
    package, environment = Path(genepipe.__file__).parent, dict(os.environ)
    if package.name != "genepipe":  # an editable install is an import hook, which no type checker follows
        (tmp_path / "site").mkdir()
        (tmp_path / "site/genepipe").symlink_to(package)
        environment["PYTHONPATH"] = str(tmp_path / "site")
    (tmp_path / "program.py").write_text(PROGRAM + "".join(f"genepipe.{name}\n" for name in genepipe._HOMES))
    command = [sys.executable, "-m", "mypy", "--strict", "--disallow-any-expr", "program.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_prompt_completes_the_same_names():
    assert set(genepipe.__all__) == set(genepipe._HOMES) <= set(dir(genepipe))
